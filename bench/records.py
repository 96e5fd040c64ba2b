"""`python -m bench.records`: what finished matches cost as they pile up, with the archive.

`fill` makes two data folders, of 1,000 and of 100,000 matches, each first all in Redis and then
taken over by a node. `time` times starts and answers on those, and `guess` what a guess costs with
the archive at work. With `--folder`, they can be run apart.
"""

import argparse
import asyncio
import shutil
import signal
import statistics
import time
import urllib.request
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.crowd import tables
from bench.install import BenchError
from bench.rig import PATIENCE, playing, wait
from bench.servers import Child, Server, _child, program, running_redis
from bench.stock import REGULAR, played
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.admin.commands import Admin
from hotcold_server.clock import system_clock
from hotcold_server.logs import log_nothing
from hotcold_server.redis.embedded.process import REWRITE_FROM_BYTES, REWRITE_PERCENT
from hotcold_server.redis.safety.checks import memory_used
from hotcold_server.storage import Store, StoreConfig, open_store

WORKS = ("fill", "time", "guess")
FEW = 1000
A_DAY = 1000
"""The matches end at this rate, up to yesterday."""
REQUESTS, STARTS, TURNS, DUELS = 300, 5, 64, 100
AFTER = 10
"""The `--archive-after` of the node whose guesses are timed."""


def node(*flags: object) -> AbstractContextManager[Child]:
    words = ["serve", "--port", "0", "--commands-per-second", "0", *map(str, flags)]
    return _child("hotcold", [*program("hotcold"), *words], complaint="error|traceback")


@asynccontextmanager
async def opened(folder: Path) -> AsyncIterator[Store]:
    async with open_store(StoreConfig(data_dir=folder), share=True, for_node=False) as store:
        store.shards.timeout = 120
        yield store


def get(url: str) -> bytes:
    with urllib.request.urlopen(url) as response:
        return bytes(response.read())


def gauge(server: Child, name: str) -> float:
    lines = get(f"{server.url}/metrics").decode().splitlines()
    found = (float(line.split()[1]) for line in lines if line.startswith(f"hotcold_{name} "))
    return next(found, float("nan"))


def aof_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("appendonlydir/*"))


