"""Makes the records again from the streams alone, while nodes go on serving the old ones.

Once a new generation is announced, nodes count each match that ends into both. Every match that
ended before is found by the walk. One that both see is counted once.
"""

from hotcold_server.admin.walk import Walk
from hotcold_server.records.projection import seat_records
from hotcold_server.records.writing import Records, SeatRecord
from hotcold_server.store.deleted import LogDeleted

SEATS_PER_BATCH = 200


async def rebuild(records: Records, walk: Walk, now: int) -> int:
    """Says how many finished matches were counted."""
    generation = await records.begin_generation(now)
    counted = 0
    seats: list[SeatRecord] = []
    async for raw, match in walk.logs():
        if match is None:
            raise OSError(
                f"Match {raw.code} was played on a newer hotcold, so rebuild with that one. "
                "The records are as they were."
            )
        if isinstance(match, LogDeleted):
            counted += 1
            seats += match.seats
        elif match.state.ended:
            counted += 1
            seats += seat_records([match.state])
        if len(seats) >= SEATS_PER_BATCH:
            await records.count(seats, [generation])
            seats = []
    await records.count(seats, [generation])
    if not await records.promote(generation):
        raise OSError("Another rebuild began meanwhile, and will replace the records instead.")
    return counted
