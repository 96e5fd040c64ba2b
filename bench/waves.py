"""Guesses in waves, for works in which the fan-out must be the same on every run.

Left to themselves, players would run ahead of the spectators, and a fast server would only be
filling their sockets' buffers.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from bench.crowd import Spectator, tables
from bench.rig import Load, expect
from bench.servers import Server
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace, Send
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present


class Stage(Pace):
    """A table of long rounds and its spectators. In each wave, `at_once` of its players guess."""

    def __init__(
        self, server: Server, meter: Meter, *, seats: int, at_once: int, spectators: int
    ) -> None:
        super().__init__()
        # About 930 guesses a round: five such rounds of 30 players fit in a match's log.
        [self.table] = tables(server, 1, Shape(seats, 5, high=10**9, creep=900), self, meter)
        self.spectators = [Spectator(server, self.table) for _ in range(spectators)]
        self._at_once = at_once
        self._next: deque[Send] = deque()

    def ready(self, send: Send) -> None:
        self._next.append(send)

    def send_wave(self) -> None:
        for _ in range(min(self._at_once, len(self._next))):
            self._next.popleft()(time.perf_counter())

    def all_have_heard(self) -> bool:
        player = self.table.players[0]
        return all(one.seq >= player.seq for one in self.spectators if one.match == player.match)


@asynccontextmanager
async def in_waves(
    server: Server, meter: Meter, stages: list[Stage], done: Callable[[], int]
) -> AsyncIterator[Load]:
    """Seats the stages' players and spectators."""

    async def whole_waves(seconds: float) -> None:
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            for stage in stages:
                stage.send_wave()
            await asyncio.sleep(0)
            await expect(meter, lambda: not meter.owed, "a wave's answers")
            await expect(meter, lambda: all(map(Stage.all_have_heard, stages)), "the spectators")

    spectators = [spectator for stage in stages for spectator in stage.spectators]
    async with present([stage.table for stage in stages]), present(spectators):
        yield Load(server, whole_waves, done)
