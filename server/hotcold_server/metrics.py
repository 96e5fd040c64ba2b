"""What the node counts. Counting is plain integers, since it is on the path of every guess."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from hotcold_server.clock import system_clock

if TYPE_CHECKING:
    from prometheus_client import Metric
    from prometheus_client.registry import Collector

BOUNDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5)


class Timings:
    def __init__(self) -> None:
        self.counts = [0] * (len(BOUNDS) + 1)
        self.total = 0.0

    def add(self, seconds: float) -> None:
        self.counts[bisect_left(BOUNDS, seconds)] += 1
        self.total += seconds


class Metrics:
    def __init__(self) -> None:
        self.sockets = 0
        self.count_matches: Callable[[], int] = lambda: 0
        self.count_unsafe_masters: Callable[[], int] = lambda: 0
        self.count_gone_back: Callable[[], int] = lambda: 0
        self.clock = system_clock
        self.commands: Counter[str] = Counter()
        self.conflicts = 0
        self.rollbacks = 0
        self.slow_readers = 0
        self.append = Timings()
        self.delivery = Timings()

    def text(self, *others: "Collector") -> bytes:
        """The Prometheus exposition, with the process's CPU and memory."""
        from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest

        registry = CollectorRegistry()
        for collector in (self, *others):
            registry.register(collector)
        ProcessCollector(registry=registry)
        return generate_latest(registry)

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client import core

        gauge, counter = core.GaugeMetricFamily, core.CounterMetricFamily
        yield gauge("hotcold_sockets", "Open WebSockets.", self.sockets)
        yield gauge("hotcold_live_matches", "Unfinished matches held here.", self.count_matches())
        yield gauge(
            "hotcold_unsafe_masters",
            "Masters that get no write, for want of a replica or a setting.",
            self.count_unsafe_masters(),
        )
        yield gauge(
            "hotcold_clock_ok",
            "Whether the store's time is known, and has not jumped.",
            self.clock.known and self.clock.steady,
        )
        yield gauge(
            "hotcold_clock_ahead_seconds",
            "How far this machine's clock is ahead of the store's.",
            self.clock.own_clock_ahead_ms / 1000,
        )
        commands = counter("hotcold_commands", "Commands, by outcome.", labels=["outcome"])
        for outcome, count in sorted({"ok": 0, **self.commands}.items()):
            commands.add_metric([outcome], count)
        yield commands
        yield counter(
            "hotcold_conflicts", "Appends that another node got ahead of.", self.conflicts
        )
        gone_back = self.rollbacks + self.count_gone_back()
        yield counter("hotcold_rollbacks", "Logs or shards found to have gone back.", gone_back)
        yield counter("hotcold_slow_readers", "Sockets closed for lagging.", self.slow_readers)
        for name, meaning, timings in (
            ("append", "One batch's round trip to the store.", self.append),
            ("delivery", "From an event's time until it is queued for sockets.", self.delivery),
        ):
            buckets = list(
                zip([*map(str, BOUNDS), "+Inf"], accumulate(timings.counts), strict=True)
            )
            yield core.HistogramMetricFamily(
                f"hotcold_{name}_seconds", meaning, buckets, timings.total
            )
