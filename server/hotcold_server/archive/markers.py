"""What Redis knows of the archive: which one it is, and a marker for each match that went there.

A marker is a match's code and the version that left. With it, Redis alone can say that a code is
taken or unknown, and that a viewer is up to date. While a stream is in Redis its marker is not
looked at, so a match that comes back for one more event keeps it, and a search finds every match.
"""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import NamedTuple

import msgspec

from hotcold_protocol.wire.codec import encode
from hotcold_server.eventsourcing.stream import Version
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Call, Shards

_BINDING = keys.key(keys.LOBBY, "archive")
_RELEASE = Script(__name__, "release")


class Binding(NamedTuple):
    """The archive that a store has been using: its id, and where it was when it began."""

    archive: str
    description: str


class Markers:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def binding(self) -> Binding | None:
        stored = await self._shards.ask(keys.LOBBY, ("GET", _BINDING))
        return msgspec.json.decode(stored, type=Binding) if stored else None

    async def bind(self, binding: Binding, replace: bool) -> None:
        command: list[Word] = ["SET", _BINDING, encode(binding)]
        command += [] if replace else ["NX"]
        await self._shards.ask_all([(keys.LOBBY, command)], durable=True)

    async def release(self, archived: Mapping[str, Version]) -> set[str]:
        """Puts a marker in the place of each stream that is at the version that the archive has on
        disk. Gives the codes that are now out of Redis."""
        calls: list[Call] = []
        for code, version in archived.items():
            tag = keys.partition(code)
            names = [keys.markers(tag), keys.index(tag, "ended"), keys.index(tag, "outbox")]
            calls.append((tag, _RELEASE([keys.stream(code), *names], code, version)))
        replies = await self._shards.ask_all(calls)
        return {code for code, gone in zip(archived, replies, strict=True) if gone}

    async def codes(self) -> set[str]:
        codes: set[str] = set()
        for tag in keys.PARTITIONS:
            codes.update(
                map(bytes.decode, await self._shards.ask(tag, ("HKEYS", keys.markers(tag))))
            )
        return codes

    async def mark(self, archived: Mapping[str, Version], replace: bool) -> None:
        """Writes markers that Redis has lost."""
        command = "HSET" if replace else "HSETNX"
        await self._change((command, code, version) for code, version in archived.items())

    async def unmark(self, codes: Iterable[str]) -> None:
        await self._change(("HDEL", code) for code in codes)

    async def _change(self, changes: Iterable[tuple[str, ...]]) -> None:
        calls = (
            (tag := keys.partition(code), (command, keys.markers(tag), code, *rest))
            for command, code, *rest in changes
        )
        while some := list(islice(calls, 1000)):
            await self._shards.ask_all(some)
