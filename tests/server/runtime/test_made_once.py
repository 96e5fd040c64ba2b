import asyncio

from hotcold_server.runtime.made_once import MadeOnce
from hotcold_server.runtime.tasks import Tasks
from tests.support.nodes import eventually


async def test_work_is_shared_and_goes_on_for_as_long_as_anybody_waits():
    cache, begun, go = MadeOnce(Tasks(), 100, len), [], asyncio.Event()

    async def make():
        begun.append(asyncio.current_task())
        await go.wait()
        return b"made"

    leaves, stays, alone = (asyncio.create_task(cache.get(key, make)) for key in "aab")
    await eventually(lambda: len(begun) == 2)
    leaves.cancel()
    alone.cancel()
    await eventually(begun[1].cancelled)
    go.set()
    assert await stays == await cache.get("a", make) == b"made" and len(begun) == 2
    assert await cache.get("b", make) == b"made" and len(begun) == 3


async def test_what_is_out_of_date_or_too_large_to_keep_is_made_again():
    cache, values = MadeOnce(Tasks(), 3, len), iter([b"old", b"new", b"large", b"again"])

    async def make():
        return next(values)

    async def is_current(value):
        return value != b"old"

    got = [await cache.get(key, make, is_current) for key in "aaabb"]
    assert got == [b"old", b"new", b"new", b"large", b"again"]
