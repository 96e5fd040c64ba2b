"""Replacing a stream's events: to erase a name, to delete a log, or to put one back.

The event store only appends. This is the one place that does anything else to a stream.
"""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from hotcold_protocol.wire.codec import encode
from hotcold_server.eventsourcing.decider import Stamped
from hotcold_server.eventsourcing.store import entries
from hotcold_server.eventsourcing.stream import Stream, Version
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.indexes import index_keys
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import BROKEN, Shards

_REWRITE = Script(__name__, "rewrite")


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


class _Stamp(Struct):
    seq: int
    at: int


_decode_stamp = msgspec.json.Decoder(_Stamp).decode


def id_of(payload: bytes) -> str:
    """The id under which a stored event stands in its stream."""
    stamp = _decode_stamp(payload)
    return f"{stamp.seq}-{stamp.at}"


class Rewriter:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def rewrite(
        self,
        stream: Stream,
        expected: Version,
        events: Sequence[Stamped],
        ended_at: int | None = None,
    ) -> bool:
        """Replaces a stream's events, unless it has changed. This is how a name is erased. A match
        that was archived is then in Redis again, and the archive's copy is out of date."""
        asked = _Rewrite(stream.code, expected, ended_at=ended_at)
        return await self._rewrite(stream, asked, entries(events))

    async def delete(self, stream: Stream, remains: Stamped) -> bool:
        """Leaves one entry of a stream, whatever it holds, and takes it out of every index. Says
        whether there was such a stream."""
        return await self._rewrite(stream, _Rewrite(stream.code, unlisted=True), entries([remains]))

    async def bring_back(self, stream: Stream, payloads: list[bytes], version: Version) -> None:
        """Puts an archived log in the place of its marker, unless it is back already."""
        words: list[Word] = []
        for payload in payloads:
            words += (id_of(payload), payload)
        await self._rewrite(stream, _Rewrite(stream.code, version, unchanged=True), words)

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

    async def _rewrite(self, stream: Stream, asked: _Rewrite, words: list[Word]) -> bool:
        # With the indexes named, a cluster refuses the whole script while their slot is moving.
        indexed = asked.unlisted or asked.ended_at is not None
        names = [stream.key, *(index_keys(stream.partition) if indexed else ())]
        call = (stream.partition, _REWRITE(names, encode(asked), *words))
        return bool(await self._shards.ask(*call))
