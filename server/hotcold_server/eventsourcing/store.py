"""The event store: streams that are appended to only at the version that the caller expects."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple, Protocol

from msgspec import Struct
from msgspec.json import Encoder

from hotcold_server.errors import Damaged, Diverged, Moved, NotDurable, Unavailable
from hotcold_server.eventsourcing.decider import Stamped
from hotcold_server.eventsourcing.stream import (
    EMPTY,
    PAGE,
    Category,
    RawLog,
    Stream,
    Version,
    stamp,
)
from hotcold_server.eventsourcing.subscriptions import Subscriptions
from hotcold_server.metrics import Timings
from hotcold_server.redis import keys
from hotcold_server.redis.batches import Batches
from hotcold_server.redis.indexes import IndexEntry, index_keys
from hotcold_server.redis.scan import every_key
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Call, Shards
from hotcold_server.runtime.tasks import Tasks

_STREAMS = Script(__name__, "streams")
_encode_lines = Encoder().encode_lines


class Page(NamedTuple):
    """Stored events that reach `version`. The `last` page reaches the stream's end."""

    payloads: list[bytes]
    version: Version
    last: bool


class EventStore(Protocol):
    """Any call may fail with `Unavailable`. What it did is then unknown."""

    subscriptions: Subscriptions

    def append(
        self,
        stream: Stream,
        expected: Version,
        events: Sequence[Stamped],
        index: IndexEntry | None = None,
    ) -> asyncio.Future[Any]:
        """Writes the events and the index entry in one step, and tells subscribers on other nodes.
        Its result is true once that is safe from a crash or a failover, and false for a conflict:
        the stream was not at the expected version, and nothing was written."""

    async def read(
        self, stream: Stream, after: Version = EMPTY, most: int = PAGE, durable: bool = False
    ) -> Page:
        """The events that follow a version. It raises `Diverged` if the stream does not hold that
        version. A `durable` read returns only when no failover can take back what it saw."""


class _Request(Struct, omit_defaults=True, gc=False):
    """An append or a read, as streams.lua takes it."""

    stream: str
    version: Version
    count: int = 0
    listening: bool = False
    index: IndexEntry | None = None
    read: int = 0


class RedisEventStore:
    """With `for_players`, every read waits for the replicas: a clue or a secret that has been
    shown must not be taken back by a failover. An operator's reads need no replica."""

    def __init__(
        self,
        shards: Shards,
        tasks: Tasks,
        round_trips: Timings | None = None,
        for_players: bool = False,
    ) -> None:
        self.subscriptions = Subscriptions(shards, tasks)
        self._shards, self._for_players = shards, for_players
        self._batches = Batches(shards, tasks, _STREAMS, self.subscriptions.node, round_trips)
        self._unconfirmed = Batches(shards, tasks, _STREAMS, self.subscriptions.node, None)
        """Reads that must not share a batch with a write that is being refused."""

    def append(
        self,
        stream: Stream,
        expected: Version,
        events: Sequence[Stamped],
        index: IndexEntry | None = None,
    ) -> asyncio.Future[Any]:
        listening = stream.key in self.subscriptions.confirmed
        request = _Request(stream.key, expected, len(events), listening, index)
        touched = (stream.key, *index_keys(stream.partition)) if index else (stream.key,)
        return self._batches.add(stream.partition, touched, request, entries(events), True)

    async def read(
        self, stream: Stream, after: Version = EMPTY, most: int = PAGE, durable: bool = False
    ) -> Page:
        request = _Request(stream.key, after, read=most)
        asked = stream.partition, (stream.key,), request, ()
        waits = durable or (self._for_players and self._shards.is_replicated(stream.partition))
        try:
            reply = await self._batches.add(*asked, waits)
        except Unavailable as error:
            if durable or not isinstance(error.error, NotDurable):
                raise
            reply = await self._unconfirmed.add(*asked, False)
            # A page with events is its kind, version and `last`, and then those.
            newest = reply[1].decode() if reply[0] == b"page" and reply[3:] else EMPTY
            if not await self._is_settled(stream, newest):
                raise
        match reply:
            case [b"page", version, last, *payloads]:
                return Page(payloads, version.decode(), bool(last))
            case [b"moved", version]:
                raise Moved(version.decode())
            case [b"rolled_back" | b"rewritten" as how]:
                raise Diverged(rolled_back=how == b"rolled_back")
        raise Damaged.of(stream.code, "its key is not a stream of events")

    async def _is_settled(self, stream: Stream, newest: Version) -> bool:
        """Whether it is finished, and left the outbox when the replicas had its end. Such a stream
        can be shown while a replica is away, unless the `newest` event that was read came after
        that end: nothing says that the replicas have it."""
        tag = stream.partition
        scores: list[Call] = [
            (tag, ("ZSCORE", keys.index(tag, "deadlines"), stream.code)),
            (tag, ("ZSCORE", keys.index(tag, "outbox"), stream.code)),
            (tag, ("ZSCORE", keys.index(tag, "ended"), stream.code)),
        ]
        *unsettled, ended_at = await self._shards.ask_all(scores)
        _, at = stamp(newest)
        return unsettled == [None, None] and not (at and ended_at and at > float(ended_at))

    async def codes(self, category: Category[Any, Any, Any]) -> list[str]:
        found = await every_key(self._shards, keys.key("??", category.name, "*"))
        return sorted(map(keys.code_of, found))


def entries(events: Sequence[Stamped]) -> list[Word]:
    """Events as the scripts take them: id, JSON, id, JSON…"""
    words: list[Word] = []
    # msgspec leaves room to spare in what it encodes, and the lines cut from that have none.
    for event, payload in zip(events, _encode_lines(events).splitlines(), strict=True):
        words += (b"%d-%d" % (event.seq, event.at), payload)
    return words


async def pages(
    store: EventStore, stream: Stream, after: Version = EMPTY, durable: bool = False
) -> AsyncIterator[Page]:
    """All that follows a version, a page at a time. There is always at least one."""
    last = False
    while not last:
        _, after, last = page = await store.read(stream, after, durable=durable)
        yield page


async def read_logs(
    store: EventStore, category: Category[Any, Any, Any], codes: Sequence[str]
) -> AsyncIterator[RawLog | Damaged]:
    """These streams in turn, with no two long ones in memory at once. One that does not exist, or
    has moved out of this store, is given as empty."""
    for start in range(0, len(codes), 50):
        streams = [category.stream(code) for code in codes[start : start + 50]]
        firsts = await asyncio.gather(*map(store.read, streams), return_exceptions=True)
        for stream, first in zip(streams, firsts, strict=True):
            try:
                if isinstance(first, BaseException):
                    raise first
                payloads, version, last = first
                while not last:
                    more, version, last = await store.read(stream, version)
                    payloads += more
                log: RawLog | Damaged = RawLog(stream.code, payloads, version)
            except Moved:
                log = RawLog(stream.code, [], EMPTY)
            except Damaged as damage:
                log = damage
            yield log


async def is_durable(store: EventStore, stream: Stream, version: Version) -> bool:
    """Whether the stream holds this version so that no failover can take it back."""
    try:
        await store.read(stream, version, most=1, durable=True)
    except Unavailable:
        return False
    return True