async def fill(folder: Path, size: int) -> None:
    async with opened(folder) as store:
        empty, yesterday = await memory_used(store.shards) or 0, system_clock() - DAY_MS
        games = (played(n, yesterday - (size - n) * DAY_MS // A_DAY) for n in range(size))
        await Admin(store._replace(archive=None)).importer().add(games)
        before = (await memory_used(store.shards) or 0) - empty
    loaded = aof_bytes(folder)
    with node("--data-dir", folder) as server:
        began, cpu = time.perf_counter(), server.cpu_seconds()
        while gauge(server, "redis_matches") != 0:
            await asyncio.sleep(0.5)
        seconds, cpu = time.perf_counter() - began, server.cpu_seconds() - cpu
        while size > FEW and aof_bytes(folder) > loaded / 2:
            await asyncio.sleep(0.5)
        after = gauge(server, "redis_bytes") - empty
        server.process.terminate()
        server.process.wait()
    disk = sum(file.stat().st_size for file in folder.glob("archive.sqlite*"))
    print(f"{size:,} matches: {before / size:,.0f} bytes each in Redis before the move")
    print(f"  after it, {after / size:,.0f} in Redis and {disk / size:,.0f} in the archive")
    print(
        f"  moved at {size / seconds:,.0f} a second, for {cpu / size * 1e6:,.0f} µs each of a node"
    )


def in_turns(work: dict[str, Callable[[int], object]], times: int) -> dict[str, float]:
    """Each one's median, in milliseconds. A slow spell of the machine falls on them all."""
    taken: dict[str, list[float]] = {name: [] for name in work}
    for turn in range(times):
        for name, do in work.items():
            began = time.perf_counter()
            do(turn)
            taken[name].append((time.perf_counter() - began) * 1000)
    return {name: statistics.median(each) for name, each in taken.items()}


def time_a_start(folder: Path) -> float:
    """Until the node has served an archived match."""
    code, began = played(0, 0).state.code, time.perf_counter()
    with node("--data-dir", folder) as server:
        get(f"{server.url}/api/matches/{code}/events")
        seconds = time.perf_counter() - began
        server.process.terminate()
        server.process.wait()
    return seconds


async def just_before_a_rewrite(folder: Path, first: int) -> None:
    """Passes matches through Redis until its file is nearly due a rewrite: the slowest start."""
    full = aof_bytes(folder) * (100 + REWRITE_PERCENT - 1) // 100
    async with opened(folder) as store:
        for start in count(first, 50):
            games = (played(n, system_clock() - DAY_MS) for n in range(start, start + 50))
            await Admin(store).importer().add(games)
            if aof_bytes(folder) > full:
                return


async def time_starts(few: Path, many: Path, size: int) -> None:
    with TemporaryDirectory(prefix="hotcold-bench-") as scratch:
        grown = Path(shutil.copytree(many, Path(scratch, "games")))
        if aof_bytes(grown) > REWRITE_FROM_BYTES:
            await just_before_a_rewrite(grown, size)
        rounds = [[time_a_start(folder) for folder in (few, many, grown)] for _ in range(STARTS)]
    base, best, worst = map(statistics.median, zip(*rounds, strict=True))
    print(f"A start: {base:.2f} s with {FEW:,} matches, {best:.2f} s with all: {best / base:.2f}×")
    print(f"  just before Redis writes its file again, {worst:.2f} s: {worst / base:.2f}×")


async def time_answers(source: Path, size: int) -> None:
    old = [played(n * (size // REQUESTS), 0).state.code for n in range(REQUESTS)]
    new = [played(size + n, system_clock() - 600_000) for n in range(REQUESTS)]
    with TemporaryDirectory(prefix="hotcold-bench-") as scratch:
        folder = Path(shutil.copytree(source, Path(scratch, "games")))
        with node("--data-dir", folder) as server:
            async with opened(folder) as store:
                await Admin(store).importer().add(iter(new))
            while gauge(server, 'projection_lag_matches{projection="archive"}') != 0:
                await asyncio.sleep(0.5)
            api = f"{server.url}/api"
            times = in_turns(
                {
                    "leaderboard": lambda _: get(f"{api}/leaderboard"),
                    "history": lambda _: get(f"{api}/players/{REGULAR.id}"),
                    "from Redis": lambda n: get(f"{api}/matches/{new[n].state.code}/events"),
                    "archived": lambda n: get(f"{api}/matches/{old[n]}/events"),
                },
                REQUESTS,
            )
            figures = ", ".join(f"{name} {ms:.2f} ms" for name, ms in times.items())
            print(f"{size:,} matches: {figures}: {times['archived'] / times['from Redis']:.2f}×")
            if size == FEW:
                async with opened(folder) as store:
                    began = time.perf_counter()
                    rate = await Admin(store).rebuild() / (time.perf_counter() - began)
                print(f"  a rebuild counts {rate:,.0f} matches a second")


async def cost_of_a_guess(name: str, shape: Shape) -> None:
    """All the CPU time of a node and its Redis, also between their turns, for each guess."""
    async with AsyncExitStack() as stack:
        scratch = stack.enter_context(TemporaryDirectory(prefix="hotcold-bench-"))
        loads = []
        for flags in ((), ("--archive", f"sqlite:///{scratch}/archive", "--archive-after", AFTER)):
            redis = stack.enter_context(running_redis())
            server = Server(
                "hotcold",
                stack.enter_context(node("--redis", redis.url, "--allow-data-loss", *flags)),
                redis,
            )
            meter, pace = Meter(PATIENCE), Pace()
            await stack.enter_async_context(present(tables(server, DUELS, shape, pace, meter)))
            loads.append(((server.node, redis), meter, pace))

        async def take_turns(turns: int) -> list[tuple[float, int]]:
            for _, meter, pace in loads * turns:
                async with playing(meter, pace):
                    await wait(meter, 0.25)
            # Not by asking the node, which would add to the cost of one side.
            await asyncio.sleep(AFTER + 2)
            return [
                (sum(one.cpu_seconds() for one in both), meter.guesses) for both, meter, _ in loads
            ]

        warm, done = await take_turns(TURNS // 8), await take_turns(TURNS)
        without, at_work = (
            (cpu - cpu_before) * 1e6 / (guesses - guesses_before)
            for (cpu_before, guesses_before), (cpu, guesses) in zip(warm, done, strict=True)
        )
        moved = gauge(server.node, "archive_matches")
        if gauge(server.node, "redis_matches"):
            raise BenchError("The archive fell behind, so some of its work was not counted.")
    print(
        f"A guess, {name}: {without:.0f} µs, and {at_work:.0f} µs with {moved:,.0f} matches moved:"
    )
    print(f"  {at_work / without:.2f}×")


async def measure(works: Iterable[str], root: Path, most: int) -> None:
    folders = {size: root / str(size) for size in (FEW, most)}
    if "fill" in works:
        for size, folder in folders.items():
            await fill(folder, size)
    if "time" in works:
        await time_starts(folders[FEW], folders[most], most)
        for size, folder in folders.items():
            await time_answers(folder, size)
    if "guess" in works:
        await cost_of_a_guess("in the benchmark's duels", Shape())
        await cost_of_a_guess("in duels of one round", Shape(rounds=1))


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.records", description=__doc__)
    parser.add_argument("--works", nargs="+", choices=WORKS, default=WORKS)
    parser.add_argument("--matches", type=int, default=100_000)
    parser.add_argument("--folder", type=Path, help="keep the two data folders here")
    options = parser.parse_args()
    if options.matches <= FEW:
        parser.error(f"--matches must be over {FEW:,}")
    log_nothing()
    # As with Ctrl-C, the servers are then ended on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="hotcold-bench-") as scratch:
        asyncio.run(measure(options.works, options.folder or Path(scratch), options.matches))


if __name__ == "__main__":
    main()
