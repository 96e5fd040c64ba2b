"""What a guess costs when one thing is ten times its usual size and the rest is as usual."""

import asyncio
from collections.abc import Callable, Sequence
from math import ceil
from statistics import mean

from bench.crowd import tables
from bench.rig import LET_GO_SECONDS, PATIENCE, Figures, Rig, Run, Stopwatch, expect, playing, quiet
from bench.servers import Server, running
from bench.waves import Stage, in_waves
from bench.works.guessing import MATCHES, cost_of_a_guess
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present

STORED = 1000
VIEWERS, VIEWED_MATCHES = 20, 25


async def ten_times(rig: Rig) -> Run:
    run: Run = {}
    with running("hotcold") as server:
        await _store(server, STORED)
        # The machine's speed drifts, so each of these is measured close to the usual one.
        with running("hotcold") as full:
            await _store(full, STORED * 10)
            run["10,000 stored matches"] = await cost_of_a_guess(rig, full)
        run["usual"] = await cost_of_a_guess(rig, server)
        await quiet(server)
        run["1,000 live matches"] = await cost_of_a_guess(rig, server, matches=MATCHES * 10)
        await quiet(server)
        run["90 guesses a round"] = await cost_of_a_guess(rig, server, shape=Shape(creep=85))
        await quiet(server)
        # Three rounds are soon over, so a longer measurement plays the matches more times.
        passes = [await _early_and_late(server) for _ in range(ceil(rig.seconds))]
        run["rounds 2 to 4"], run["rounds 22 to 24"] = map(_mean, zip(*passes, strict=True))
        await quiet(server)
        run["2 seats, 18 spectators"] = await _with_viewers(rig, server, seats=2)
        await quiet(server)
        run["20 seats"] = await _with_viewers(rig, server, seats=VIEWERS)
    return run


async def _store(server: Server, matches: int) -> None:
    """Plays that many of the shortest matches to their end."""
    meter, pace = Meter(PATIENCE * 10), Pace()
    solos = tables(server, MATCHES, Shape(seats=1, rounds=1, high=2), pace, meter)
    async with present(solos), playing(meter, pace):
        await expect(meter, lambda: meter.matches >= matches, "matches to store")
    # Until the node has let go of them they are not only stored, and letting go costs too.
    await asyncio.sleep(LET_GO_SECONDS)
    await quiet(server)


async def _early_and_late(server: Server) -> tuple[Figures, Figures]:
    """Matches that start together stay in step, so a stretch of time is a stretch of rounds."""
    meter, pace = Meter(PATIENCE * 2), Pace()

    def played(rounds: int) -> Callable[[], bool]:
        return lambda: meter.rounds >= rounds * MATCHES

    async def three_rounds(after: int) -> Figures:
        await expect(meter, played(after), f"round {after}")
        watch = Stopwatch(server, lambda: meter.guesses)
        await expect(meter, played(after + 3), f"round {after + 3}")
        return watch.read()

    duels = tables(server, MATCHES, Shape(), pace, meter, staggered=False)
    async with present(duels), playing(meter, pace):
        return await three_rounds(after=1), await three_rounds(after=21)


def _mean(passes: Sequence[Figures]) -> Figures:
    return {measure: mean(figures[measure] for figures in passes) for measure in passes[0]}


async def _with_viewers(rig: Rig, server: Server, seats: int) -> Figures:
    """Spectators make up the viewers, and a match has one guess in a wave, so that the fan-out
    and the batching are the same whatever the seats."""
    meter = Meter(PATIENCE)
    stages = [
        Stage(server, meter, seats=seats, at_once=1, spectators=VIEWERS - seats)
        for _ in range(VIEWED_MATCHES)
    ]
    async with in_waves(server, meter, stages, lambda: meter.guesses) as load:
        return await rig.cost(load)
