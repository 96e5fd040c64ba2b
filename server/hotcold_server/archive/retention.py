"""The retention: an old match's log gives way to its results, so all-time records outlast it."""

from collections.abc import Awaitable, Callable, Sequence

from msgspec.structs import replace

from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.summary import summarize, with_names
from hotcold_server.archive.archive import Archive
from hotcold_server.archive.archiver import MATCHES_PER_MOVE, Archiver
from hotcold_server.archive.ownership import ADOPT
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import Clock
from hotcold_server.errors import Damaged, Deleted, Newer
from hotcold_server.eventsourcing.stream import RawLog, Stream
from hotcold_server.logs import log
from hotcold_server.records.projection import seat_records
from hotcold_server.redis.indexes import EXPIRED, Indexes
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.match_logs import MATCHES, MatchLog
from hotcold_server.store.rewriting import Rewriter

Judge = Callable[[Match], Awaitable[dict[str, int]]]
"""Works out each player's accuracy, which needs the log."""


class Retention:
    def __init__(
        self,
        events: ArchivingStore,
        rewriter: Rewriter,
        indexes: Indexes,
        archive: Archive | None,
        archiver: Archiver | None,
        judge: Judge,
        clock: Clock,
    ) -> None:
        self._judge = judge
        self._events, self._indexes, self._clock = events, indexes, clock
        self._archive, self._archiver, self._rewriter = archive, archiver, rewriter

    async def expire(self, ended_by: int, projected: Callable[[], Awaitable[bool]]) -> None:
        """Deletes the logs of the matches that had ended by then, once they are `projected`."""
        tried: set[str] = set()
        while due := set(await self._indexes.due("ended", ended_by, since=0)) - tried:
            tried |= due
            await self._expire(list(due), ended_by, projected)
        if not (self._archive and (found := await self._archive.find())):
            return
        due_there = await self._archive.ended_by(ended_by)
        if found.owner:
            await self._expire(due_there, ended_by, projected)
        elif due_there:
            why = f"the archive may be another store's. If it is not, run `{ADOPT} --memory`"
            log.warning("retention_held", cause=why)

    async def _expire(
        self, codes: Sequence[str], ended_by: int, projected: Callable[[], Awaitable[bool]]
    ) -> None:
        count = 0
        for start in range(0, len(codes), MATCHES_PER_MOVE):
            some = await self._indexes.outside("outbox", codes[start : start + MATCHES_PER_MOVE])
            if not await projected():
                break
            logs = self._events.logs(some)
            for code in some:
                count += await self._delete_log(code, await anext(logs), ended_by)
            if self._archiver:
                await self._archiver.move(some)
        if count:
            log.info("matches_expired", count=count)

    async def _delete_log(self, code: str, raw: RawLog | Damaged, ended_by: int) -> bool:
        stream = MATCHES.stream(code)
        try:
            if isinstance(raw, Damaged):
                raise raw
            match = await MATCHES.fold_log(raw)
        except Damaged as damage:
            log.error("log_damaged", match=code, why=damage.message)
            await self._delete_whole(stream)
            return True
        except (Deleted, Newer):
            return False
        if match is None or match.state.ended is None:
            return False
        if match.state.own_pace and (match.state.created.sealed_until or 0) > ended_by:
            # An own-pace table's retention counts from its race's close.
            return False
        remains = results_of(match, await self._judge(match.state), self._clock.trusted())
        return await self._rewriter.rewrite(stream, raw.version, [remains], EXPIRED)

    async def _delete_whole(self, stream: Stream) -> None:
        """A damaged log has no results to keep, and its names must not outlast the retention."""
        await self._rewriter.delete(stream, LogDeleted(stream.code, 1, self._clock()))
        if self._archive:
            await self._archive.delete({stream.code: self._clock()})


def results_of(match: MatchLog, accuracy: dict[str, int], now: int) -> LogDeleted:
    state = match.state
    assert state.ended
    # Only the log says whose ghost a seat was. Without it, `admin forget` would miss that name.
    ghosts = {seat.id: "Ghost" for seat in state.seats.values() if seat.ghost}
    summary = replace(with_names(summarize(match.events, now), ghosts), rounds=(), next=None)
    return LogDeleted(
        state.code, 1, state.ended.at, summary, tuple(seat_records([state])), accuracy
    )
