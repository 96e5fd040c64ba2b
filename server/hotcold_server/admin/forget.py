"""Erases a player's name. That is the only change ever made to stored events."""

from collections.abc import Sequence

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.summary import with_names
from hotcold_protocol.wire.events import Event, MatchCreated, PlayerJoined, PlayerRenamed
from hotcold_server.admin.walk import Walk
from hotcold_server.archive.archiver import MATCHES_PER_MOVE, Archiver
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.eventsourcing.decider import Stamped
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.match_logs import MATCHES, MatchLog
from hotcold_server.store.rewriting import Rewriter


async def erase_from_matches(
    store: ArchivingStore, rewriter: Rewriter, archiver: Archiver | None, walk: Walk, player: str
) -> tuple[int, list[str]]:
    """Says in how many matches the name was erased, and which need a newer hotcold for that."""
    erased, newer, theirs = 0, [], []
    codes = await store.codes()
    while codes:
        changed = []
        async for raw, stored in walk.logs(codes, mentioning=player.encode()):
            if stored is None:
                newer.append(raw.code)
                continue
            # Also one with no name left: an earlier run may have stopped short of the archive.
            theirs.append(raw.code)
            if events := _without_name(stored, player):
                if await rewriter.rewrite(MATCHES.stream(raw.code), raw.version, events):
                    erased += 1
                else:
                    changed.append(raw.code)
        codes = changed
    if archiver:
        codes = list(dict.fromkeys(theirs))
        for start in range(0, len(codes), MATCHES_PER_MOVE):
            await archiver.copy(codes[start : start + MATCHES_PER_MOVE])
    return erased, newer


def _without_name(stored: MatchLog | LogDeleted, player: str) -> Sequence[Stamped] | None:
    """The stream's new entries, or None if it does not have the name."""
    if isinstance(stored, LogDeleted):
        remains = _from_results(stored, player)
        return None if remains == stored else [remains]
    state = stored.state
    ghost = state.created.hidden.ghost if state.created.hidden else None
    seats = {player}
    if ghost and ghost.player == player:
        seats |= {seat.id for seat in state.seats.values() if seat.ghost}
    events: list[Event] = [_from_creation(state, player)]
    events += [
        replace(event, name=FORGOTTEN)
        if isinstance(event, PlayerJoined | PlayerRenamed) and event.player in seats
        else event
        for event in stored.events[1:]
    ]
    return None if events == stored.events else events


def _from_creation(state: Match, player: str) -> MatchCreated:
    """A rematch names its room's members, and a match may name those who were invited to it."""
    created = state.created
    if room := created.room:
        members = (
            replace(member, name=FORGOTTEN) if member.player == player else member
            for member in room.members
        )
        created = replace(created, room=replace(room, members=tuple(members)))
    if (hidden := created.hidden) and player in state.guests:
        guests = (
            replace(guest, name=FORGOTTEN) if taken_by == player else guest
            for guest, taken_by in zip(hidden.guests, state.guests, strict=True)
        )
        created = replace(created, hidden=replace(hidden, guests=tuple(guests)))
    return created


def _from_results(remains: LogDeleted, player: str) -> LogDeleted:
    assert remains.summary
    seats = (
        replace(seat, naming=replace(seat.naming, name=FORGOTTEN))
        if seat.player == player
        else seat
        for seat in remains.seats
    )
    summary = with_names(remains.summary, {player: FORGOTTEN})
    return replace(remains, summary=summary, seats=tuple(seats))
