"""100 duels: what a guess costs on each server, and how long it takes across two nodes."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from functools import partial
from math import ceil

from bench.crowd import tables
from bench.rig import PATIENCE, RATE, Figures, Load, Rig, Run, playing, row, wait
from bench.servers import PEER_NAMES, Server, hotcold_node, running
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import FixedRate, Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present
from hotcold_clients.load.table import Table

MATCHES = 100
USUAL = Shape()
STEADY_RATE = 2000
_TAIL_TURN_SECONDS = 0.75
"""Long enough for a queue to build, and out of step with a node's chores of each second."""


async def flat_out(rig: Rig) -> Run:
    async with AsyncExitStack() as stack:
        servers = {name: stack.enter_context(running(name)) for name in rig.servers(*PEER_NAMES)}
        if not rig.hold:
            servers["hotcold, fsync always"] = stack.enter_context(running("hotcold", "always"))
        return await _duels_in_turns(rig, servers, Pace)


async def steady(rig: Rig) -> Run:
    async with AsyncExitStack() as stack:
        names = rig.servers("release", "colyseus")
        servers = {name: stack.enter_context(running(name)) for name in names}
        return await _duels_in_turns(rig, servers, partial(FixedRate, STEADY_RATE))


async def _duels_in_turns(rig: Rig, servers: dict[str, Server], pace: Callable[[], Pace]) -> Run:
    async with AsyncExitStack() as stack:
        loads = {
            name: await stack.enter_async_context(_duels(server, pace()))
            for name, server in servers.items()
        }
        return await rig.costs_in_turns(loads)


@asynccontextmanager
async def _duels(server: Server, pace: Pace) -> AsyncIterator[Load]:
    meter = Meter(PATIENCE)
    async with present(tables(server, MATCHES, USUAL, pace, meter)):
        yield Load(server, partial(_play, meter, pace), lambda: meter.guesses)


async def _play(meter: Meter, pace: Pace, seconds: float) -> None:
    async with playing(meter, pace):
        await wait(meter, seconds)
    # A fixed rate's timer must fire once to stop, or the next start would add a second one.
    await asyncio.sleep(0.001)


async def cost_of_a_guess(
    rig: Rig, server: Server, matches: int = MATCHES, shape: Shape = USUAL
) -> Figures:
    """As many guesses are in flight as the usual matches have players, however many play."""
    meter, pace = Meter(PATIENCE), Pace(most_in_flight=MATCHES * USUAL.seats)
    async with present(tables(server, matches, shape, pace, meter)), playing(meter, pace):
        return await rig.cost(Load(server, partial(wait, meter), lambda: meter.guesses))


async def across_nodes(rig: Rig) -> Run:
    """Each duel has a player on each node. The peak is measured first, on the same nodes."""
    with ExitStack() as stack:
        pairs = {}
        for build in rig.servers("release"):
            first = stack.enter_context(running(build))
            assert first.redis
            second = stack.enter_context(hotcold_node(first.redis, build))
            pairs[build] = [first.node.url, second.url]
        peak = await _to_the_rival(rig, pairs, Pace, rig.seconds)
        # Half of hotcold's peak for both: waits compare only under the same load.
        half = partial(FixedRate, peak["hotcold"][RATE] / 2)
        waits = await _to_the_rival(rig, pairs, half, rig.seconds * 4)
    phases = {"flat out": peak, "at half of that rate": waits}
    return {row(build, name): run[build] for build in pairs for name, run in phases.items()}


async def _to_the_rival(
    rig: Rig, pairs: dict[str, list[str]], new_pace: Callable[[], Pace], seconds: float
) -> Run:
    """The builds take turns. Played one after the other, a slow spell of the machine would fall
    on only one, and can triple its tail."""
    games = {build: (Meter(PATIENCE), new_pace()) for build in pairs}
    async with AsyncExitStack() as stack:
        for build, (meter, pace) in games.items():
            duels = [Table(pairs[build], USUAL, pace, meter, number) for number in range(MATCHES)]
            await stack.enter_async_context(present(duels))
            await _play(meter, pace, rig.warm_up)
            meter.restart()
        turns = ceil(seconds / _TAIL_TURN_SECONDS)
        for _ in range(turns):
            for meter, pace in games.values():
                await _play(meter, pace, seconds / turns)
        return {
            build: {RATE: meter.guesses / seconds} | rival_latency(meter)
            for build, (meter, _) in games.items()
        }


def rival_latency(meter: Meter) -> Figures:
    times = meter.to_rival.percentiles()
    return {"p50 ms": times.p50, "p99 ms": times.p99, "max ms": times.max}
