"""Erasing a player's name from a log. That is the only change ever made to a stored event."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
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
from hotcold_server.store.match_logs import MATCHES, MatchLog, remains_of
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TOURNAMENTS

Stored = Log[Any, Any] | LogDeleted
"""A match's log, a tournament's, or what is left of a deleted one."""


Erasing = Mapping[str, int]
"""Players' ids, each with the time up to which the names that they gave are erased."""


def without_names(log: Stored, erasing: Erasing) -> Stored:
    """The log with those names erased. If it has none of them, the same object is returned."""
    for player in people_in(log) & erasing.keys():
        until = erasing[player]
        if isinstance(log, LogDeleted):
            if log.summary and log.summary.created_at <= until:
                log = log if (remains := _from_results(log, player)) == log else remains
            continue
        is_match = isinstance(log.state, Match)
        erased = _from_match(log, player) if is_match else _from_tournament(log.events, player)
        pairs = zip(log.events, erased, strict=True)
        if (events := [new if new.at <= until else old for old, new in pairs]) != log.events:
            category: Category[Any, Any, Any] = MATCHES if is_match else TOURNAMENTS
            log = Log(events, reduce(category.decider.evolve, events, None), log.version)
    return log


def people_in(log: Stored) -> set[str]:
    """The ids of all whose names a log may hold."""
    if isinstance(log, LogDeleted):
        seated = log.summary.players if log.summary else ()
        return {seat.player for seat in seated} | {seat.player for seat in log.seats}
    people = {getattr(event, "player", "") for event in log.events if hasattr(event, "name")}
    if isinstance(state := log.state, Match):
        room, hidden = state.created.room, state.created.hidden
        people |= {member.player for member in room.members} if room else set()
        people |= {hidden.ghost.player} if hidden and hidden.ghost else set()
        people |= {guest for guest in state.guests if guest}
    elif state.created.name:
        people.add(state.organiser)
    return people


def entries_of(log: Stored) -> Sequence[Any]:
    return [log] if isinstance(log, LogDeleted) else log.events


async def erase_again(
    shards: Shards,
    events: EventStore,
    category: Category[Any, Any, Any],
    codes: Sequence[str],
    forgotten: Erasing,
) -> None:
    """Erases forgotten names from streams that a restored Redis has brought back."""
    while codes:
        changed = []
        async for raw in read_logs(events, category, codes):
            with suppress(Damaged, Newer):
                if isinstance(raw, RawLog) and (
                    new := await _less_the_names(category, raw, forgotten)
                ):
                    await Rewriter(shards).rewrite(category.stream(raw.code), raw.version, new)
                    changed.append(raw.code)
        # Each is read again: it may have grown before the rewrite.
        codes = changed


async def _less_the_names(
    category: Category[Any, Any, Any], raw: RawLog, forgotten: Erasing
) -> Sequence[Stamped] | None:
    text = b"".join(raw.payloads)
    if not any(player.encode() in text for player in forgotten):
        return None
    stored = remains_of(raw) if is_deleted(text) else await category.fold_log(raw)
    assert stored
    return None if (erased := without_names(stored, forgotten)) is stored else entries_of(erased)


def _from_tournament(events: list[Any], player: str) -> list[Any]:
    """A tournament's own name goes with its organiser's, who typed it and may be named in it."""
    created, *later = events
    return [
        replace(created, name=None) if created.organiser == player else created,
        *(
            replace(event, name=FORGOTTEN)
            if isinstance(event, PlayerEntered) and event.player == player
            else event
            for event in later
        ),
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
    # The stored event, and not `state.created`, which has been upcast.
    created = match.events[0]
    assert isinstance(created, MatchCreated)
    return [_from_creation(created, state, player), *later]


def _from_creation(created: MatchCreated, state: Match, player: str) -> MatchCreated:
    """A rematch names its room's members, and a match may name those who were invited to it."""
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
