"""The event store: streams that are appended to only at the version that the caller expects."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from msgspec import Struct

from hotcold_protocol.wire.codec import encode
from hotcold_server.archive.archive import Archive
from hotcold_server.archive.logs import ArchivedLogs, unpack
from hotcold_server.archive.markers import Markers
from hotcold_server.errors import Damaged, Unavailable
from hotcold_server.eventsourcing.stream import (
    EMPTY,
    StoredEvent,
    Stream,
    Version,
    entries,
    id_of,
    reach,
    version_after,
)
from hotcold_server.eventsourcing.subscriptions import Subscriptions
from hotcold_server.metrics import Timings
from hotcold_server.redis import keys
from hotcold_server.redis.batches import Append, Batches, Reply, send_appends
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.scan import every_key
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import BROKEN, Shards
from hotcold_server.store.indexes import IndexEntry, index_keys
from hotcold_server.tasks import Tasks

PAGE = 250
"""The most events in one reply. Folding that many holds up other games for a few milliseconds."""

_ACCEPTED = 1
_REWRITE = Script(__name__, "rewrite")
_RETURNS = 3
"""How often an append brings its match back from the archive, if it keeps being moved again."""


class Result(Struct, gc=False):
    """What came of an append or a read. Nothing was written unless it was `accepted`.

    `behind`: the stream has gone on, with the `missed` events. They reach `version`.
    `rolled_back`: the stream no longer holds the expected version, as after a failover.
    `rewritten`: its events have been replaced. In these two cases it must be read from its start.
    """

    outcome: Literal["accepted", "behind", "rolled_back", "rewritten"]
    version: Version = EMPTY
    missed: Sequence[bytes] = ()
    reaches_end: bool = False
    """Whether `version` was the stream's own when the store answered."""


class RawLog(NamedTuple):
    """A whole stream, as stored."""

    code: str
    payloads: list[bytes]
    version: Version


class _Rewrite(Struct, omit_defaults=True):
    """A call of rewrite.lua. With no `expected` version, it replaces any."""

    code: str
    expected: Version | None = None
    unchanged: bool = False
    """Whether these are the archive's own entries, coming back."""
    ended_at: int | None = None
    """The match's new place among the finished ones."""
    unlisted: bool = False
    """Whether it leaves every index."""


