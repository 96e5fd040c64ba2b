"""Finding a Redis on this machine that hotcold can run."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

OLDEST = 7

# Redis 7.2 and later stop at once if the environment names a locale that is not installed.
ENVIRONMENT = {"LC_ALL": "C"}


class Program(NamedTuple):
    path: str
    version: str

    @property
    def will_do(self) -> bool:
        return int(self.version.partition(".")[0]) >= OLDEST


def redis_program() -> Program | None:
    """The first on PATH that is new enough. A folder is likeliest to have been Redis's."""
    return next((program for program in _installed() if program.will_do), None)


def how_to_get_one() -> str:
    old = "".join(f" ({one.path} is {one.version}, too old)" for one in list(_installed())[:1])
    return (
        f"install redis-server (or valkey-server) {OLDEST} or later{old}, from your system's "
        "packages or from conda-forge"
    )


def _installed() -> Iterator[Program]:
    for name in ("redis-server", "valkey-server"):
        for folder in filter(None, os.get_exec_path()):
            if path := shutil.which(name, path=folder):
                with suppress(OSError, subprocess.TimeoutExpired):
                    said = subprocess.run(
                        [path, "--version"],
                        stdin=subprocess.DEVNULL,
                        capture_output=True,
                        env={**os.environ, **ENVIRONMENT},
                        timeout=10,
                    )
                    if version := re.search(rb"v=(\d+[\d.]*)", said.stdout):
                        yield Program(os.path.abspath(path), version[1].decode())  # noqa: PTH100
