"""What a tournament means to its players' directories."""

from collections.abc import Iterable

from hotcold_protocol.rules.calls import by_player
from hotcold_protocol.rules.tournaments.calls import takes_part, tournament_calls
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.calls import Call
from hotcold_protocol.wire.tournaments import events as e
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.players.directory import UNFINISHED, Entry, new_entry
from hotcold_server.players.news import News, mark_of


def tournament_entries(state: Tournament, only: str | None = None) -> list[Entry]:
    """An entry for its organiser, each entrant and whoever else it calls, or for one of them."""
    calls = by_player(tournament_calls(state))
    everybody = {state.organiser, *state.entrants, *calls}
    return _entries(state, everybody & {only} if only else everybody, calls)


def tournament_news(
    before: Tournament | None, steps: Steps[e.TournamentEvent, Tournament]
) -> News | None:
    """An entry for each player whose calls, or whose row in their list, these events change."""
    state = steps[-1][1]
    calls = by_player(tournament_calls(state))
    old_calls = by_player(tournament_calls(before)) if before else {}
    changed = {one for one in {*calls, *old_calls} if calls.get(one) != old_calls.get(one)}
    if before is None or (before.started, before.ended) != (state.started, state.ended):
        changed |= {state.organiser, *state.entrants}
    for event, _ in steps:
        if isinstance(event, e.PlayerEntered | e.PlayerWithdrew):
            changed.add(event.player)
    entries = _entries(state, changed, calls)
    return News(entries, mark_of(state.code, state.seq)) if entries else None


def _entries(
    state: Tournament, players: Iterable[str], calls: dict[str, list[Call]]
) -> list[Entry]:
    ended, entries = state.ended, []
    ranks = {row.player: row.rank for row in ended.ranks} if ended else {}
    for player in players:
        entry = new_entry(player, state.code, state.seq, state.at, calls.get(player, ()))
        if player == state.organiser or player in ranks or takes_part(state, player):
            entry.listed_at = ended.at if ended else UNFINISHED
        else:
            entry.unlisted = True
        if player in ranks and state.started:
            entry.place = f"{ranks[player]} {len(ranks)}"
        entries.append(entry)
    return entries
