"""The stored results: for each work, the figures of every repeat of its latest run."""

import json
import os
import platform
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil  # type: ignore[import-untyped]

from bench import install
from bench.rig import Run
from bench.servers import ON_NODE, installed_redis


class Result(msgspec.Struct):
    date: str
    setting: str
    """The machine and the programs."""
    seconds: float
    runs: list[Run]

    def values(self, subject: str, measure: str) -> list[float]:
        return [run[subject][measure] for run in self.runs if measure in run.get(subject, {})]


class Results(msgspec.Struct):
    version: int
    works: dict[str, Result]


def read(path: Path) -> Results:
    return msgspec.json.decode(path.read_bytes(), type=Results) if path.exists() else Results(1, {})


def write(path: Path, results: Results) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(results)) + b"\n")


def result(runs: list[Run], seconds: float) -> Result:
    rounded = [
        {who: {name: round(value, 3) for name, value in had.items()} for who, had in run.items()}
        for run in runs
    ]
    return Result(time.strftime("%Y-%m-%d", time.gmtime()), _setting(runs[0]), seconds, rounded)


def _setting(run: Run) -> str:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        about = Path("/proc/cpuinfo").read_text()
        processor = about.split("model name")[1].splitlines()[0].strip("\t: ")
    redis = installed_redis()
    parts = [
        f"{os.cpu_count()} cores of {processor}",
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB",
        platform.system(),
        f"Python {platform.python_version()}",
        f"{Path(redis.path).name.removesuffix('-server').title()} {redis.version}",
    ]
    npm = json.loads((install.PEERS / "package.json").read_text())["dependencies"]
    if any(subject.startswith("release") for subject in run):
        parts.append(f"release {install.RELEASED_COMMIT}")
    if run.keys() & ON_NODE:
        node = subprocess.check_output([install.node(), "--version"], text=True)
        parts.append(f"Node {node[1:].strip()}")
    if "colyseus" in run:
        parts.append(f"Colyseus {npm['@colyseus/core']}")
    if "boardgame.io" in run:
        parts.append(f"boardgame.io {npm['boardgame.io']}")
    if "python-socketio" in run:
        parts += (install.PEERS / "requirements.txt").read_text().replace("==", " ").splitlines()
    return ", ".join(parts)
