"""Makes the archive's log of a match stand, where Redis has an older one, another one or none."""

from collections.abc import Mapping

from hotcold_server.archive.archive import Archive
from hotcold_server.archive.copies import ended_at, supersedes
from hotcold_server.archive.recovery.recount import ask_for_recount
from hotcold_server.errors import Damaged
from hotcold_server.eventsourcing.store import RedisEventStore, read_logs
from hotcold_server.eventsourcing.stream import EMPTY, RawLog, Version, reach
from hotcold_server.logs import log
from hotcold_server.redis import keys
from hotcold_server.redis.indexes import index_keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Call, Shards
from hotcold_server.store.match_logs import MATCHES

_RESTORE = Script(__name__, "restore")


class Restorer:
    def __init__(
        self, archive: Archive, shards: Shards, redis: RedisEventStore, project: bool = True
    ) -> None:
        """With `project`, each restored match is given to the projections."""
        self._archive, self._shards, self._redis, self._project = archive, shards, redis, project
        self.restored = 0
        self.newer_markers: dict[str, Version] = {}
        """Where it is the archive that has gone back: the markers that are ahead of its logs."""

    async def restore(self, archived: Mapping[str, Version]) -> None:
        """Takes the versions that the archive had of some matches, before this call."""
        while archived:
            markers = await self._archive.markers.of(archived)
            codes = [code for code in archived if markers.get(code) != archived[code]]
            calls: dict[str, Call] = {}
            recount = False
            async for raw in read_logs(self._redis, MATCHES, codes):
                if isinstance(raw, Damaged) or raw.version == archived[raw.code]:
                    continue
                code, version = raw.code, archived[raw.code]
                if raw.payloads:
                    standing = await self._archived_log_that_stands(raw)
                    if standing is None:
                        continue
                    log.warning("match_restored", match=code, had=raw.version, now=standing.version)
                    version, had, counted_end = standing.version, raw.version, ended_at(raw)
                    # The records may have counted another end of this match.
                    recount |= counted_end not in (None, ended_at(standing))
                    counted = counted_end is not None
                else:
                    had = markers.get(code, EMPTY)
                    if reach(had) > reach(version):
                        self.newer_markers[code] = had
                        continue
                    counted = had != EMPTY
                # Only a rebuild counts the results that the retention has left of a log.
                recount |= not counted and reach(version)[1] == 1
                calls[code] = restoring(code, had, version, self._project)
            archived = {code: archived[code] for code in await self._carry_out(calls, recount)}

    async def _carry_out(self, calls: dict[str, Call], recount: bool) -> list[str]:
        """Gives the matches that Redis has changed meanwhile."""
        # A recount is asked for before, in case of a crash, and after, in case one ran meanwhile.
        if recount and self._project:
            await ask_for_recount(self._shards)
        done = await self._shards.ask_all([*calls.values()])
        if recount and self._project:
            await ask_for_recount(self._shards)
        self.restored += sum(done)
        return [code for code, is_done in zip(calls, done, strict=True) if not is_done]

    async def _archived_log_that_stands(self, raw: RawLog) -> RawLog | None:
        copy = (await self._archive.read([raw.code])).get(raw.code)
        return None if copy is None or supersedes(raw, copy) else copy.unpack(raw.code)


def restoring(code: str, expected: Version, archived: Version, project: bool) -> Call:
    tag = keys.partition(code)
    names = [keys.stream(code), keys.markers(tag), *index_keys(tag)]
    return tag, _RESTORE(names, code, expected, archived, int(project))
