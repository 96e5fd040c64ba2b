"""Markers: what Redis keeps of each match that has moved to the archive.

A marker is a match's code and the version that left. With it, Redis alone can say that a code is
taken or unknown, and that a viewer is up to date. While a stream is in Redis its marker is not
looked at, so a match that comes back for one more event keeps it, and a search finds every match.
"""

from collections.abc import Iterable, Mapping

from hotcold_server.eventsourcing.stream import Version
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Call, Shards

_RELEASE = Script(__name__, "release")


class Markers:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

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

    async def of(self, codes: Iterable[str]) -> dict[str, Version]:
        """The markers that these matches have."""
        groups = by_partition(codes)
        calls = [(tag, ("HMGET", keys.markers(tag), *some)) for tag, some in groups.items()]
        return {
            code: marker.decode()
            for some, markers in zip(
                groups.values(), await self._shards.ask_all(calls), strict=True
            )
            for code, marker in zip(some, markers, strict=True)
            if marker
        }

    async def add(self, archived: Mapping[str, Version]) -> None:
        for tag, some in by_partition(archived).items():
            pairs = (word for code in some for word in (code, archived[code]))
            await self._shards.ask(tag, ("HSET", keys.markers(tag), *pairs))

    async def remove(self, codes: Iterable[str]) -> None:
        for tag, some in by_partition(codes).items():
            await self._shards.write(tag, ("HDEL", keys.markers(tag), *some))


def by_partition(codes: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for code in codes:
        groups.setdefault(keys.partition(code), []).append(code)
    return groups
