"""Matches as a category of streams: their rules, and the way from stored bytes to events."""

from hotcold_protocol.rules.decide import NOBODY, MatchCommand, Tick, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.clock import idle_at
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.summary import summarize
from hotcold_protocol.wire.codec import UNREADABLE, decode_event, is_from_newer
from hotcold_protocol.wire.events import Event, MatchCreated
from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_protocol.wire.vocabulary import LOG_VERSION, REVISION
from hotcold_server.errors import Damaged, Deleted, Newer
from hotcold_server.eventsourcing.decider import Decider
from hotcold_server.eventsourcing.stream import Category, Log, RawLog
from hotcold_server.store.deleted import LogDeleted, decode_deleted, is_deleted

MatchLog = Log[Match, Event]
"""A match's stored events, secrets and all, and the state after the last of them."""


def _decode(code: str, payload: bytes) -> Event:
    try:
        event = decode_event(payload)
    except UNREADABLE:
        if is_deleted(payload):
            raise Deleted.of(code) from None
        if is_from_newer(payload):
            raise Newer.of(code) from None
        raise ValueError from None
    if event.match != code:
        raise ValueError
    if type(event) is MatchCreated and (event.version > LOG_VERSION or event.revision > REVISION):
        raise Newer.of(code)
    return event


MATCHES: Category[Match, MatchCommand, Event] = Category(
    "match", Decider(decide, evolve, Tick(), NOBODY, idle_at), _decode
)


async def summary_of(raw: RawLog, now: int) -> MatchSummary | None:
    """A stored match's summary, also after the retention. None if it was deleted or never was."""
    if not raw.payloads:
        return None
    if is_deleted(raw.payloads[0]):
        return remains_of(raw).summary
    ((created, _),) = MATCHES.fold(raw.code, None, raw.payloads[:1])
    try:
        # Most of a log is clues, which a summary does not need.
        rest = [each for each in raw.payloads[1:] if not each.startswith(b'{"type":"clue"')]
        return summarize([created, *map(decode_event, rest)], now)
    except (*UNREADABLE, ValueError):
        # A full fold raises the right error: `Damaged`, or `Newer`.
        match = await MATCHES.fold_log(raw)
        return summarize(match.events, now) if match else None


def remains_of(raw: RawLog) -> LogDeleted:
    """The one entry of a log that was deleted."""
    try:
        return decode_deleted(raw.payloads[0])
    except UNREADABLE:
        if is_from_newer(raw.payloads[0], LogDeleted):
            raise Newer.of(raw.code) from None
        raise Damaged.of(raw.code, "its results are not as hotcold writes them") from None