class EventStore:
    """A stream that has moved to the archive is read and appended to like any other."""

    def __init__(
        self,
        shards: Shards,
        tasks: Tasks | None = None,
        round_trips: Timings | None = None,
        archive: Archive | None = None,
    ) -> None:
        tasks, round_trips = tasks or Tasks(), round_trips or Timings()
        self.subscriptions = Subscriptions(shards, tasks)
        self._shards, self._archived = shards, ArchivedLogs(archive, PAGE)
        self._batches = Batches(shards, tasks, round_trips, self.subscriptions.node, PAGE)

    async def append(
        self,
        stream: Stream,
        expected: Version,
        events: Sequence[StoredEvent],
        index: IndexEntry | None = None,
        durable: bool = True,
    ) -> Result:
        """Appends the events, and in the same step updates the indexes and tells other nodes.

        With no events it only checks the version. A `durable` append is answered once the replicas
        that were asked for have it.
        """
        listening = stream.key in self.subscriptions.confirmed
        append = Append(stream.key, expected, len(events), listening, index)
        reply = await self._batches.add((stream, append, entries(events)), durable)
        returns = 0
        while reply != _ACCEPTED and _marker(reply) == expected and returns < _RETURNS:
            returns += 1
            await self._bring_back(stream, expected)
            reply = await self._batches.add((stream, append, entries(events)), durable)
        if reply == _ACCEPTED:
            return Result("accepted", version_after(expected, events), (), True)
        return await self._result(stream, expected, reply, PAGE)

    async def read(self, stream: Stream, after: Version, most: int | None = None) -> Result:
        """The events that follow a version, up to a page of them. It waits for no batch."""
        (reply,) = await self._read_each([stream], after, most or PAGE)
        return await self._result(stream, after, reply, most or PAGE)

    async def pages(self, stream: Stream, first: Result | None = None) -> AsyncIterator[Result]:
        """A whole stream from its start. `first` is its first page, if that has been read."""
        page = first or await self.read(stream, EMPTY)
        yield page
        while not page.reaches_end:
            page = await self.read(stream, page.version)
            if page.outcome in ("rolled_back", "rewritten"):
                raise Unavailable(f"the stream was {page.outcome.replace('_', ' ')} as it was read")
            yield page

    async def logs(
        self, codes: Sequence[str], archived: bool = True
    ) -> AsyncIterator[RawLog | Damaged]:
        """These matches' streams in turn, with no two long ones in memory at once. Without
        `archived`, one that has left Redis is given as empty."""
        for start in range(0, len(codes), 50):
            streams = [Stream.of_match(code) for code in codes[start : start + 50]]
            replies = await self._read_each(streams, EMPTY, PAGE)
            pairs = list(zip(streams, replies, strict=True))
            marked = {stream.code: at for stream, reply in pairs if (at := _marker(reply))}
            packed = await self._archived.packed(marked) if archived else {}
            for stream, reply in pairs:
                code = stream.code
                try:
                    if code in packed:
                        log = RawLog(code, unpack(code, packed[code]), packed[code].version)
                    elif code in marked:
                        log = RawLog(code, [], EMPTY)
                    else:
                        log = await self._whole(stream, _result(stream, EMPTY, reply))
                except Damaged as damage:
                    yield damage
                else:
                    yield log

    async def is_replicated(self, stream: Stream, version: Version) -> bool:
        """Whether the replicas that were asked for have this version, so no failover undoes it."""
        if not self._shards.replicas:
            return True
        with suppress(Unavailable):
            return (await self.append(stream, version, ())).outcome in ("accepted", "behind")
        return False

    async def codes(self) -> list[str]:
        """Every stored match, found from the streams and the markers alone."""
        # In this order, so that a match which moves meanwhile is found by one or the other.
        streams = set(map(keys.code_of, await every_key(self._shards, keys.ALL_STREAMS)))
        return sorted(streams | await Markers(self._shards).codes())

    async def rewrite(
        self,
        stream: Stream,
        expected: Version,
        events: Sequence[StoredEvent],
        ended_at: int | None = None,
    ) -> bool:
        """Replaces a stream's events, unless it has changed. This is how a name is erased. A match
        that was archived is then in Redis again, and the archive's copy is out of date."""
        asked = _Rewrite(stream.code, expected, ended_at=ended_at)
        return await self._rewrite(stream, asked, entries(events))

    async def delete(self, stream: Stream, remains: StoredEvent) -> bool:
        """Leaves one entry of a stream, whatever it holds, and takes it out of every index. Says
        whether there was such a stream."""
        return await self._rewrite(stream, _Rewrite(stream.code, unlisted=True), entries([remains]))

    async def purge_files(self) -> None:
        """Has Redis write its append-only files again, which drops replaced events from disk."""
        for address in self._shards.addresses:
            # A managed Redis may decline. A rewrite that is under way still has the old events.
            with suppress(*BROKEN):
                await self._rewrite_finished(address)
                await self._shards.ask_server(address, "BGREWRITEAOF")
                await self._rewrite_finished(address)

    async def _rewrite_finished(self, address: Address) -> None:
        running = rb"aof_rewrite_(in_progress|scheduled):1"
        while re.search(running, await self._shards.ask_server(address, "INFO", "persistence")):
            await asyncio.sleep(0.05)

    async def _read_each(self, streams: list[Stream], after: Version, most: int) -> list[Reply]:
        checks = [(stream, Append(stream.key, after, 0), ()) for stream in streams]
        return await send_appends(self._shards, checks, most)

    async def _whole(self, stream: Stream, first: Result) -> RawLog:
        payloads: list[bytes] = []
        async for page in self.pages(stream, first):
            payloads += page.missed
        return RawLog(stream.code, payloads, page.version)

    async def _result(self, stream: Stream, expected: Version, reply: Reply, most: int) -> Result:
        if marker := _marker(reply):
            payloads, version = await self._archived.load(stream.code, marker)
            return _page_of(payloads, version, expected, most)
        return _result(stream, expected, reply)

    async def _bring_back(self, stream: Stream, marker: Version) -> None:
        payloads, version = await self._archived.load(stream.code, marker)
        words: list[Word] = []
        for payload in payloads:
            words += (id_of(payload), payload)
        await self._rewrite(stream, _Rewrite(stream.code, version, unchanged=True), words)

    async def _rewrite(self, stream: Stream, asked: _Rewrite, words: list[Word]) -> bool:
        # With the indexes named, a cluster refuses the whole script while their slot is moving.
        indexed = asked.unlisted or asked.ended_at is not None
        names = [stream.key, *(index_keys(stream.partition) if indexed else ())]
        call = (stream.partition, _REWRITE(names, encode(asked), *words))
        return bool(await self._shards.ask(*call))


def _marker(reply: Reply) -> Version | None:
    """The version at which the stream left Redis, if that is what append.lua said."""
    return reply[1].decode() if isinstance(reply, list) and reply[0] == b"archived" else None


def _page_of(payloads: list[bytes], version: Version, after: Version, most: int) -> Result:
    """What append.lua would say of an archived stream that is not at the version `after`."""
    (edition, _), (had_edition, had) = reach(version), reach(after)

    def version_at(count: int) -> Version:
        return id_of(payloads[count - 1]) + (f"/{edition}" if edition else "")

    if after and edition > had_edition:
        return Result("rewritten")
    if after and not (0 < had <= len(payloads) and version_at(had) == after):
        return Result("rolled_back")
    missed = payloads[had : had + most]
    reaches_end = had + most >= len(payloads)
    return Result("behind", version if reaches_end else version_at(had + most), missed, reaches_end)


def _result(stream: Stream, expected: Version, reply: Reply) -> Result:
    """Reads what append.lua said."""
    if isinstance(reply, Unavailable):
        raise Unavailable(reply.error)
    if isinstance(reply, int):
        return Result("accepted", expected, (), True)
    outcome, *behind = reply
    if outcome == b"damaged":
        raise Damaged.of(stream.code, "its key is not a stream of events")
    if not behind:
        return Result(outcome.decode())
    version, reaches_end, *missed = behind
    return Result("behind", version.decode(), missed, bool(reaches_end))
