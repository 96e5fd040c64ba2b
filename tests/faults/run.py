"""One run: bots play, faults strike, the dust settles, and the evidence is gathered."""

import asyncio
import time
from contextlib import contextmanager
from random import Random

from tests.faults import faults
from tests.faults.checker import check
from tests.faults.evidence import add_the_servers_side, the_bots_side
from tests.faults.players import crowd_at
from tests.faults.rig import nodes_on, until
from tests.faults.tournaments import tournaments_at

SETTLE_SECONDS = 60
GUESSES_BETWEEN_FAULTS = 5


def nodes_for_faults(store, folder):
    """Three nodes with no safety flag. Matches go on to an archive soon after their end."""
    store.archive = store.archive or f"sqlite:///{folder}/archive.sqlite"
    return nodes_on(store, folder, 3, "--archive-after", 1)


async def play_through_faults(store, nodes, count, seed, tables, longest, report=lambda _: None):
    """Gives the evidence, and the names of the faults that were done."""
    schedule, done = faults.schedule(count, store.clustered, Random(seed)), []

    loop, began = asyncio.get_running_loop(), time.time() * 1000

    @contextmanager
    def at_rest(players):
        asyncio.run_coroutine_threadsafe(players.finish(SETTLE_SECONDS), loop).result()
        assert players.resting, f"they did not finish: {players.failures}"
        yield
        loop.call_soon_threadsafe(players.begin)

    async def strike(of_nodes):
        random = Random(f"{seed}:{of_nodes}")
        scene = faults.Scene(store, nodes, crowd, random, longest, cups, at_rest)
        for fault in schedule:
            if (fault in faults.OF_NODES) == of_nodes and not crowd.failures:
                await _play_goes_on(crowd)
                await asyncio.to_thread(fault, scene)
                done.append(fault.__name__)
                report(done)

    async with crowd_at(nodes, tables, seed) as crowd, tournaments_at(nodes, seed) as cups:
        # Neither is cancelled when the other fails: its thread might start a process too late.
        struck = await asyncio.gather(strike(True), strike(False), return_exceptions=True)
        for error in filter(None, struck):
            raise error
        await _play_goes_on(crowd)
        await asyncio.gather(crowd.finish(SETTLE_SECONDS), cups.finish(SETTLE_SECONDS))
        evidence = await settled_evidence(store, nodes, crowd.bots, crowd.forgotten)
        evidence.finished, evidence.between = crowd.finished, (began, time.time() * 1000)
        evidence.mishaps += [f"a bot died of {failure!r}" for failure in crowd.failures]
        evidence.tournaments = await asyncio.to_thread(cups.evidence, store)
        evidence.mishaps += [f"an entrant died of {failure!r}" for failure in cups.failures]
    return evidence, done


async def _play_goes_on(crowd):
    enough = crowd.acknowledged + GUESSES_BETWEEN_FAULTS
    await until(lambda: crowd.acknowledged >= enough or crowd.failures)


async def gather_evidence(store, nodes, bots, forgotten=()):
    evidence = the_bots_side(bots)
    evidence.forgotten = set(forgotten)
    return await asyncio.to_thread(add_the_servers_side, evidence, store, nodes)


async def settled_evidence(store, nodes, bots, forgotten=()):
    """Viewers and records may trail the logs for a moment, so they get time to catch up."""
    give_up = time.monotonic() + SETTLE_SECONDS
    while True:
        counted = not await asyncio.to_thread(store.indexed, "outbox")
        evidence = await gather_evidence(store, nodes, bots, forgotten)
        if time.monotonic() > give_up or (counted and not await asyncio.to_thread(check, evidence)):
            return evidence
        await asyncio.sleep(0.5)
