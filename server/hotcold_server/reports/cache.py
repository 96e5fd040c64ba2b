"""Serves reports. Each is made once, and kept for as long as its stream shows it to be current."""

import asyncio
import zlib
from copy import copy
from functools import partial
from typing import NamedTuple

from hotcold_protocol.rules.decide import no_such_match
from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits
from hotcold_server.clock import Clock
from hotcold_server.errors import Diverged
from hotcold_server.eventsourcing.store import EventStore, pages
from hotcold_server.eventsourcing.stream import EMPTY, Stream, Version
from hotcold_server.matches.registry import read_match_code
from hotcold_server.reports.making import Export, Report, Wanted, make_long_report, make_report
from hotcold_server.runtime.made_once import MadeOnce
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import Workers
from hotcold_server.store.match_logs import MATCHES


class _Key(NamedTuple):
    stream: Stream
    wanted: Wanted
    viewer: str | None


class _Kept(NamedTuple):
    report: Report
    version: Version

    def size(self) -> int:
        content = self.report.content
        return 1000 + (len(content) if isinstance(content, bytes) else 0)


class Reports:
    def __init__(self, store: EventStore, workers: Workers, clock: Clock, tasks: Tasks) -> None:
        self._store, self._workers, self._clock = store, workers, clock
        self._kept = MadeOnce[_Key, _Kept](tasks, limits.REPORT_CACHE_BYTES, _Kept.size)
        # One long log at a time bounds the memory, and leaves a worker free for the short ones.
        self._long_log = asyncio.Lock()

    async def get(self, typed: str, wanted: Wanted, viewer: str | None = None) -> bytes:
        """Everybody gets the spectators' report, so a whole class shares one piece of work. Only if
        that is sealed, as a daily number's is, is one made for the `viewer` alone."""
        key = _Key(MATCHES.stream(read_match_code(typed)), wanted, None)
        content = (await self._report(key)).content
        if viewer and isinstance(content, Refusal) and content.code == "sealed":
            content = (await self._report(key._replace(viewer=viewer))).content
        if isinstance(content, Refusal):
            raise copy(content)
        return content

    async def _report(self, key: _Key) -> Report:
        make, is_current = partial(self._make, *key), partial(self._is_current, key.stream)
        return (await self._kept.get(key, make, is_current)).report

    async def _is_current(self, stream: Stream, kept: _Kept) -> bool:
        if kept.report.good_until and self._clock.trusted() >= kept.report.good_until:
            return False
        try:
            since = await self._store.read(stream, kept.version, most=1)
        except Diverged:
            return False
        return kept.report.final or not since.payloads

    async def _make(self, stream: Stream, wanted: Wanted, viewer: str | None) -> _Kept:
        first = await self._store.read(stream, EMPTY)
        if not first.payloads:
            raise no_such_match()
        if first.last:
            job = (stream.code, [b"\n".join(first.payloads)], wanted, viewer, self._clock.trusted())
            # A short export takes less time than sending it to a worker.
            short = type(wanted) is Export
            report = make_report(*job) if short else await self._workers.run(make_report, *job)
            return _Kept(report, first.version)
        async with self._long_log:
            packed = [zlib.compress(b"\n".join(first.payloads), 1)]
            async for page in pages(self._store, stream, first.version):
                packed.append(zlib.compress(b"\n".join(page.payloads), 1))
            job = (stream.code, packed, wanted, viewer, self._clock.trusted())
            report = await self._workers.run(make_long_report, *job)
            if isinstance(report.content, bytes):
                content = await asyncio.to_thread(zlib.decompress, report.content)
                report = report._replace(content=content)
            return _Kept(report, page.version)
