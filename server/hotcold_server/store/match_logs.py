"""From stored bytes to a match's events and state. An upcaster for old events would go here."""

import asyncio
from typing import NamedTuple

from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.summary import summarize
from hotcold_protocol.wire.codec import UNREADABLE, decode_event, is_from_newer
from hotcold_protocol.wire.events import Event, MatchCreated
from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_protocol.wire.vocabulary import LOG_VERSION, REVISION
from hotcold_server.errors import Damaged, Deleted, Newer
from hotcold_server.eventsourcing.store import PAGE, RawLog
from hotcold_server.eventsourcing.stream import Version
from hotcold_server.store.deleted import LogDeleted, decode_deleted, is_deleted


class MatchLog(NamedTuple):
    """A match's stored events, secrets and all, and the state after the last of them."""

    events: list[Event]
    state: Match
    version: Version


def fold_stored(code: str, state: Match | None, payload: bytes) -> tuple[Event, Match]:
    """The stored event that follows `state`, and the state after it."""
    seq = state.seq + 1 if state else 1
    try:
        event = decode_event(payload)
        if event.seq != seq or event.match != code:
            raise ValueError
        if type(event) is MatchCreated and (
            event.version > LOG_VERSION or event.revision > REVISION
        ):
            raise Newer.of(code)
        return event, evolve(state, event)
    except (*UNREADABLE, ValueError):
        if is_deleted(payload):
            raise Deleted.of(code) from None
        if is_from_newer(payload):
            raise Newer.of(code) from None
        raise Damaged.of(code, f"event {seq} is not as hotcold writes it") from None


async def fold_log(raw: RawLog) -> MatchLog | None:
    """A whole log, or None for an empty one. It keeps one state, and lets other work run."""
    events: list[Event] = []
    state = None
    for payload in raw.payloads:
        event, state = fold_stored(raw.code, state, payload)
        events.append(event)
        if len(events) % PAGE == 0:
            await asyncio.sleep(0)
    return MatchLog(events, state, raw.version) if state else None


async def summary_of(raw: RawLog, now: int) -> MatchSummary | None:
    """A stored match's summary, also after the retention. None if it was deleted or never was."""
    if not raw.payloads:
        return None
    if is_deleted(raw.payloads[0]):
        return remains_of(raw).summary
    created, _ = fold_stored(raw.code, None, raw.payloads[0])
    try:
        # Most of a log is clues, which a summary does not need.
        rest = [each for each in raw.payloads[1:] if not each.startswith(b'{"type":"clue"')]
        return summarize([created, *map(decode_event, rest)], now)
    except (*UNREADABLE, ValueError):
        # This says whether the log is damaged or too new.
        match = await fold_log(raw)
        return summarize(match.events, now) if match else None


def remains_of(raw: RawLog) -> LogDeleted:
    """The one entry of a log that was deleted."""
    try:
        return decode_deleted(raw.payloads[0])
    except UNREADABLE as error:
        if "Invalid enum value" in str(error):
            raise Newer.of(raw.code) from None
        raise Damaged.of(raw.code, "its results are not as hotcold writes them") from None
