"""Three matches of 149,000 events: what they cost to back up, to report on, and to be near."""

import asyncio
import multiprocessing
import re
import subprocess
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil  # type: ignore[import-untyped]
import uvloop

from bench.crowd import tables
from bench.install import BenchError
from bench.large_dump import CODES, ROUNDS, large_dump
from bench.rig import LET_GO_SECONDS, PATIENCE, Figures, Rig, Run, expect, playing, quiet, wait
from bench.servers import Child, Server, hotcold_node, plain_environment, program, running_redis
from bench.works.guessing import USUAL, rival_latency
from bench.works.reading import catch_up
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import FixedRate
from hotcold_clients.load.run import present
from hotcold_protocol.client.connection import Disconnected
from hotcold_protocol.client.fetch import fetch
from hotcold_protocol.wire.replies import Refusal

MATCHES, RATE = 32, 500
_REVIEW, _CSV = f"review?round={ROUNDS}", "guesses.csv"
_ADMIN_SECONDS = 600


async def large_matches(rig: Rig) -> Run:
    file = large_dump()
    with running_redis() as store, TemporaryDirectory(prefix="hotcold-bench-") as folder:
        archiving = _admin(store, "import", str(file), "--archive", f"sqlite:///{folder}/a.sqlite")
    with running_redis() as store, TemporaryDirectory(prefix="hotcold-bench-") as folder:
        copy = Path(folder, "dump.jsonl")
        run = {
            "import": _admin(store, "import", str(file)),
            "import and archive": archiving,
            "dump": _admin(store, "dump", str(copy)),
            "rebuild": _admin(store, "rebuild"),
        }
        if _lines(copy) != _lines(file):
            raise BenchError(f"A dump of {_lines(file):,} lines came back with {_lines(copy):,}.")
        # No report is asked for on two nodes, so each is new even if reports are kept in Redis.
        first, second, third = CODES
        run["review, first"], run["review, second"] = await _twice(store, first, _REVIEW)
        run["CSV, first"], run["CSV, second"] = await _twice(store, first, _CSV)
        reads = {
            "beside an export": partial(_download, second, "events"),
            "beside a review": partial(_download, second, _REVIEW),
            "beside a CSV": partial(_download, second, _CSV),
            "beside a watch": partial(_watch, third),
        }
        # Read in this process, a log would hold up the players and pass for the node's fault.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as reader:
            reader.submit(_load_this_module).result()
            for name, read in reads.items():
                run[name] = await _beside(rig, store, reader, read)
    return run


def _admin(store: Child, *words: str) -> Figures:
    """Runs a command of `hotcold admin`, and watches its memory."""
    command = [*program("hotcold"), "admin", *words, "--redis", store.url]
    began, peak = time.perf_counter(), 0
    with TemporaryFile("w+") as said:
        process = psutil.Popen(
            command, stdout=said, stderr=subprocess.STDOUT, env=plain_environment()
        )
        try:
            while process.poll() is None:
                if time.perf_counter() - began > _ADMIN_SECONDS:
                    raise BenchError(f"hotcold admin {words[0]} took over {_ADMIN_SECONDS} s.")
                peak = max(peak, sum(map(_peak_bytes, [process, *process.children(True)])))
                time.sleep(0.02)
        finally:
            if process.poll() is None:
                process.kill()
                process.wait()
        if process.returncode:
            said.seek(0)
            raise BenchError(f"hotcold admin {words[0]} failed:\n{said.read()[-2000:]}")
    return {"ms": (time.perf_counter() - began) * 1000, "peak MB": peak / 1e6}


def _peak_bytes(process: psutil.Process) -> int:
    """The most that it has had resident. The figure from wait4 starts at this process's own."""
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            return int(found[1]) * 1024
    return 0


def _lines(file: Path) -> int:
    with file.open("rb") as lines:
        return sum(1 for _ in lines)


@asynccontextmanager
async def _cold_node(store: Child) -> AsyncIterator[Server]:
    with hotcold_node(store) as node:
        server = Server("hotcold", node, store)
        await quiet(server)
        yield server


async def _twice(store: Child, code: str, part: str) -> tuple[Figures, Figures]:
    async with _cold_node(store) as server:
        first, body = await _request(server, code, part)
        # Any node is quick while it still holds the match from the first request.
        await asyncio.sleep(LET_GO_SECONDS)
        second, again = await _request(server, code, part)
    if again != body:
        raise BenchError(f"A second request for {part} had another answer than the first.")
    return first, second


async def _request(server: Server, code: str, part: str) -> tuple[Figures, bytes]:
    cpu, began = server.node.cpu_seconds_with_workers(), time.perf_counter()
    body = await _get(code, part, server.node.url)
    seconds = time.perf_counter() - began
    await quiet(server)
    spent = server.node.cpu_seconds_with_workers() - cpu
    return {"ms": seconds * 1000, "CPU ms": spent * 1000}, body


async def _get(code: str, part: str, url: str) -> bytes:
    try:
        return await fetch(url, f"/api/matches/{code}/{part}")
    except (Disconnected, Refusal) as error:
        raise BenchError(f"A large match's {part} did not come: {error}") from None


async def _beside(rig: Rig, store: Child, reader: Executor, read: Callable[[str], None]) -> Figures:
    """The waits of other players, from the start of a read to its end."""
    meter, pace = Meter(PATIENCE), FixedRate(RATE)
    async with _cold_node(store) as server, present(tables(server, MATCHES, USUAL, pace, meter)):
        async with playing(meter, pace):
            await wait(meter, rig.warm_up)
            meter.restart()
            await asyncio.wrap_future(reader.submit(read, server.node.url))
            seconds = time.perf_counter() - meter.began
            # Guesses that a stall at the very end held back must be sent, or it would not count.
            pace.stop()
            await expect(meter, lambda: not pace.behind(), "the guesses that were due")
        return {"ms": seconds * 1000} | rival_latency(meter)


# These run in the reader's process.


def _load_this_module() -> None:
    """So that the first read does not begin with the imports."""


def _download(code: str, part: str, url: str) -> None:
    uvloop.run(_get(code, part, url))


def _watch(code: str, url: str) -> None:
    uvloop.run(catch_up(url, code))
