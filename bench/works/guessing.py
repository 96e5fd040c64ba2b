"""100 duels: what a guess costs on each server, and how long it takes across two nodes."""

from functools import partial

from bench.crowd import tables
from bench.rig import PATIENCE, RATE, Figures, Rig, Run, playing, wait
from bench.servers import PEER_NAMES, Server, hotcold_node, running
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import FixedRate, Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present
from hotcold_clients.load.table import Table

MATCHES = 100
USUAL = Shape()


async def flat_out(rig: Rig) -> Run:
    run: Run = {}
    for name in rig.servers(*PEER_NAMES):
        with running(name) as server:
            run[name] = await cost_of_a_guess(rig, server)
    with running("hotcold", fsync="always") as server:
        run["hotcold, fsync always"] = await cost_of_a_guess(rig, server)
    return run


async def cost_of_a_guess(
    rig: Rig, server: Server, matches: int = MATCHES, shape: Shape = USUAL
) -> Figures:
    """As many guesses are in flight as the usual matches have players, however many play."""
    meter, pace = Meter(PATIENCE), Pace(most_in_flight=MATCHES * USUAL.seats)
    async with present(tables(server, matches, shape, pace, meter)), playing(meter, pace):
        return await rig.cost(server, partial(wait, meter), lambda: meter.guesses)


async def across_nodes(rig: Rig) -> Run:
    """Each duel has a player on each node. The peak is measured first, on the same nodes."""
    with running("hotcold") as first:
        assert first.redis
        with hotcold_node(first.redis) as second:
            urls = [first.node.url, second.url]
            peak = await _to_the_rival(rig, urls, Pace(), rig.seconds)
            half = await _to_the_rival(rig, urls, FixedRate(peak[RATE] / 2), rig.seconds * 2)
    return {"flat out": peak, "at half of that rate": half}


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
