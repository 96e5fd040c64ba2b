"""What one person waits for: a long log caught up with or verified, and the game starting."""

import asyncio
import os
import pty
import re
import select
import subprocess
import termios
import time
from tempfile import TemporaryDirectory

from bench.crowd import tables
from bench.install import BenchError
from bench.rig import PATIENCE, Figures, Rig, Run, check, expect, playing
from bench.servers import HOTCOLD, hotcold_node, plain_environment, running
from hotcold_clients.load.line import Line
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present
from hotcold_protocol.analysis.logfile import read_log
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.client.fetch import fetch
from hotcold_protocol.wire.commands import Watch
from hotcold_protocol.wire.events import AnyEvent

LONG_MATCH = Shape(seats=20, high=10**12)
"""25 rounds of about 39 guesses each: some 20,000 events."""

_THE_RANGE = re.compile("1(–| to )100".encode())


async def long_log(rig: Rig) -> Run:
    with running("hotcold") as server:
        assert server.redis
        meter, pace = Meter(PATIENCE * 2), Pace()
        [table] = tables(server, 1, LONG_MATCH, pace, meter)
        async with present([table]), playing(meter, pace):
            code = table.match or ""
            await expect(meter, lambda: meter.matches > 0, "the match's end")
        with hotcold_node(server.redis) as cold:
            catch_up = await _catch_up(cold.url, code)
        exported = await fetch(server.node.url, f"/api/matches/{code}/events")
    began = time.perf_counter()
    events = read_log(exported.decode()).events
    verdict = verify(events)
    checking = _speed(len(events), began)
    if not verdict.ok or len(events) != catch_up["events"]:
        raise BenchError(f"The export has {len(events):,} events. {verdict.message}")
    return {"cold catch-up": catch_up, "verify": checking}


async def _catch_up(url: str, code: str) -> Figures:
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


async def start_up(rig: Rig) -> Run:
    run: Run = {}
    with running("hotcold") as server:
        play = [HOTCOLD, "play", "--server", server.node.url, "--name", "Ada", "--mode", "classic"]
        for name, command in (("full screen", play), ("plain", [*play, "--plain"])):
            # The first start may have to compile the modules.
            await asyncio.to_thread(_time_to_the_range, command)
            run[name] = {"ms": await asyncio.to_thread(_time_to_the_range, command) * 1000}
    return run


def _time_to_the_range(command: list[str]) -> float:
    """Seconds from the program's start, in a terminal, until it shows the round's range."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (30, 100))
    with TemporaryDirectory(prefix="hotcold-bench-") as home:
        folders = {f"XDG_{kind}_HOME": home for kind in ("DATA", "CONFIG", "STATE")}
        settings = plain_environment() | folders | {"TERM": "xterm-256color"}
        began, shown = time.perf_counter(), b""
        with subprocess.Popen(
            command, stdin=terminal, stdout=terminal, stderr=terminal, env=settings
        ) as process:
            try:
                while not _THE_RANGE.search(shown):
                    if not select.select([screen], [], [], PATIENCE)[0]:
                        raise BenchError(f"hotcold play showed no range: {shown[-500:]!r}")
                    shown += os.read(screen, 65536)
                return time.perf_counter() - began
            finally:
                process.kill()
                os.close(screen)
                os.close(terminal)
