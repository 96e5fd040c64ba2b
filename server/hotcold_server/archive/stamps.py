"""Stamps show that Redis has gone back in time, with no need to compare every match.

Each tag of Redis has a stamp, which only rises. Whatever is written to the archive is stamped in
Redis first, and the archive keeps that stamp. So if Redis has a lower stamp than the archive, it
has forgotten something that the archive has. Tags are stamped apart, since one shard of a cluster
can go back alone.
"""

from collections.abc import Iterable, Mapping, Sequence

from hotcold_server.archive.markers import by_partition
from hotcold_server.archive.sql.answers import Stamps
from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.eventsourcing.stream import Version
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Call, Shards

NEVER_COMPARED: Stamps = dict.fromkeys(keys.TAGS, 1)
"""The first stamps of an archive of hotcold 0.2. Redis has none, so all is compared once."""

_STAMP, _CATCH_UP = Script(__name__, "stamp"), Script(__name__, "catch_up")


class RedisStamps:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._last_seen: Stamps = {}
        self.times_gone_back = 0
        self.unchecked: set[str] = set()
        """Tags that may have gone back, and have yet to be recovered."""

    async def stamp(
        self, archived: Stamps, read: Mapping[str, Version], tags: Iterable[str], durable: bool
    ) -> tuple[Stamps, set[str]]:
        """Stamps these tags, and those of the streams that were `read`. Gives the new stamps, and
        the codes of the streams that are no longer as they were read."""
        # The records have counted these matches, and the lobby has their daily number.
        groups: dict[str, list[str]] = {tag: [] for tag in (*tags, keys.RECORDS, keys.LOBBY)}
        groups |= by_partition(read)
        calls: list[Call] = []
        for tag, codes in groups.items():
            names = [_key(tag), *map(keys.stream, codes)]
            calls.append((tag, _STAMP(names, archived.get(tag, 0), *(read[c] for c in codes))))
        replies = dict(zip(groups, await self._shards.ask_all(calls, durable), strict=True))
        stamps = {tag: int(reply[0]) for tag, reply in replies.items() if reply}
        self._last_seen |= stamps
        if len(stamps) < len(groups):
            self.unchecked.update(keys.TAGS)
            raise ArchiveUnavailable("Redis is older than the archive, and is being put right")
        return stamps, {keys.code_of(key) for reply in replies.values() for key in reply[1:]}

    async def behind(self, archived: Stamps, tags: Sequence[str]) -> list[str]:
        """Those of these tags for which Redis is older than the archive."""
        stamps = await self._read(tags)
        return [tag for tag in tags if stamps[tag] < archived.get(tag, 0)]

    async def watch(self, tags: Sequence[str]) -> None:
        """Closes the gate of a shard whose stamps have fallen since this process last saw them.
        That finds a Redis which went back with no restart, and asks nothing of the archive."""
        before = {tag: self._last_seen.get(tag, 0) for tag in tags}
        for tag in await self.behind(before, tags):
            self._shards.close_gate(tag)

    async def begin_recovery(self, tags: Sequence[str]) -> None:
        await self._shards.ask_all([(tag, ("SET", _recovering(tag), "")) for tag in tags])

    async def end_recovery(self, archived: Stamps, tags: Sequence[str]) -> None:
        await self._shards.ask_all(
            [(tag, _CATCH_UP([_key(tag), _recovering(tag)], archived.get(tag, 0))) for tag in tags]
        )

    async def _read(self, tags: Sequence[str]) -> Stamps:
        groups = self._shards.script_groups(tags)
        calls = [(group[0], ("MGET", *map(_key, group))) for group in groups if group]
        values = [int(value or 0) for reply in await self._shards.ask_all(calls) for value in reply]
        stamps = dict(zip(tags, values, strict=True))
        self._last_seen |= stamps
        return stamps


def _key(tag: str) -> str:
    return keys.key(tag, "stamp")


def _recovering(tag: str) -> str:
    return keys.key(tag, "recovering")
