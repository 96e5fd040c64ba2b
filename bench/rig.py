"""What every work shares: its options, and how CPU time is set against work done."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from bench.install import BenchError
from bench.servers import ON_NODE, Child, Server
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace

Figures = dict[str, float]
"""Values by the name of their measure."""

Run = dict[str, Figures]
"""One repeat of a work: figures by what was measured, such as a server."""

NODE, REDIS, RATE = "node µs", "Redis µs", "a second"
BETWEEN = "node µs between turns"
PATIENCE = 30
LET_GO_SECONDS = 7
"""By now a node has dropped a match that nobody plays, watches or asks for."""
_TURN_SECONDS = 0.25
_SETTLE_SECONDS = 0.01
_V8_WARM_UP = 25_000
"""V8's costs go on falling until it has compiled the code for about this many guesses."""


class Load(NamedTuple):
    """A server whose players are seated."""

    server: Server
    play: Callable[[float], Awaitable[None]]
    """Plays for about that many seconds."""
    done: Callable[[], int]
    """How many guesses or deliveries there have been."""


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

    async def cost(self, load: Load) -> Figures:
        """The CPU time for each thing done, in one stretch of play. With `hold`, never ends."""
        await self._warm(load)
        while True:
            watch = Stopwatch(load.server, load.done)
            await load.play(self.seconds)
            if not self.hold:
                return watch.read()
            print(f"  pid {load.server.node.process.pid}: {one_line(watch.read())}", flush=True)

    async def costs_in_turns(self, loads: Mapping[str, Load]) -> Run:
        """The same for servers that play in short turns, so that a slow spell of the machine
        falls on them all. Each `play` must leave its server with no guess to answer."""
        if self.hold:
            await self.cost(loads["hotcold"])
        for load in loads.values():
            await self._warm(load)
        accounts = {name: _Turns(load) for name, load in loads.items()}
        turns = ceil(self.seconds / _TURN_SECONDS)
        for _ in range(turns):
            for account in accounts.values():
                await account.take(self.seconds / turns)
        return {name: account.read() for name, account in accounts.items()}

    async def _warm(self, load: Load) -> None:
        await load.play(self.warm_up)
        while load.server.name in ON_NODE and load.done() < _V8_WARM_UP:
            await load.play(0.25)


class _Turns:
    """What one server has spent and done in its own turns."""

    def __init__(self, load: Load) -> None:
        self._load, self._children = load, _processes(load.server)
        self._spent = dict.fromkeys(self._children, 0.0)
        self._seconds, self._done = 0.0, 0
        self._node_before = load.server.node.cpu_seconds()

    async def take(self, seconds: float) -> None:
        cpu = {name: child.cpu_seconds() for name, child in self._children.items()}
        done, began = self._load.done(), time.perf_counter()
        await self._load.play(seconds)
        self._seconds += time.perf_counter() - began
        # What the server does just after its last answer belongs to this turn.
        await asyncio.sleep(_SETTLE_SECONDS)
        self._done += self._load.done() - done
        for name, child in self._children.items():
            self._spent[name] += child.cpu_seconds() - cpu[name]

    def read(self) -> Figures:
        if not self._done:
            raise BenchError("Nothing was done in the measured time.")
        # Shown so that a server cannot look cheap by putting work off until its turn is over.
        between = self._load.server.node.cpu_seconds() - self._node_before - self._spent[NODE]
        costs = {name: spent * 1e6 / self._done for name, spent in self._spent.items()}
        return costs | {RATE: self._done / self._seconds, BETWEEN: between * 1e6 / self._done}


class Stopwatch:
    def __init__(self, server: Server, done: Callable[[], int]) -> None:
        self._children = _processes(server)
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


def _processes(server: Server) -> dict[str, Child]:
    return {NODE: server.node} | ({REDIS: server.redis} if server.redis else {})


def row(build: str, name: str) -> str:
    """The name of a build's row, in a work that has several rows for each."""
    return name if build == "hotcold" else f"{build}, {name}"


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
        before = server.node.cpu_seconds_with_workers()
        await asyncio.sleep(0.25)
        if server.node.cpu_seconds_with_workers() - before < 0.025:
            return
    raise BenchError(f"{server.name} stayed busy with nothing to do.")


def figure(value: float) -> str:
    """About three significant digits, and never an exponent."""
    return f"{value:,.{0 if abs(value) >= 100 or value % 1 == 0 else 1 if value >= 10 else 2}f}"


def one_line(figures: Figures) -> str:
    return ", ".join(f"{figure(value)} {name}" for name, value in figures.items())
