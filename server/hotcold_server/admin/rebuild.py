"""Making the records again from the streams alone, while nodes go on serving the old ones.

Once a new generation is announced, nodes count each match that ends into both. Every match that
ended before is found by the walk. One that both see is counted once.
"""

from contextlib import suppress

from hotcold_server.admin.walk import Walk
from hotcold_server.records.entries import GENERATIONS, RecordKeys
from hotcold_server.records.projector import count, generations
from hotcold_server.store import keys
from hotcold_server.store.scan import Resharding, every_key
from hotcold_server.store.scripts import Script
from hotcold_server.store.shards import Shards

_PROMOTE = Script("promote")


async def rebuild(shards: Shards, walk: Walk, now: int) -> int:
    """Says how many finished matches were counted."""
    # A number that no earlier generation had, whatever became of the records' keys.
    generation = max(now, *(known + 1 for known in await generations(shards)))
    await shards.ask(keys.RECORDS, ("HSET", GENERATIONS, "building", generation))
    counted = 0
    async for logs in walk.batches():
        finished = [steps[-1][1] for steps in logs if steps[-1][1].ended]
        await count(shards, finished, [generation])
        counted += len(finished)
    if not await shards.ask(keys.RECORDS, _PROMOTE([GENERATIONS], generation)):
        raise OSError("Another rebuild began meanwhile, and will replace the records instead.")
    await _delete_before(shards, generation)
    return counted


async def _delete_before(shards: Shards, generation: int) -> None:
    # What is left now goes with the next rebuild.
    with suppress(Resharding):
        found = await every_key(shards, RecordKeys.ANY)
        old = [key for key in found if RecordKeys.generation_of(key) < generation]
        for start in range(0, len(old), 1000):
            await shards.ask(keys.RECORDS, ("UNLINK", *old[start : start + 1000]))
