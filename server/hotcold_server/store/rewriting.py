"""Replacing a stream's events: to erase a name, to delete a log, or to put one back.

The event store only appends. This is the one place that does anything else to a stream. A
long stream is written to a draft, page by page, which then takes its place in one step.
"""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from hotcold_protocol.wire.codec import encode
from hotcold_server.errors import Unavailable
from hotcold_server.eventsourcing.decider import Stamped
from hotcold_server.eventsourcing.store import entries
from hotcold_server.eventsourcing.stream import RawLog, Stream, Version, reach
from hotcold_server.redis import keys
from hotcold_server.redis.indexes import index_keys
from hotcold_server.redis.scan import every_key
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Shards

EVENTS_PER_SCRIPT = 1000
"""Redis serves nobody else during a script, and writes this many in a few milliseconds."""

_REWRITE, _DRAFT = Script(__name__, "rewrite"), Script(__name__, "draft")

Later = Callable[[Version], Awaitable[tuple[Sequence[Stamped], Version]]]
"""Gives what is to stand for the events that follow a version, and the version that they reach."""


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
    restored_edition: int | None = None
    """Given for a tournament's copy, which keeps its edition and is woken at once."""
    drafted: int = 0
    """How many entries the draft has, if they are in one."""


class _Stamp(Struct):
    seq: int
    at: int


_decode_stamp = msgspec.json.Decoder(_Stamp).decode


def id_of(payload: bytes) -> str:
    """The id under which a stored event stands in its stream."""
    stamp = _decode_stamp(payload)
    return f"{stamp.seq}-{stamp.at}"


def _stored_entries(payloads: list[bytes]) -> list[Word]:
    return [word for payload in payloads for word in (id_of(payload), payload)]


class Rewriter:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def rewrite(
        self,
        stream: Stream,
        expected: Version,
        events: Sequence[Stamped],
        ended_at: int | None = None,
        later: Later | None = None,
    ) -> bool:
        """Replaces a stream's events, unless it has changed. This is how a name is erased. A match
        that was archived is then in Redis again, and the archive's copy is out of date.

        A long stream in play may never stand still for as long as this takes. `later` lets the
        draft catch up with it.
        """
        asked = _Rewrite(stream.code, expected, ended_at=ended_at)
        return await self._rewrite(stream, asked, entries(events), later)

    async def delete(self, stream: Stream, remains: Stamped) -> bool:
        """Leaves one entry of a stream, whatever it holds, and takes it out of every index. Says
        whether there was such a stream."""
        return await self._rewrite(stream, _Rewrite(stream.code, unlisted=True), entries([remains]))

    async def bring_back(self, stream: Stream, payloads: list[bytes], version: Version) -> None:
        """Puts an archived log in the place of its marker, unless it is back already."""
        asked = _Rewrite(stream.code, version, unchanged=True)
        await self._rewrite(stream, asked, _stored_entries(payloads))

    async def restore(self, stream: Stream, expected: Version, copy: RawLog) -> bool:
        """Puts a tournament's copy in the place of its stream, or of none, unless that changed."""
        asked = _Rewrite(stream.code, expected, restored_edition=reach(copy.version)[0])
        return await self._rewrite(stream, asked, _stored_entries(copy.payloads))

    async def drop_drafts(self) -> None:
        """A rewrite that was killed leaves its draft, with names in it. One that is still at work
        finds its draft gone, and reports a change."""
        for draft in await every_key(self._shards, keys.key("??", "draft", "*")):
            await self._shards.write(keys.tag_of(draft), ("UNLINK", draft))

    async def _rewrite(
        self, stream: Stream, asked: _Rewrite, words: list[Word], later: Later | None = None
    ) -> bool:
        if len(words) <= 2 * EVENTS_PER_SCRIPT:
            return await self._replace(stream, asked, [], words)
        draft = keys.key(stream.partition, "draft", secrets.token_hex(8))
        try:
            while words and await self._add(stream, asked, draft, words):
                if await self._replace(stream, asked, [draft], []):
                    return True
                if not (later and asked.expected):
                    break
                events, asked.expected = await later(asked.expected)
                words = entries(events)
            return False
        finally:
            with suppress(Unavailable):
                await self._shards.ask(stream.partition, ("UNLINK", draft))

    async def _add(self, stream: Stream, asked: _Rewrite, draft: str, words: list[Word]) -> bool:
        edition = asked.restored_edition
        if edition is None:
            edition = reach(asked.expected or "")[0] + (not asked.unchanged)
        for start in range(0, len(words), 2 * EVENTS_PER_SCRIPT):
            page = words[start : start + 2 * EVENTS_PER_SCRIPT]
            call = _DRAFT([draft], asked.drafted, edition, *page)
            if not await self._shards.ask(stream.partition, call):
                return False
            asked.drafted += len(page) // 2
        return True

    async def _replace(
        self, stream: Stream, asked: _Rewrite, draft: list[str], words: list[Word]
    ) -> bool:
        # With the indexes named, a cluster refuses the whole script while their slot is moving.
        indexed = asked.unlisted or (asked.ended_at, asked.restored_edition) != (None, None)
        names = [stream.key, *draft, *(index_keys(stream.partition) if indexed else ())]
        call = _REWRITE(names, encode(asked), *words)
        # A recovery must not wait for a replica that is away. The archive still has the log.
        send = self._shards.write if asked.restored_edition is None else self._shards.ask
        return bool(await send(stream.partition, call))
