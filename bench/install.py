"""Installs the peers when they are first needed, or when their lists of packages have changed."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

PEERS = Path(__file__).with_name("peers")
CACHE = Path(__file__).with_name(".cache")
RELEASED_COMMIT = "70baee1"
CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""The first has the same engine and no windows to draw, so it costs much less."""
_OLDEST_NODE = 22


class BenchError(Exception):
    """A work could not be measured, or what was measured cannot be trusted."""


@cache
def node() -> str:
    """The Node program, with the npm peers installed for it."""
    program = shutil.which(os.environ.get("BENCH_NODE", "node"))
    version = subprocess.check_output([program, "--version"], text=True) if program else "v0"
    if program is None or int(version[1:].split(".")[0]) < _OLDEST_NODE:
        raise BenchError(f"Put Node {_OLDEST_NODE} or later on PATH, or name it in BENCH_NODE.")
    path = f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"
    command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel", "error"]
    _install(PEERS / "package-lock.json", PEERS / "node_modules", command, path)
    return program


@cache
def python_packages() -> Path:
    """A folder for PYTHONPATH, so that the project's own environment stays as it is."""
    wanted, folder = PEERS / "requirements.txt", PEERS / ".venv"
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade"]
    command += ["--target", str(folder), "--requirement", str(wanted)]
    _install(wanted, folder, command, os.environ["PATH"])
    return folder


@cache
def release() -> Path:
    """A folder with the released commit's files, from this repository's history."""
    folder = CACHE / f"release-{RELEASED_COMMIT}"
    if folder.exists():
        return folder
    print(f"Installing the release, {RELEASED_COMMIT}", flush=True)
    command = ["git", "archive", RELEASED_COMMIT]
    archive = subprocess.run(command, cwd=CACHE.parent.parent, capture_output=True)
    if archive.returncode:
        raise BenchError(
            f"The peer `release` needs a clone whose history has commit {RELEASED_COMMIT}. "
            f"git said: {archive.stderr.decode(errors='replace').strip()}"
        )
    CACHE.mkdir(exist_ok=True)
    # Renamed once it is whole, so that an interrupted run leaves no half of a release.
    with TemporaryDirectory(dir=CACHE) as partial:
        if subprocess.run(["tar", "-xf", "-"], cwd=partial, input=archive.stdout).returncode:
            raise BenchError(f"Commit {RELEASED_COMMIT} could not be unpacked in {CACHE}.")
        Path(partial).rename(folder)
    return folder


def _install(wanted: Path, folder: Path, command: list[str], path: str) -> None:
    installed = folder / f".installed-{wanted.name}"
    if installed.exists() and installed.read_bytes() == wanted.read_bytes():
        return
    print(f"Installing {wanted.name}", flush=True)
    if subprocess.run(command, cwd=PEERS, env=os.environ | {"PATH": path}).returncode:
        raise BenchError(f"The packages of {wanted} could not be installed.")
    shutil.copyfile(wanted, installed)
