"""The store's tests on several builds, and a data folder passed from each to each other.

python -m tests.builds /usr/bin/redis-server redis/bin/redis-server valkey/bin/valkey-server
"""

import asyncio
import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from hotcold_protocol.client import connect
from hotcold_protocol.wire.commands import GetStats
from tests.support.processes import HOTCOLD, ServerProcess

SUITE = [
    "tests/server/eventsourcing",
    "tests/server/redis",
    "tests/server/test_storage.py",
    "tests/server/admin",
    "tests/server/projections",
    "tests/faults/test_reshard.py",
]


def first_on_path(program, scratch):
    """An environment in which `program` is the redis-server."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    (folder / "redis-server").symlink_to(Path(program).absolute())
    return {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}


async def round_trip(writer, reader, scratch):
    """A game is begun under one build, goes on under another, and is ended under the first."""
    folder, token, code = Path(tempfile.mkdtemp(dir=scratch)), "the same player throughout", None
    for step, env in enumerate([writer, reader, writer]):
        env = {**env, "LANG": "xx_XX.UTF-8"}
        with ServerProcess(scratch, "--data-dir", folder, env=env) as node:
            async with connect(node.url, token=token) as client:
                game = await (
                    client.join(code) if code else client.create(mode="hilo", public=True)
                )
                code = game.code
                assert (await game.guess(-step)).guesses == step + 1
                await client.daily()
                other = await client.create()
                await other.guess(50)
                await other.leave()
                assert (await client.request(GetStats())).profile.matches == step + 1
            # Erasing a name has the base file written again, which is where builds differ.
            forget = [HOTCOLD, "admin", "forget", client.player, "--data-dir", folder]
            subprocess.run(forget, env=env, check=step == 0, capture_output=True)
            assert node.stop() == 0


def main(programs):
    with tempfile.TemporaryDirectory() as scratch:
        builds = {program: first_on_path(program, scratch) for program in programs}
        for (one, writer), (other, reader) in product(builds.items(), repeat=2):
            asyncio.run(round_trip(writer, reader, scratch))
            print(f"A folder went from {one} to {other} and back.", flush=True)
        failed = 0
        for program, env in builds.items():
            subprocess.run([program, "--version"], check=True)
            failed += subprocess.run(
                [sys.executable, "-m", "pytest", "-q", *SUITE], env=env
            ).returncode
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
