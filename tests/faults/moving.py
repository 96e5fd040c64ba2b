"""Bots play while every match moves to PostgreSQL as it ends, and things are killed.

The long run: python -m tests.faults.moving --faults 100 --seed 1
"""

import argparse
import asyncio
import shutil
import signal
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from random import Random

from tests.faults import faults
from tests.faults.__main__ import show, show_play
from tests.faults.checker import check
from tests.faults.players import crowd_at
from tests.faults.rig import killed, nodes_on, until
from tests.faults.run import SETTLE_SECONDS, settled_evidence
from tests.faults.stores import Single
from tests.support.databases import Postgres


class WithArchive(Single):
    """One Redis, and the database at the URL `archive`."""

    def __init__(self, folder, archive, postgres=None):
        super().__init__(folder)
        self.archive, self.postgres = archive, postgres


@contextmanager
def on_postgres(folder):
    with (
        Postgres() as postgres,
        WithArchive(folder, postgres.url, postgres) as store,
    ):
        yield store


def kill_database(scene):
    with killed(scene.store.postgres):
        scene.linger()


def freeze_database(scene):
    with scene.store.postgres.frozen():
        scene.linger()


def kill_node_and_database(scene):
    with killed(scene.node(), scene.store.postgres):
        scene.linger()


KINDS = [
    kill_database,
    freeze_database,
    kill_node_and_database,
    faults.kill_node,
    faults.freeze_node,
    faults.kill_redis,
]


async def play_while_matches_move(store, nodes, count, seed, tables, longest):
    """Gives the evidence once Redis has let go of every match, and the faults that were done."""
    random, done = Random(seed), []
    async with crowd_at(nodes, tables, seed) as crowd:
        scene = faults.Scene(store, nodes, crowd, random, longest)
        while len(done) < count and not crowd.failures:
            for fault in random.sample(KINDS, len(KINDS))[: count - len(done)]:
                enough = crowd.acknowledged + 15
                await until(lambda n=enough: crowd.acknowledged >= n or crowd.failures)
                await asyncio.to_thread(fault, scene)
                done.append(fault.__name__)
        await crowd.finish(SETTLE_SECONDS)
        await until(lambda: not store.indexed("ended"))
        evidence = await settled_evidence(store, nodes, crowd.bots)
        evidence.mishaps += [f"a bot died of {failure!r}" for failure in crowd.failures]
    return evidence, done


def main():
    parser = argparse.ArgumentParser("python -m tests.faults.moving", description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="hotcold-faults-"))
    print(f"Logs are in {folder}, and stay there if the run fails.", file=sys.stderr)
    with on_postgres(folder) as store, nodes_on(store, folder, 3, "--archive-after", 0) as nodes:
        run = play_while_matches_move(store, nodes, options.faults, options.seed, 6, 2)
        evidence, done = asyncio.run(run)
        show_play(evidence, done)
        show("matches left in Redis", len(store.in_redis()))
    show("problems", len(problems := check(evidence)))
    for problem in problems:
        print(*problem, sep=": ")
    if not problems:
        shutil.rmtree(folder)
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
