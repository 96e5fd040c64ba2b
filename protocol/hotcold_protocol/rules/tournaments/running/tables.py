"""Where a tournament meets a match: the match that a table is, and the result that it gives."""

from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from hotcold_protocol.rules.decide import DecideTable
from hotcold_protocol.rules.game.ranking import leavers, standings
from hotcold_protocol.rules.game.rounds import milliseconds
from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.room.openings import Opening
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.running.absence import (
    Outage,
    absent,
    is_interrupted,
    outages_during,
    table_of,
)
from hotcold_protocol.rules.tournaments.state import Table, Tournament
from hotcold_protocol.wire.events import Hidden, TableOf
from hotcold_protocol.wire.tournaments.events import OwnScore, TableResult, TableScore


def table_opening(state: Tournament, table: Table) -> Opening:
    """The same on every node and at every try, so opening a table twice gives one match."""
    settings = state.settings
    if state.own_pace:
        return _own_opening(state, table)
    origin = digest("table", state.created.origin, table.number, *table.players)[:16]
    return Opening(
        settings.bot_game if table.bots else settings.game,
        Hidden(origin),
        table=TableOf(state.code, table.players, milliseconds(settings.wait_seconds)),
    )


def _own_opening(state: Tournament, table: Table) -> Opening:
    # A race that was deleted can be opened again with the same key. It has new numbers, so with
    # their commitments in the origin it never finds the old race's tables.
    numbers = state.created.numbers
    origin = digest("table", state.created.origin, numbers[0].commitment, *table.players)[:16]
    return Opening(
        state.settings.game,
        Hidden(origin, numbers=numbers),
        sealed_until=state.closes_at,
        table=TableOf(state.code, table.players, 0, own_pace=True),
    )


def own_result(match: Match, accuracy: int | None) -> TableResult:
    """What an own-pace table's match, which has ended, means for its race."""
    assert match.ended
    rows = match.ended.standings
    found, guesses = sum(row.rounds_found for row in rows), sum(row.guesses for row in rows)
    how: Literal["played", "forfeit"] = "played" if match.ended.reason == "completed" else "forfeit"
    return TableResult(how, own=OwnScore(found, guesses, accuracy))


def should_close(table: Table, match: Match, outages: Sequence[Outage] = ()) -> bool:
    """Whether a match that has not ended has nothing left to play for."""
    if table.set_aside or table.conceded_by or _first_to_leave(table, match):
        return True
    outages = outages_during(match, outages) if table.revision > 1 else ()
    return bool(match.round and (is_interrupted(match, outages) or absent(match, outages)))


def table_result(table: Table, match: Match, outages: Sequence[Outage] = ()) -> TableResult:
    """What a table's match, which has ended, means for its tournament."""
    if table.revision == 1:
        return _result(table, match, ())
    guessed = {one for round in match.rounds for one, hunt in round.hunts.items() if hunt.clues}
    idle = tuple(player for player in table.players if player not in guessed)
    outages = outages_during(match, outages)
    result = replace(_result(table, match, outages), idle=idle, outages=outages)
    # A crash between telling the match and telling the tournament is itself an outage. It must
    # not change a verdict that the match already holds.
    told, verdict = match.verdict, verdict_on(table, result)
    if outages and told and told.as_of == verdict.as_of:
        same = (told.how, told.winner) == (verdict.how, verdict.winner)
        return result if same else table_result(table, match, outages[:-1])
    return result


def lost_result(table: Table) -> TableResult:
    """The result of a table whose match cannot be finished, by no fault of its players."""
    if table.set_aside:
        return TableResult("stopped")
    if table.revision == 1:
        return TableResult("forfeit")
    return TableResult("stopped", interrupted=True)


def verdict_on(table: Table, result: TableResult) -> DecideTable:
    """What a table with this result counts for, after any ruling."""
    if table.ruling == "award":
        return DecideTable("award", table.changed_seq, table.awarded_to)
    if table.set_aside or result.how == "stopped":
        return DecideTable("interrupted" if result.interrupted else "set_aside", table.changed_seq)
    conceded = table.conceded_by and result.winner not in (None, table.conceded_by)
    if conceded and result.how == "forfeit":
        return DecideTable("walkover", table.changed_seq, result.winner)
    return DecideTable(result.how, table.changed_seq, result.winner)


def verdict_to_tell(table: Table, result: TableResult, match: Match) -> DecideTable | None:
    """The verdict, unless the match's own end already says the same."""
    verdict = verdict_on(table, result)
    agreed = (verdict.how, verdict.winner) == ("played", _winner(table, match, by_time=True))
    return None if table.revision == 1 or (agreed and not match.verdict) else verdict


def table_score(match: Match) -> TableScore:
    """The score after the rounds that have ended. It holds nothing that a spectator cannot see."""
    rows = {row.player: row for row in standings(match)}
    one, other = (rows[player] for player in table_of(match).players)
    if match.settings.format == "sprint":
        return TableScore((one.rounds_won, other.rounds_won))
    return TableScore((one.rounds_found, other.rounds_found), (one.guesses, other.guesses))


def _result(table: Table, match: Match, outages: Sequence[Outage]) -> TableResult:
    assert match.ended
    score = table_score(match) if match.round else None
    completed = match.ended.reason == "completed"
    if table.set_aside:
        return TableResult("stopped", score=score)
    if loser := _first_to_leave(table, match) or (not completed and table.conceded_by):
        return _forfeit(table, (loser,), score)
    if is_interrupted(match, outages):
        return replace(lost_result(table), score=score)
    if missing := absent(match, outages):
        return replace(_forfeit(table, missing, score), absent=missing)
    if not completed:
        # It lay idle for a day, which happens only when no node is running.
        return replace(lost_result(table), score=score)
    # Between bots, ranks that count time would reward whichever is nearer to the server.
    return TableResult("played", _winner(table, match, by_time=not table.bots), score)


def _winner(table: Table, match: Match, by_time: bool) -> str | None:
    """By the match's own ranks, or else by finds and then guesses. None for a draw."""
    rows = {row.player: row for row in standings(match)}
    if len(rows) < 2:
        return None
    one, other = (
        (row.rank, 0) if by_time else (-row.rounds_found, row.guesses)
        for row in map(rows.__getitem__, table.players)
    )
    return None if one == other else table.players[other < one]


def _first_to_leave(table: Table, match: Match) -> str | None:
    """One who leaves with their last round finished has forfeited nothing."""
    counted = leavers(match) if match.round and table.revision > 1 else match.departures
    gone = [match.departures[player] for player in counted]
    return min(gone, key=lambda left: left.seq).player if gone else None


def _forfeit(table: Table, losers: tuple[str, ...], score: TableScore | None) -> TableResult:
    winner = next((player for player in table.players if player not in losers), None)
    return TableResult("forfeit", winner, score)
