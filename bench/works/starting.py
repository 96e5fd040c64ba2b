"""How long `hotcold play` takes to show a game: on a running server, and with nothing set up."""

import asyncio
import os
import pty
import re
import select
import socket
import termios
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from statistics import median
from tempfile import TemporaryDirectory

import psutil  # type: ignore[import-untyped]

from bench.install import BenchError
from bench.rig import PATIENCE, Rig, Run, row
from bench.servers import plain_environment, program, running
from hotcold_protocol.client.address import DEFAULT_PORT

STARTS = 3
"""The median of these counts, which leaves out a first start that has to compile the modules."""

_THE_RANGE = re.compile("1(–| to )100".encode())


async def start_up(rig: Rig) -> Run:
    _require_default_port()
    times: defaultdict[str, list[float]] = defaultdict(list)
    with ExitStack() as stack:
        servers = [stack.enter_context(running(build)) for build in rig.servers("release")]
        for way in ("full screen", "plain", "nothing set up"):
            for server in servers * STARTS:
                command = [*program(server.name), "play"]
                if way != "nothing set up":
                    command += ["--server", server.node.url, "--name", "Ada", "--mode", "classic"]
                    command += ["--plain"] * (way == "plain")
                seconds = await asyncio.to_thread(_time_to_the_range, command)
                times[row(server.name, way)].append(seconds)
    return {name: {"ms": median(seconds) * 1000} for name, seconds in times.items()}


def _require_default_port() -> None:
    """`hotcold play` would play on whatever listens there, and start no server of its own."""
    try:
        socket.create_server(("127.0.0.1", DEFAULT_PORT)).close()
    except OSError:
        raise BenchError(
            f"Port {DEFAULT_PORT} is taken, and `hotcold play` needs it to start its own server. "
            "Stop what listens there, or leave out the work `startup`."
        ) from None


def _time_to_the_range(command: list[str]) -> float:
    """Seconds from the program's start, in a terminal, until it shows the round's range."""
    if own_server := "--server" not in command:
        _require_default_port()
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (30, 100))
    with TemporaryDirectory(prefix="hotcold-bench-") as home:
        folders = {f"XDG_{kind}_HOME": home for kind in ("DATA", "CONFIG", "STATE", "CACHE")}
        settings = plain_environment() | folders | {"TERM": "xterm-256color"}
        began, shown = time.perf_counter(), b""
        process = psutil.Popen(
            command, stdin=terminal, stdout=terminal, stderr=terminal, env=settings
        )
        try:
            while not _THE_RANGE.search(shown):
                if not select.select([screen], [], [], PATIENCE)[0]:
                    raise BenchError(f"hotcold play showed no range: {shown[-500:]!r}")
                shown += os.read(screen, 65536)
            seconds = time.perf_counter() - began
            if own_server and not any(map(_is_redis, process.children(recursive=True))):
                raise BenchError("hotcold play showed a game without starting its own Redis.")
            return seconds
        finally:
            _stop(process)
            os.close(screen)
            os.close(terminal)


def _is_redis(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(re.match("redis|valkey", process.name()))
    return False


def _stop(process: psutil.Popen) -> None:
    """A private Redis stops once its node is gone, and writes in the data folder until then."""
    children = process.children(recursive=True)
    process.kill()
    process.wait()
    give_up = time.monotonic() + PATIENCE
    for child in children:
        with suppress(psutil.NoSuchProcess):
            while child.status() != psutil.STATUS_ZOMBIE and time.monotonic() < give_up:
                time.sleep(0.01)
