"""The time, which the rules are given and never look up."""

import time
from collections.abc import Callable

Clock = Callable[[], int]
"""Gives the milliseconds since 1970."""


def system_clock() -> int:
    return time.time_ns() // 1_000_000
