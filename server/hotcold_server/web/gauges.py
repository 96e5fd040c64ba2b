"""The figures of `admin status` as Prometheus gauges. Every node of a store gives the same."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from typing import TYPE_CHECKING

from hotcold_server.errors import Unavailable
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.status import Status

if TYPE_CHECKING:
    from prometheus_client import Metric

PATIENCE_SECONDS = 1


class StoreGauges:
    def __init__(self, read: Callable[[], Awaitable[Status]], tasks: Tasks) -> None:
        self._read, self._tasks = read, tasks
        self._reading: asyncio.Task[None] | None = None
        self.status: Status | None = None

    async def refresh(self) -> None:
        """Waits only a moment for new figures, since a scrape matters most in an outage. If the
        stores are slow, this scrape gets the old figures and the next one gets the new."""
        if self._reading is None or self._reading.done():
            self._reading = self._tasks.start(self._read_now())
        await asyncio.wait([self._reading], timeout=PATIENCE_SECONDS)

    async def _read_now(self) -> None:
        try:
            self.status = await self._read()
        except Unavailable:
            self.status = None

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import GaugeMetricFamily as Gauge

        if (now := self.status) is None:
            return
        archive_up = int(not now.archive_fault) if now.archive or now.archive_fault else None
        for name, meaning, value in (
            ("unfinished_matches", "Unfinished matches in the whole store.", now.live_matches),
            ("matches_today", "Matches played to an end since midnight UTC.", now.matches_today),
            ("players_today", "Those who played in them.", now.players_today),
            ("banned_players", "Players who are banned.", now.banned_players),
            ("redis_matches", "Finished matches that are in Redis.", now.redis_matches),
            ("redis_bytes", "The memory that Redis uses.", now.redis_bytes),
            ("archive_up", "Whether this node can read and write the store's archive.", archive_up),
            ("archive_matches", "Matches that the archive has.", now.archive_matches),
            ("archive_bytes", "The disk that the archive uses.", now.archive_bytes),
        ):
            if value is not None:
                yield Gauge(f"hotcold_{name}", meaning, value)
        for unit, meaning in (
            ("matches", "Finished matches that a projection has yet to get."),
            ("seconds", "How long the first of them has waited."),
        ):
            lags = Gauge(f"hotcold_projection_lag_{unit}", meaning, labels=["projection"])
            for projection, lag in now.lag.items():
                lags.add_metric([projection], getattr(lag, unit))
            yield lags
