"""A socket's round trip, timed from the node's own WebSocket pings to their pongs.

A client can make its round trip look longer by answering late, and the rules' caps on credit bound
what that gains. It cannot make it look longer any other way: a pong counts once, and only if it
echoes the latest ping.
"""

from statistics import median_low
from time import monotonic as stopwatch

from hotcold_protocol.rules.game.timing import LEAST_ROUND_TRIP_MS

SAMPLES = 5
"""The estimate is the median of this many, so that one stall on the way does not move it."""
REFRESH_SECONDS = 10
NEARBY_REFRESH_SECONDS = 60
"""For a socket so near that it gets no credit."""


class RoundTrip:
    __slots__ = ("_pings", "_samples", "_seconds", "_sent_at", "ms")

    def __init__(self) -> None:
        self.ms = 0
        self._samples: tuple[int, ...] = ()
        self._pings = 0
        self._sent_at: float | None = None
        """None while no ping awaits its pong."""
        self._seconds = 0
        """Since the latest ping."""

    def count_a_second(self, silent_seconds: int) -> bool:
        """Says whether to ping now. After its first samples, only a socket in use is pinged."""
        self._seconds += 1
        nearby = self.ms < LEAST_ROUND_TRIP_MS
        if not nearby and len(self._samples) < SAMPLES and self._sent_at is None:
            return True
        # The last pong ended a silence too, within a second or so of its ping.
        in_use = silent_seconds < self._seconds - 1
        return in_use and self._seconds >= (NEARBY_REFRESH_SECONDS if nearby else REFRESH_SECONDS)

    def ping(self) -> bytes:
        """The payload of a ping that is sent now."""
        self._pings, self._sent_at, self._seconds = self._pings + 1, stopwatch(), 0
        return b"%d" % self._pings

    def pong(self, payload: bytes) -> None:
        if self._sent_at is not None and payload == b"%d" % self._pings:
            self.add(round((stopwatch() - self._sent_at) * 1000))
            self._sent_at = None

    def add(self, sample_ms: int) -> None:
        self._samples = (*self._samples, sample_ms)[-SAMPLES:]
        self.ms = median_low(self._samples)
