"""What one person waits for: a long log caught up with, or verified."""

import subprocess
import time
from tempfile import NamedTemporaryFile

from bench.crowd import tables
from bench.install import BenchError
from bench.rig import PATIENCE, Figures, Rig, Run, check, expect, playing, row
from bench.servers import hotcold_node, plain_environment, program, running
from hotcold_clients.load.line import Line
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present
from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.client.fetch import fetch
from hotcold_protocol.wire.commands import Watch
from hotcold_protocol.wire.events import AnyEvent

LONG_MATCH = Shape(seats=20, high=10**12)
"""25 rounds of about 39 guesses each: some 20,000 events."""


async def long_log(rig: Rig) -> Run:
    return {
        row(build, name): figures
        for build in rig.servers("release")
        for name, figures in (await _play_and_read(build)).items()
    }


async def _play_and_read(build: str) -> Run:
    with running(build) as server:
        assert server.redis
        meter, pace = Meter(PATIENCE * 2), Pace()
        [table] = tables(server, 1, LONG_MATCH, pace, meter)
        async with present([table]), playing(meter, pace):
            code = table.match or ""
            await expect(meter, lambda: meter.matches > 0, "the match's end")
        with hotcold_node(server.redis, build) as cold:
            caught_up = await catch_up(cold.url, code)
        exported = await fetch(server.node.url, f"/api/matches/{code}/events")
    began = time.perf_counter()
    events = read_log(exported.decode()).events
    verdict = verify(events)
    checking = _speed(len(events), began)
    if not verdict.ok or len(events) != caught_up["events"]:
        raise BenchError(f"The export has {len(events):,} events. {verdict.message}")
    run = {"cold catch-up": caught_up, "`hotcold verify`": _verify(build, exported, len(events))}
    # This process has only today's library, so the release's is timed only through its program.
    return run | {"verify": checking} if build == "hotcold" else run


def _verify(build: str, exported: bytes, events: int) -> Figures:
    """The whole command, with its start."""
    with NamedTemporaryFile(prefix="hotcold-bench-", suffix=".jsonl") as file:
        file.write(exported)
        file.flush()
        command, began = [*program(build), "verify", file.name], time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, env=plain_environment())
        if done.returncode:
            raise BenchError(f"{build} did not verify its own export: {done.stdout}{done.stderr}")
        return _speed(events, began)


async def catch_up(url: str, code: str) -> Figures:
    """From `watch` to its `ok`, on a node that has never seen the match."""
    meter = Meter(PATIENCE)
    events: list[AnyEvent] = []
    line = Line(meter, events.append)
    await line.open(url)
    began = time.perf_counter()
    await line.request(Watch(match=code))
    speed = _speed(len(events), began)
    line.socket.close()
    check(meter)
    return speed


def _speed(events: int, began: float) -> Figures:
    seconds = time.perf_counter() - began
    return {"events": events, "ms": seconds * 1000, "events a second": events / seconds}
