"""The time, which the rules are given and never look up.

Nodes and `admin` commands go by the store's clock, `redis.clock.StoreClock`. Code that decides or
shows anything asks a `Clock` one of four things:

    clock()                 the time, for events, deadlines and days
    clock.trusted()         the time for what cannot be undone: unsealing, and deleting by age
    clock.unjumped()        the time to compare with, before drawing a day's number
    clock.short_of(idle_at) the time for a decision that would close a game as idle at `idle_at`

They differ only after the store's time has jumped.
"""

import time
from collections.abc import Callable


class Clock:
    """Milliseconds since 1970, from a source that is taken to be right."""

    steady = True
    """False once the time has jumped, until the process is started again."""
    own_clock_ahead_ms = 0
    """How far this machine's wall clock is ahead of this one."""

    def __init__(self, read: Callable[[], int]) -> None:
        self._read = read

    def __call__(self) -> int:
        return self._read()

    def trusted(self) -> int:
        """A time that has surely come. It stands still from the moment of a jump."""
        return self()

    def unjumped(self) -> int:
        """The time that it would be without a jump."""
        return self()

    def short_of(self, idle_at: int) -> int:
        """The time, except that no jump carries it as far as `idle_at`."""
        return self()

    @property
    def known(self) -> bool:
        """While this is false the clock stands still, and nothing may be decided by it."""
        return True

    async def ready(self) -> None:
        """Returns when the time is `known`, or raises `Unavailable`."""


system_clock = Clock(lambda: time.time_ns() // 1_000_000)
"""This machine's own time, which no game goes by."""
