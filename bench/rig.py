"""What every work shares: its options, and how CPU time is set against work done."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bench.install import BenchError
from bench.servers import ON_NODE, Server
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace

Figures = dict[str, float]
"""Values by the name of their measure."""

Run = dict[str, Figures]
"""One repeat of a work: figures by what was measured, such as a server."""

NODE, REDIS, RATE = "node µs", "Redis µs", "a second"
PATIENCE = 30
_V8_WARM_UP = 25_000
"""V8's costs go on falling until it has compiled the code for about this many guesses."""


@dataclass(frozen=True)
class Rig:
    peers: Sequence[str]
    seconds: float
    warm_up: float
    soak_seconds: float
    hold: bool = False

    def servers(self, *peers: str) -> list[str]:
        """hotcold, and those of these peers that were asked for."""
        return ["hotcold", *(peer for peer in peers if peer in self.peers)]

    async def cost(
        self, server: Server, play: Callable[[float], Awaitable[None]], done: Callable[[], int]
    ) -> Figures:
        """The CPU time for each thing `done` in seconds of `play`. With `hold`, never ends."""
        await play(self.warm_up)
        while server.name in ON_NODE and done() < _V8_WARM_UP:
            await play(0.25)
        while True:
            watch = Stopwatch(server, done)
            await play(self.seconds)
            if not self.hold:
                return watch.read()
            print(f"  pid {server.node.process.pid}: {one_line(watch.read())}", flush=True)


class Stopwatch:
    def __init__(self, server: Server, done: Callable[[], int]) -> None:
        self._children = {NODE: server.node} | ({REDIS: server.redis} if server.redis else {})
        self._cpu = {name: child.cpu_seconds() for name, child in self._children.items()}
        self._done, self._done_before, self._began = done, done(), time.perf_counter()

    def read(self) -> Figures:
        done = self._done() - self._done_before
        if not done:
            raise BenchError("Nothing was done in the measured time.")
        costs = {
            name: (child.cpu_seconds() - self._cpu[name]) * 1e6 / done
            for name, child in self._children.items()
        }
        return costs | {RATE: done / (time.perf_counter() - self._began)}


@asynccontextmanager
async def playing(meter: Meter, *paces: Pace) -> AsyncIterator[None]:
    """Guesses flow inside this block. At its end, every one must have been answered rightly."""
    for pace in paces:
        pace.start()
    try:
        yield
    finally:
        for pace in paces:
            pace.give_up()
    await expect(meter, lambda: not meter.owed, "the last answers")


async def wait(meter: Meter, seconds: float) -> None:
    await meter.run_for(seconds)
    check(meter)


async def expect(meter: Meter, condition: Callable[[], bool], what: str) -> None:
    came = await meter.until(condition)
    check(meter)
    if not came:
        raise BenchError(f"Waited {meter.patience:g} s in vain for {what}.")


def check(meter: Meter) -> None:
    if meter.problems:
        raise BenchError(" ".join(meter.problems))


async def quiet(server: Server) -> None:
    """Waits for work that an earlier phase left behind, such as the records of its matches."""
    for _ in range(PATIENCE * 4):
        before = server.node.cpu_seconds()
        await asyncio.sleep(0.25)
        if server.node.cpu_seconds() - before < 0.025:
            return
    raise BenchError(f"{server.name} stayed busy with nothing to do.")


def figure(value: float) -> str:
    """About three significant digits, and never an exponent."""
    return f"{value:,.{0 if abs(value) >= 100 or value % 1 == 0 else 1 if value >= 10 else 2}f}"


def one_line(figures: Figures) -> str:
    return ", ".join(f"{figure(value)} {name}" for name, value in figures.items())
