"""The store's time, read without a round trip.

A process asks the lobby's master for TIME twice a second, and keeps only the offset from its own
monotonic clock. Its wall clock plays no part, so it may be wrong or be set at any moment.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from hotcold_server.clock import Clock, system_clock
from hotcold_server.errors import Unavailable
from hotcold_server.logs import log
from hotcold_server.redis import keys
from hotcold_server.redis.shards import BROKEN, Shards

TICK_SECONDS = 0.5
LAPSE_MS = 2000
"""If this long passes with no tick, the process was frozen or its monotonic clock has leapt. It
cannot tell which, so it asks the store again before it decides anything."""
UNCHECKED_MS = 60_000
"""How long an offset holds while the lobby's master is away. That outlasts a failover."""
JUMP_MS = 5000
DRIFT = 0.001
"""Two sound clocks part more slowly than this, which is a millisecond each second."""
OFF_MS = 500


class StoreClock(Clock):
    def __init__(self, shards: Shards, uptime: Callable[[], int]) -> None:
        super().__init__(uptime)
        self._shards = shards
        self._offset = 0
        """The store's time less the uptime."""
        self._ticked_at = self._good_until = self._checked_at = uptime()
        """Uptimes. The offset holds from the first to the second."""
        self._last_known = 0
        self._lapsed_ms = 0
        """The uptime that has passed with no tick since the store was last asked."""
        self._usual_offset: float | None = None
        """Follows the offset no faster than `DRIFT`, so that many small steps make a jump too."""
        self._before_jump = 0
        self._said_off = False
        self._checking: asyncio.Task[Exception | None] | None = None

    def __call__(self) -> int:
        uptime = self._read()
        if self._ticked_at <= uptime < self._good_until:
            self._last_known = uptime + self._offset
        return self._last_known

    def trusted(self) -> int:
        return self() if self.steady else min(self(), self._before_jump)

    def unjumped(self) -> int:
        return self() if self.steady else self() - self._offset + round(self._usual_offset or 0)

    def short_of(self, idle_at: int) -> int:
        now = self()
        if self.steady or now < idle_at:
            return now
        # The game carries on in the time that it would be without the jump.
        return min(self.unjumped(), idle_at - 1)

    @property
    def known(self) -> bool:
        return self._ticked_at <= self._read() < self._good_until

    async def ready(self) -> None:
        try:
            async with asyncio.timeout(self._shards.timeout):
                while not self.known:
                    if failure := await asyncio.shield(self._tick()):
                        raise Unavailable(failure)
        except TimeoutError as error:
            raise Unavailable(error) from None

    async def keep(self) -> None:
        """Runs for as long as the store is open."""
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._tick()

    async def close(self) -> None:
        if self._checking:
            self._checking.cancel()
            with suppress(asyncio.CancelledError):
                await self._checking

    def _tick(self) -> asyncio.Task[Exception | None]:
        """Renews the offset if it still holds, and starts to check it against the store."""
        self._renew()
        if self._checking is None or self._checking.done():
            self._checking = asyncio.create_task(self._check())
        return self._checking

    def _renew(self) -> int:
        uptime = self._read()
        if not 0 <= uptime - self._ticked_at < LAPSE_MS:
            self._lapsed_ms += uptime - self._ticked_at
        holds = self._ticked_at <= uptime < self._good_until
        if holds:
            self._last_known = uptime + self._offset
            if uptime > self._checked_at + UNCHECKED_MS:
                holds = False
                log.warning("clock_unknown")
        self._ticked_at, self._good_until = uptime, uptime + LAPSE_MS * holds
        return uptime

    async def _check(self) -> Exception | None:
        asked_at = self._renew()
        try:
            seconds, micros = await self._shards.ask_server(self._shards.owners[keys.LOBBY], "TIME")
        except BROKEN as error:
            self._shards.refresh()
            return error
        now, answered_at = int(seconds) * 1000 + int(micros) // 1000, self._renew()
        if 0 <= answered_at - asked_at < LAPSE_MS:
            # The store read its clock at some moment of the round trip.
            self._take(now - answered_at, now - asked_at + 1, answered_at)
        return None

    def _take(self, least: int, most: int, uptime: int) -> None:
        """Takes the bounds of the true offset. One that lies between them is kept, so that a slow
        answer does not shake the time."""
        if self.steady:
            self._watch_for_a_jump(least, most, uptime)
        self._offset = max(self._offset if self._offset <= most else least, least)
        self._checked_at, self._good_until, self._lapsed_ms = uptime, uptime + LAPSE_MS, 0
        self._compare_own_clock(most - least)

    def _watch_for_a_jump(self, least: int, most: int, uptime: int) -> None:
        if (usual := self._usual_offset) is None:
            self._usual_offset = least
            return
        # As much of a change as a lapse can explain is a leap of this machine's own clock.
        change = min(max(usual, least), most) - usual
        own_leap = sorted((0, change, -self._lapsed_ms))[1]
        usual, change = usual + own_leap, change - own_leap
        drift = abs(uptime - self._checked_at - self._lapsed_ms) * DRIFT
        if abs(change) > JUMP_MS + drift:
            self.steady, self._usual_offset = False, usual
            self._before_jump = round(uptime + usual)
            log.error(
                "store_clock_jumped",
                by_ms=round(change),
                held_back="unsealing, closing idle games, and the retention",
                advice="make sure that the store's clock is right, then restart this node",
            )
        else:
            self._usual_offset = usual + min(max(change, -drift), drift)

    def _compare_own_clock(self, doubt: int) -> None:
        ahead = self.own_clock_ahead_ms = system_clock() - self()
        if abs(ahead) > OFF_MS + doubt and not self._said_off:
            self._said_off = True
            log.warning("clock_off", ahead_of_store_ms=ahead, advice="games go by the store's")
        elif abs(ahead) + doubt < OFF_MS / 2 and self._said_off:
            self._said_off = False
            log.info("clock_right")
