"""What a match means to its players' directories."""

from hotcold_protocol.rules.calls import by_player
from hotcold_protocol.rules.room.calls import PLAY, match_calls
from hotcold_protocol.rules.room.room_view import people
from hotcold_protocol.rules.room.rooms import is_open_for
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.calls import Call
from hotcold_protocol.wire.events import Event
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.players.directory import Entry, new_entry
from hotcold_server.players.news import News, mark_of


def match_entries(state: Match, everybody: bool = False) -> list[Entry]:
    """An entry for each who has the match open or is called by it. With `everybody`, also for its
    other people, who may still be showing a call that has ended."""
    calls, rows = by_player(match_calls(state)), _rows(state)
    players = {*rows, *calls, *(_people(state) if everybody else ())}
    return [_entry(state, player, calls, player in rows) for player in players]


def match_news(before: Match | None, steps: Steps[Event, Match]) -> News | None:
    """An entry for each player whose calls, or whose row in `get_open`, these events change."""
    if not steps or (before and before.round and all(type(event) in PLAY for event, _ in steps)):
        return None
    state = steps[-1][1]
    calls, rows = by_player(match_calls(state)), _rows(state)
    old_calls, old_rows = (by_player(match_calls(before)), _rows(before)) if before else ({}, {})
    called = {one for one in {*calls, *old_calls} if calls.get(one) != old_calls.get(one)}
    changed = {one for one in {*rows, *old_rows} if rows.get(one) != old_rows.get(one)}
    if state.ended and not (before and before.ended):
        changed |= _people(state)
    # Whoever creates a match has it among their open ones already, from `Lobby.admit`.
    opener = state.created.host if before is None and state.created.room is None else None
    placed = rows.keys() - old_rows.keys() - {opener}
    entries = [_entry(state, player, calls, player in placed) for player in called | changed]
    mark = mark_of(state.code, state.seq) if called or placed else None
    return News(entries, mark) if entries else None


def _people(state: Match) -> set[str]:
    automatic = {seat.id for seat in state.seats.values() if seat.automatic}
    return {*people(state), *state.former_hosts} - automatic


def _rows(state: Match) -> dict[str, object]:
    """For each player who has the match open, the facts that their first screen shows of it. Only
    the host is shown how many have come, or each arrival would be news to the whole room."""
    if state.ended:
        return {}
    seats = (seat.id for seat in state.seats.values() if not seat.automatic)
    everybody = {*seats, *state.held, *state.ousted, *filter(None, [state.host])}
    facts = state.round is None, state.settings
    return {
        player: (facts, player in state.held, len(state.present) if player == state.host else None)
        for player in everybody
        if is_open_for(state, player)
    }


def _entry(state: Match, player: str, calls: dict[str, list[Call]], listed: bool) -> Entry:
    entry = new_entry(player, state.code, state.seq, state.at, calls.get(player, ()))
    # Only the end takes a match off a list, since nothing can undo it whatever the order of writes.
    entry.listed_at, entry.unlisted = state.at if listed else None, state.ended is not None
    return entry
