"""The event store: streams that are appended to only at the version that the caller expects."""

import asyncio
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from msgspec import Struct

from hotcold_server.metrics import Timings
from hotcold_server.store import keys
from hotcold_server.store.batches import Append, Batches, Reply, send_appends
from hotcold_server.store.endpoint import Address
from hotcold_server.store.errors import Damaged, Unavailable
from hotcold_server.store.indexes import IndexEntry
from hotcold_server.store.scan import every_key
from hotcold_server.store.scripts import Script
from hotcold_server.store.shards import BROKEN, Shards
from hotcold_server.store.streams import EMPTY, StoredEvent, Stream, Version, entries, version_after
from hotcold_server.store.subscriptions import Subscriptions
from hotcold_server.tasks import Tasks

PAGE = 500
"""The most events in one reply. Folding that many holds up other games for a few milliseconds."""

_ACCEPTED = 1
_REWRITE = Script("rewrite")


class Result(Struct, gc=False):
    """What came of an append or a read. Nothing was written unless it was `accepted`.

    `behind`: the stream has gone on, with the `missed` events. They reach `version`.
    `rolled_back`: the stream no longer holds the expected version, as after a failover.
    `rewritten`: a name has been erased from it. In these two cases it must be read from its start.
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


class EventStore:
    def __init__(
        self, shards: Shards, tasks: Tasks | None = None, round_trips: Timings | None = None
    ) -> None:
        tasks, round_trips = tasks or Tasks(), round_trips or Timings()
        self.subscriptions = Subscriptions(shards, tasks)
        self._shards = shards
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
        if reply == _ACCEPTED:
            return Result("accepted", version_after(expected, events), (), True)
        return _result(stream, expected, reply)

    async def read(self, stream: Stream, after: Version, most: int | None = None) -> Result:
        """The events that follow a version, up to a page of them. It waits for no batch."""
        (reply,) = await self._read_each([stream], after, most or PAGE)
        return _result(stream, after, reply)

    async def pages(self, stream: Stream, first: Result | None = None) -> AsyncIterator[Result]:
        """A whole stream from its start. `first` is its first page, if that has been read."""
        page = first or await self.read(stream, EMPTY)
        yield page
        while not page.reaches_end:
            page = await self.read(stream, page.version)
            if page.outcome in ("rolled_back", "rewritten"):
                raise Unavailable(f"the stream was {page.outcome.replace('_', ' ')} as it was read")
            yield page

    async def logs(self, codes: Sequence[str]) -> AsyncIterator[RawLog | Damaged]:
        """These matches' streams in turn, with no two long ones in memory at once."""
        for start in range(0, len(codes), 50):
            streams = [Stream.of_match(code) for code in codes[start : start + 50]]
            replies = await self._read_each(streams, EMPTY, PAGE)
            for stream, reply in zip(streams, replies, strict=True):
                payloads: list[bytes] = []
                try:
                    async for page in self.pages(stream, _result(stream, EMPTY, reply)):
                        payloads += page.missed
                except Damaged as damage:
                    yield damage
                else:
                    yield RawLog(stream.code, payloads, page.version)

    async def is_replicated(self, stream: Stream, version: Version) -> bool:
        """Whether the replicas that were asked for have this version, so no failover undoes it."""
        if not self._shards.replicas:
            return True
        with suppress(Unavailable):
            return (await self.append(stream, version, ())).outcome in ("accepted", "behind")
        return False

    async def codes(self) -> list[str]:
        """Every stored match, found from the streams alone."""
        return sorted(map(keys.code_of, await every_key(self._shards, keys.ALL_STREAMS)))

    async def rewrite(
        self, stream: Stream, expected: Version, events: Sequence[StoredEvent]
    ) -> bool:
        """Replaces a stream's events, unless it has changed. This is how a name is erased."""
        rewrite = _REWRITE([stream.key], expected, *entries(events))
        return bool(await self._shards.ask(stream.partition, rewrite))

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
