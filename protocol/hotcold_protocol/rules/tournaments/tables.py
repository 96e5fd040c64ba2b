"""Where a tournament meets a match: the match that a table is, and the result that it gives."""

from msgspec.structs import replace

from hotcold_protocol.rules.game.ranking import standings
from hotcold_protocol.rules.game.rounds import milliseconds
from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.room.openings import Opening
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.state import Table, Tournament
from hotcold_protocol.wire.events import Hidden, TableOf
from hotcold_protocol.wire.tournaments.events import TableResult, TableScore


def between_bots(state: Tournament, table: Table) -> bool:
    return all(state.entrants[player].bot for player in table.players)


def table_opening(state: Tournament, table: Table) -> Opening:
    """The same on every node and at every try, so opening a table twice gives one match."""
    settings = state.settings
    origin = digest("table", state.created.origin, table.number, *table.players)[:16]
    return Opening(
        settings.bot_game if between_bots(state, table) else settings.game,
        Hidden(origin),
        table=TableOf(state.code, table.players, milliseconds(settings.wait_seconds)),
    )


def is_settled(match: Match) -> bool:
    """Whether there is nothing left to play for. If the match has not ended, it is then closed."""
    return bool(match.ended or match.departures or _silent(match))


def table_result(table: Table, match: Match, bots: bool) -> TableResult:
    """What a table's match, which has ended, means for its tournament."""
    assert match.ended
    score = table_score(match) if match.round else None
    if table.set_aside:
        return TableResult("stopped", score=score)
    if match.departures:
        first_to_go = min(match.departures.values(), key=lambda left: left.seq).player
        return _forfeit(table, (first_to_go,), score)
    absent = _silent(match) if match.round else not_seated(match)
    if absent:
        return replace(_forfeit(table, absent, score), absent=absent)
    if match.ended.reason != "completed":
        # Only a match that lay idle for a day ends so, as when no node was running.
        return _forfeit(table, table.players, score)
    rows = {row.player: row for row in match.ended.standings}
    # Between bots the match's own ranks, which count time, would reward the shorter cable.
    one, other = (
        (-rows[player].rounds_found, rows[player].guesses) if bots else (rows[player].rank, 0)
        for player in table.players
    )
    return TableResult("played", None if one == other else table.players[other < one], score)


def table_score(match: Match) -> TableScore:
    """The score after the rounds that have ended. It holds nothing that a spectator cannot see."""
    rows = {row.player: row for row in standings(match)}
    one, other = (rows[player] for player in _table_of(match).players)
    if match.settings.format == "sprint":
        return TableScore((one.rounds_won, other.rounds_won))
    return TableScore((one.rounds_found, other.rounds_found), (one.guesses, other.guesses))


def _forfeit(table: Table, losers: tuple[str, ...], score: TableScore | None) -> TableResult:
    winner = next((player for player in table.players if player not in losers), None)
    return TableResult("forfeit", winner, score)


def not_seated(match: Match) -> tuple[str, ...]:
    return tuple(player for player in _table_of(match).players if player not in match.seats)


def _silent(match: Match) -> tuple[str, ...]:
    """Those who have let the round clock run out without a guess, for as long as a table waits."""
    table = _table_of(match)
    silence, gone = dict.fromkeys(table.players, 0), set()
    for round in match.rounds:
        ran_out = round.ended and round.deadline and round.ended.at >= round.deadline
        for player, hunt in round.hunts.items():
            if hunt.clues or hunt.status != "playing":
                silence[player] = 0
            elif ran_out:
                silence[player] += milliseconds(match.settings.round_seconds)
                if silence[player] >= table.wait_ms:
                    gone.add(player)
    return tuple(player for player in table.players if player in gone)


def _table_of(match: Match) -> TableOf:
    assert match.created.table
    return match.created.table
