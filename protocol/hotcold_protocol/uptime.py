"""A clock that nobody can set. Nodes and clients keep the game's time as an offset from it."""

import sys
import time

if sys.platform == "win32":

    def uptime_ms() -> int:
        return time.monotonic_ns() // 1_000_000

else:
    # `time.monotonic` stops while the machine sleeps, so a laptop would wake with the wrong time.
    _COUNTS_SLEEP = time.CLOCK_BOOTTIME if sys.platform == "linux" else time.CLOCK_MONOTONIC

    def uptime_ms() -> int:
        return time.clock_gettime_ns(_COUNTS_SLEEP) // 1_000_000
