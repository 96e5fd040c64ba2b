import asyncio
import gc
import sys
import weakref

import pytest

from hotcold_server.runtime import garbage
from tests.support.nodes import eventually


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.fixture
async def sockets(monkeypatch):
    """The collector at work, in a process whose blocks the test counts."""
    monkeypatch.setattr(garbage, "YOUNG_SECONDS", 0)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    monkeypatch.setattr(sys, "getallocatedblocks", lambda: 1000)
    sockets = []
    collecting = asyncio.create_task(garbage.collect_garbage(sockets.__len__))
    await asyncio.sleep(0)
    yield sockets
    collecting.cancel()
    await asyncio.wait([collecting])
    assert gc.isenabled()


async def turns(count):
    for _ in range(count):
        await asyncio.sleep(0)


async def test_an_old_cycle_waits_for_growth_that_the_sockets_do_not_explain(sockets, monkeypatch):
    young, old = weakref.ref(Cycle()), Cycle()
    await eventually(lambda: young() is None)
    old = weakref.ref(old)
    sockets.append("one")
    monkeypatch.setattr(sys, "getallocatedblocks", lambda: 2000 + garbage.BLOCKS_PER_SOCKET)
    await turns(50)
    assert old() is not None
    sockets.clear()
    await eventually(lambda: old() is None)
