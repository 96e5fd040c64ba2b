"""The servers under test, as fresh child processes on loopback."""

import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil  # type: ignore[import-untyped]

from bench import install
from bench.install import PEERS, BenchError
from hotcold_server.redis.embedded.programs import (
    ENVIRONMENT,
    Program,
    how_to_get_one,
    redis_program,
)

ROOT = Path(__file__).parent.parent
BUILDS = ("hotcold", "release")
"""The servers that are hotcold: today's code, and the released commit."""
ON_NODE = ("colyseus", "boardgame.io")
PEER_NAMES = ("release", *ON_NODE, "python-socketio", "websockets")

_ADDRESS = r"(http://127\.0\.0\.1:\d+)\s"
_START_SECONDS = 60
_ANYTHING = r"\S"
_AN_ERROR = r"error|traceback|exception"


@dataclass(frozen=True)
class Child:
    url: str
    process: psutil.Process

    def cpu_seconds(self) -> float:
        """User and system time of all its threads."""
        if sys.platform != "linux":
            return float(sum(self.process.cpu_times()[:2]))
        # psutil counts in ticks of 10 ms, too coarse for a short turn. This is the id that
        # clock_getcpuclockid(3) gives for the process's own clock, which counts nanoseconds.
        return time.clock_gettime(~self.process.pid << 3 | 2)

    def cpu_seconds_with_workers(self) -> float:
        """Also that of the processes that it has started, whether or not they still run."""
        seconds = self.cpu_seconds() + sum(self.process.cpu_times()[2:4])
        for worker in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                seconds += sum(worker.cpu_times()[:4])
        return float(seconds)

    def mebibytes(self) -> float:
        return float(self.process.memory_info().rss) / 2**20


@dataclass(frozen=True)
class Server:
    name: str
    node: Child
    redis: Child | None = None


@contextmanager
def running(name: str, fsync: str = "everysec", probe: Path | None = None) -> Iterator[Server]:
    """hotcold or a peer, with a Redis of its own if it uses one."""
    with ExitStack() as stack:
        store = None
        if name in BUILDS:
            store = stack.enter_context(running_redis(fsync))
            node = hotcold_node(store, name, probe)
        elif name == "python-socketio":
            path = {"PYTHONPATH": str(install.python_packages())}
            store = stack.enter_context(running_redis(fsync))
            node = _child(name, [sys.executable, "-m", "bench.peers.socket_io", store.url], path)
        elif name == "websockets":
            node = _child(name, [sys.executable, "-m", "bench.peers.floor"])
        else:
            script = PEERS / f"{name.removesuffix('.io')}.js"
            node = _child(name, [install.node(), str(script)], {"NODE_ENV": "production"})
        yield Server(name, stack.enter_context(node), store)


@contextmanager
def hotcold_node(
    store: Child, build: str = "hotcold", probe: Path | None = None
) -> Iterator[Child]:
    """With a `probe`, it runs under peers/probed.py, which writes to that file."""
    command = program(build)
    if probe:
        script = [word for word in command if word not in (sys.executable, "-P")]
        command = [sys.executable, "-P", str(PEERS / "probed.py"), str(probe), *script]
    flags = ["--port", "0", "--redis", store.url, "--commands-per-second", "0"]
    # The peers are measured on a Redis that syncs once a second, so hotcold must accept one too.
    allowed = {"HOTCOLD_ALLOW_DATA_LOSS": "1"}
    with _child(build, [*command, "serve", *flags], allowed, complaint=_AN_ERROR) as node:
        print(f"  {build} node: pid {node.process.pid}, {node.url}, {store.url}", flush=True)
        yield node


def program(build: str) -> list[str]:
    """The command that runs this build's `hotcold`."""
    if build == "release":
        # -P keeps the other peers' modules off the release's import path.
        return [sys.executable, "-P", str(PEERS / "release.py"), str(install.release())]
    return [str(Path(sys.executable).with_name("hotcold"))]


def plain_environment() -> dict[str, str]:
    """This process's environment, without settings that would change what hotcold does."""
    return {name: value for name, value in os.environ.items() if not name.startswith("HOTCOLD_")}


def installed_redis() -> Program:
    if program := redis_program():
        return program
    raise BenchError(f"The benchmark needs Redis: {how_to_get_one()}.")


@contextmanager
def running_redis(fsync: str = "everysec") -> Iterator[Child]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory(prefix="hotcold-bench-") as folder:
        command = [installed_redis().path, "--bind", "127.0.0.1", "--port", str(port)]
        command += ["--dir", folder, "--save", "", "--appendonly", "yes", "--appendfsync", fsync]
        # A rewrite of the file would be charged to whichever few seconds it fell in.
        command += ["--auto-aof-rewrite-percentage", "0"]
        with _child("Redis", command, ENVIRONMENT, "(Ready to accept)", _AN_ERROR) as child:
            yield Child(f"redis://127.0.0.1:{port}", child.process)


@contextmanager
def _child(
    name: str,
    command: Sequence[str],
    settings: Mapping[str, str] = {},
    ready: str = _ADDRESS,
    complaint: str = _ANYTHING,
) -> Iterator[Child]:
    """Runs until the block ends. What it logs once it is `ready` must hold no `complaint`."""
    with TemporaryDirectory(prefix="hotcold-bench-") as folder, ExitStack() as stack:
        log = Path(folder, "log")
        process = subprocess.Popen(
            command,
            stdout=stack.enter_context(log.open("ab")),
            stderr=subprocess.STDOUT,
            cwd=ROOT,
            env={**plain_environment(), **settings},
            # So that Ctrl-C stops the benchmark, which then stops its servers in order.
            start_new_session=True,
        )
        stack.callback(process.wait)
        stack.callback(process.kill)
        give_up = time.monotonic() + _START_SECONDS
        while not (announced := re.search(ready, log.read_text())):
            if process.poll() is not None or time.monotonic() > give_up:
                raise BenchError(f"{name} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.02)
        try:
            yield Child(announced[1], psutil.Process(process.pid))
        finally:
            said = log.read_text()[announced.end() :]
            if found := re.search(f".*(?:{complaint})", said, re.IGNORECASE):
                raise BenchError(f"{name} logged under load:\n{said[found.start() :][:2000]}")
