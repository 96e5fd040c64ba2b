"""Erasing a player's name from a log. That is the only change ever made to a stored event."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.summary import with_names
from hotcold_protocol.wire.events import Event, MatchCreated, PlayerJoined, PlayerRenamed
from hotcold_protocol.wire.tournaments.events import PlayerEntered
from hotcold_server.errors import Damaged, Newer
from hotcold_server.eventsourcing.decider import Stamped
from hotcold_server.eventsourcing.store import EventStore, read_logs
from hotcold_server.eventsourcing.stream import Category, Log, RawLog
from hotcold_server.redis.shards import Shards
from hotcold_server.store.deleted import LogDeleted, is_deleted
from hotcold_server.store.match_logs import MatchLog, remains_of
from hotcold_server.store.rewriting import Rewriter

Stored = Log[Any, Any] | LogDeleted
"""A match's log, a tournament's, or what is left of a deleted one."""


def without_name(stored: Stored, player: str) -> Sequence[Stamped] | None:
    """The stream's new entries, or None if it does not have the name."""
    if isinstance(stored, LogDeleted):
        remains = _from_results(stored, player) if stored.summary else stored
        return None if remains == stored else [remains]
    if isinstance(stored.state, Match):
        events = _from_match(stored, player)
    else:
        events = _from_tournament(stored.events, player)
    return None if events == stored.events else events


async def erase_again(
    shards: Shards,
    events: EventStore,
    category: Category[Any, Any, Any],
    codes: Sequence[str],
    forgotten: Mapping[str, int],
) -> None:
    """For logs that have come back from a backup. Each player's name is erased from those that
    had begun when it was `forgotten`."""
    while codes:
        changed = []
        async for raw in read_logs(events, category, codes):
            with suppress(Damaged, Newer):
                if isinstance(raw, RawLog) and (
                    new := await _less_a_name(category, raw, forgotten)
                ):
                    await Rewriter(shards).rewrite(category.stream(raw.code), raw.version, new)
                    changed.append(raw.code)
        # Each is read again: it may have another such name, or have grown before the rewrite.
        codes = changed


async def _less_a_name(
    category: Category[Any, Any, Any], raw: RawLog, forgotten: Mapping[str, int]
) -> Sequence[Stamped] | None:
    text = b"".join(raw.payloads)
    for player in (player for player in forgotten if player.encode() in text):
        stored = remains_of(raw) if is_deleted(text) else await category.fold_log(raw)
        assert stored
        first = stored if isinstance(stored, LogDeleted) else stored.events[0]
        if first.at <= forgotten[player] and (entries := without_name(stored, player)):
            return entries
    return None


def _from_tournament(events: list[Any], player: str) -> list[Any]:
    return [
        replace(event, name=FORGOTTEN)
        if isinstance(event, PlayerEntered) and event.player == player
        else event
        for event in events
    ]


def _from_match(match: MatchLog, player: str) -> list[Event]:
    state = match.state
    ghost = state.created.hidden.ghost if state.created.hidden else None
    seats = {player}
    if ghost and ghost.player == player:
        seats |= {seat.id for seat in state.seats.values() if seat.ghost}
    later = (
        replace(event, name=FORGOTTEN)
        if isinstance(event, PlayerJoined | PlayerRenamed) and event.player in seats
        else event
        for event in match.events[1:]
    )
    return [_from_creation(state, player), *later]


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
