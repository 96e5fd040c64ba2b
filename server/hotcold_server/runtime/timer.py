"""A timer that goes by the store's clock, which may be set forward or back."""

import asyncio
from collections.abc import Callable

from hotcold_server.clock import Clock

RETRY_MS = 100


class Timer:
    """Once its time has come it calls again every `RETRY_MS`, until it is given another time. So
    a deadline that met an outage fires as soon as the store is back."""

    __slots__ = ("_clock", "_handle", "at")

    def __init__(self, clock: Clock) -> None:
        self.at: int | None = None
        self._clock = clock
        self._handle: asyncio.TimerHandle | None = None

    def set(self, at: int | None, on_due: Callable[[], None]) -> None:
        self.cancel()
        if at is not None:
            self.at = at
            self._check_in(at - self._clock(), at, on_due)

    def cancel(self) -> None:
        if self._handle:
            self._handle.cancel()
        self.at = self._handle = None

    def _check_in(self, milliseconds: int, at: int, on_due: Callable[[], None]) -> None:
        loop = asyncio.get_running_loop()
        self._handle = loop.call_later(max(milliseconds, 0) / 1000, self._check, at, on_due)

    def _check(self, at: int, on_due: Callable[[], None]) -> None:
        early = at - self._clock()
        self._check_in(early if early > 0 else RETRY_MS, at, on_due)
        if early <= 0:
            on_due()
