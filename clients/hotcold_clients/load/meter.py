"""What a run has counted, timed and found wrong."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from hdrh.histogram import HdrHistogram
from msgspec import Struct

_LONGEST_MICROSECONDS = 2 * 24 * 60 * 60 * 10**6


class Percentiles(Struct, frozen=True):
    """Milliseconds, to three significant figures."""

    count: int
    p50: float
    p90: float
    p99: float
    p999: float
    max: float


class Latencies:
    def __init__(self) -> None:
        self._histogram = HdrHistogram(1, _LONGEST_MICROSECONDS, 3)

    def record(self, due: float) -> None:
        """Notes that what was asked for at `due` has come now."""
        self._histogram.record_value(int((perf_counter() - due) * 1e6))

    def percentiles(self) -> Percentiles:
        found = [self._histogram.get_value_at_percentile(p) for p in (50, 90, 99, 99.9, 100)]
        return Percentiles(self._histogram.get_total_count(), *(value / 1000 for value in found))


class Meter:
    def __init__(self, patience: float = 10) -> None:
        self.patience = patience
        """The seconds after which a missing answer is a problem."""
        self.problems: Counter[str] = Counter()
        self.owed = 0
        """Answers, and rivals' clues, that the guesses sent have not yet brought."""
        self._failed = asyncio.Event()
        self.restart()

    def restart(self) -> None:
        """Forgets the figures so far, such as those of a warm-up. Problems stay."""
        self.began = perf_counter()
        self.guesses = self.rounds = self.matches = self.resent = 0
        self.to_answer, self.to_rival = Latencies(), Latencies()

    def problem(self, sentence: str) -> None:
        self.problems[sentence] += 1
        self._failed.set()

    async def run_for(self, seconds: float) -> None:
        """Waits that long, or until the first problem."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._failed.wait(), seconds)

    async def until(self, condition: Callable[[], bool], seconds: float | None = None) -> bool:
        """Whether the condition came true before any problem, and before patience ran out."""
        give_up = perf_counter() + (seconds or self.patience)
        while not condition():
            if self.problems or perf_counter() > give_up:
                return False
            await asyncio.sleep(0.002)
        return True
