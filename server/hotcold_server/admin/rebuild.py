"""Makes the records again from the logs alone, while nodes go on serving the old ones. It also
writes whatever the players' directory lacks.

Once a new generation is announced, nodes count each match that ends into both. Every match that
ended before is found by the walk. One that both see is counted once.
"""

import asyncio
from contextlib import suppress

from hotcold_server.admin.logs import directory_entries
from hotcold_server.admin.walk import Walk
from hotcold_server.clock import Clock
from hotcold_server.errors import Unavailable
from hotcold_server.players.directory import Directory
from hotcold_server.records.generations import BEAT_SECONDS, Generations
from hotcold_server.records.projection import seat_records
from hotcold_server.records.writing import Records
from hotcold_server.redis.shards import Shards
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.seat_records import SeatRecord

SEATS_PER_BATCH = 200


async def rebuild(shards: Shards, walk: Walk, clock: Clock) -> int:
    """Says how many finished matches were counted."""
    generations = Generations(shards, clock)
    generation = await generations.begin()

    async def show_life() -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            with suppress(Unavailable):
                await generations.beat(generation)

    beating = asyncio.create_task(show_life())
    try:
        counted = await _count(Records(shards), Directory(shards), walk, generation, clock())
    except (OSError, asyncio.CancelledError):
        with suppress(Unavailable):
            await generations.abandon(generation)
        raise
    finally:
        beating.cancel()
    if not await generations.promote(generation):
        raise OSError(
            "Another rebuild began meanwhile, or this one stood still for too long. "
            "`hotcold admin status` says whether one is under way."
        )
    return counted


async def _count(
    records: Records, directory: Directory, walk: Walk, generation: int, now: int
) -> int:
    counted = 0
    seats: list[SeatRecord] = []
    async for raw, match in walk.logs(await walk.matches()):
        if match is None:
            raise OSError(
                f"Match {raw.code} was played on a newer hotcold, so rebuild with that one. "
                "The records are as they were."
            )
        await directory.write(directory_entries(match, now))
        if isinstance(match, LogDeleted):
            counted += match.summary is not None
            seats += match.seats
        elif match.state.ended:
            counted += 1
            seats += seat_records([match.state])
        if len(seats) >= SEATS_PER_BATCH:
            await records.count(seats, [generation])
            seats = []
    await records.count(seats, [generation])
    if tournaments := await walk.tournaments():
        async for _, log in walk.logs(tournaments):
            await directory.write(directory_entries(log, now) if log else [])
    return counted
