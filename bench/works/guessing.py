"""100 duels: what a guess costs on each server, and how long it takes across two nodes."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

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

    async def play(seconds: float) -> None:
        async with playing(meter, pace):
            await wait(meter, seconds)
        # A fixed rate's timer must fire once to stop, or the next start would add a second one.
        await asyncio.sleep(0.001)

    async with present(tables(server, MATCHES, USUAL, pace, meter)):
        yield Load(server, play, lambda: meter.guesses)


async def cost_of_a_guess(
    rig: Rig, server: Server, matches: int = MATCHES, shape: Shape = USUAL
) -> Figures:
    """As many guesses are in flight as the usual matches have players, however many play."""
    meter, pace = Meter(PATIENCE), Pace(most_in_flight=MATCHES * USUAL.seats)
    async with present(tables(server, matches, shape, pace, meter)), playing(meter, pace):
        return await rig.cost(Load(server, partial(wait, meter), lambda: meter.guesses))


async def across_nodes(rig: Rig) -> Run:
    """Each duel has a player on each node. The peak is measured first, on the same nodes."""
    run: Run = {}
    for build in rig.servers("release"):
        with running(build) as first:
            assert first.redis
            with hotcold_node(first.redis, build) as second:
                urls = [first.node.url, second.url]
                run[row(build, "flat out")] = await _to_the_rival(rig, urls, Pace(), rig.seconds)
                # Half of hotcold's peak for both: waits compare only under the same load.
                half = FixedRate(run["flat out"][RATE] / 2)
                waits = await _to_the_rival(rig, urls, half, rig.seconds * 2)
                run[row(build, "at half of that rate")] = waits
    return run


async def _to_the_rival(rig: Rig, urls: list[str], pace: Pace, seconds: float) -> Figures:
    meter = Meter(PATIENCE)
    duels = [Table(urls, USUAL, pace, meter, number) for number in range(MATCHES)]
    async with present(duels):
        async with playing(meter, pace):
            await wait(meter, rig.warm_up)
            meter.restart()
            await wait(meter, seconds)
            rate = meter.guesses / seconds
        return {RATE: rate} | rival_latency(meter)


def rival_latency(meter: Meter) -> Figures:
    times = meter.to_rival.percentiles()
    return {"p50 ms": times.p50, "p99 ms": times.p99, "max ms": times.max}
