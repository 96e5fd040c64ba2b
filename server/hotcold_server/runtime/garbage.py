"""When a node collects garbage.

A node frees nearly everything by reference counting, since its objects have no cycles. Python's own
schedule would still walk all of them again and again, and with 10,000 sockets each walk stops every
game for a fifth of a second. So a node collects young objects often, while they are few, and all
objects only when its memory has grown by more than its sockets explain.
"""

import asyncio
import gc
import sys
import time
from collections.abc import Callable

YOUNG_SECONDS = 0.1
BLOCKS_PER_SOCKET = 400
"""About twice the memory blocks that a socket needs, with its share of a match."""
LONGEST_SECONDS = 3600
"""A cycle that holds a large buffer hardly shows in the count of blocks, so it is found by this."""


async def collect_garbage(count_sockets: Callable[[], int]) -> None:
    """Takes over from Python's schedule until it is cancelled."""
    # What start-up made lives for good, and need not be walked by any collection.
    gc.freeze()
    gc.disable()
    try:
        while True:
            blocks, began = sys.getallocatedblocks(), time.monotonic()
            while time.monotonic() < began + LONGEST_SECONDS:
                for _ in range(20):
                    await asyncio.sleep(YOUNG_SECONDS)
                    gc.collect(1)
                if sys.getallocatedblocks() > 2 * blocks + BLOCKS_PER_SOCKET * count_sockets():
                    break
            gc.collect()
    finally:
        gc.enable()
