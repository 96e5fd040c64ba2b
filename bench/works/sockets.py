"""Many sockets: the memory of one that does nothing, and 10,000 that play."""

import asyncio
import re
import signal
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from redis.asyncio import Redis

from bench.crowd import Spectator, tables
from bench.install import BenchError
from bench.rig import PATIENCE, Rig, Run, Stopwatch, check, playing, quiet, wait
from bench.servers import Server, running
from bench.works.guessing import rival_latency
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import FixedRate, Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present

FIRST_SOCKETS, COUNTED_SOCKETS = 1000, 5000
SOAK_MATCHES, SOAK_RATE = 5000, 2000
_SAMPLES_A_QUARTER = 30


async def idle(rig: Rig) -> Run:
    """Spectators of a match in which nobody guesses. The first pay for what is set up once."""
    run: Run = {}
    for name in rig.servers("release", "colyseus", "websockets"):
        with running(name) as server:
            meter = Meter(PATIENCE)
            [table] = tables(server, 1, Shape(), Pace(), meter)
            first = [Spectator(server, table) for _ in range(FIRST_SOCKETS)]
            counted = [Spectator(server, table) for _ in range(COUNTED_SOCKETS)]
            async with present([table]):
                empty = await _settled_kibibytes(server)
                async with present(first):
                    before = await _settled_kibibytes(server)
                    async with present(counted):
                        after = await _settled_kibibytes(server)
                        check(meter)
            run[name] = {
                "KiB": (after - before) / COUNTED_SOCKETS,
                "KiB, counted from none": (after - empty) / (FIRST_SOCKETS + COUNTED_SOCKETS),
            }
    return run


async def idle_calls(rig: Rig) -> Run:
    """The same sockets before and after `follow_calls`, each of a player with nothing waiting."""
    with running("hotcold") as server:
        assert server.redis
        meter = Meter(PATIENCE)
        [table] = tables(server, 1, Shape(), Pace(), meter)
        first = [Spectator(server, table) for _ in range(FIRST_SOCKETS)]
        counted = [Spectator(server, table) for _ in range(COUNTED_SOCKETS)]
        async with present([table]), present(first), present(counted):
            await _follow_calls(first)
            before, in_redis = await _settled_kibibytes(server), server.redis.mebibytes()
            await _follow_calls(counted)
            after = await _settled_kibibytes(server)
            reads = await _commands_on_players(server.redis.url, rig.seconds * 3)
            check(meter)
            figures = {
                "added KiB": (after - before) / COUNTED_SOCKETS,
                "Redis KiB": (server.redis.mebibytes() - in_redis) * 1024 / COUNTED_SOCKETS,
                "idle commands": reads,
            }
    return {"hotcold": figures}


async def _follow_calls(spectators: list[Spectator]) -> None:
    for start in range(0, len(spectators), 50):
        await asyncio.gather(*(one.follow_calls() for one in spectators[start : start + 50]))


async def _commands_on_players(url: str, seconds: float) -> int:
    """How many of the commands that Redis runs in this time name a player's key or channel."""
    heard = []
    async with Redis.from_url(url) as redis, redis.monitor() as monitor:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while True:
                    heard.append((await monitor.next_command())["command"])
    if not heard:
        raise BenchError("MONITOR showed nothing, not even the node's sweeps.")
    return sum(bool(re.search(r":[0-9a-f]{20}\b", command)) for command in heard)


async def _settled_kibibytes(server: Server) -> float:
    await quiet(server)
    return server.node.mebibytes() * 1024


async def tail(rig: Rig) -> Run:
    """The soak's play for half a minute, with a probe in the node's event loop."""
    run: Run = {}
    for build in rig.servers("release"):
        with TemporaryDirectory() as folder, running(build, probe=Path(folder, "ms")) as server:
            meter, pace = Meter(PATIENCE), FixedRate(SOAK_RATE)
            duels = tables(server, SOAK_MATCHES, Shape(rounds=1), pace, meter)
            async with present(duels), playing(meter, pace):
                await wait(meter, rig.warm_up)
                meter.restart()
                server.node.process.send_signal(signal.SIGUSR1)
                await wait(meter, rig.seconds * 10)
                held = float(Path(folder, "ms").read_text())
                run[build] = rival_latency(meter) | {"longest hold ms": held}
    return run


async def soak(rig: Rig) -> Run:
    """Matches of one round, so that each table changes matches about every 45 seconds."""
    run: Run = {}
    with running("hotcold") as server:
        assert server.redis
        meter, pace = Meter(PATIENCE), FixedRate(SOAK_RATE)
        duels = tables(server, SOAK_MATCHES, Shape(rounds=1), pace, meter)
        async with present(duels), playing(meter, pace):
            for quarter in range(1, 5):
                meter.restart()
                watch, sizes = Stopwatch(server, lambda: meter.guesses), []
                for _ in range(_SAMPLES_A_QUARTER):
                    await wait(meter, rig.soak_seconds / 4 / _SAMPLES_A_QUARTER)
                    sizes.append(server.node.mebibytes())
                run[f"quarter {quarter}"] = {
                    "seconds in": rig.soak_seconds * quarter / 4,
                    "node MiB": max(sizes),
                    "Redis MiB": server.redis.mebibytes(),
                    "matches ended": meter.matches,
                    **watch.read(),
                    **rival_latency(meter),
                }
    return run
