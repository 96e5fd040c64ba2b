import asyncio

from hotcold_protocol.wire.replies import Refusal
from hotcold_server.runtime import soon
from hotcold_server.runtime.soon import Soon
from hotcold_server.runtime.tasks import Tasks
from tests.support.nodes import eventually


async def test_changes_are_gathered_and_one_during_the_work_gets_a_turn_after_it():
    steps, go = [], asyncio.Event()

    async def work():
        steps.append("begun")
        await go.wait()
        steps.append("done")

    gathered = Soon(work, Tasks())
    for seconds in (3600, 0, 0, 3600):
        gathered.within(seconds)
    await eventually(lambda: steps)
    for seconds in (3600, 0, 0, 3600):
        gathered.within(seconds)
    go.set()
    await eventually(lambda: len(steps) >= 4)
    assert steps == ["begun", "done"] * 2


async def test_refused_work_is_tried_again_and_closing_stops_it(monkeypatch):
    monkeypatch.setattr(soon, "RETRY_SECONDS", 0)
    tries = []

    async def work():
        tries.append(asyncio.current_task())
        if len(tries) < 3:
            raise Refusal("unavailable", "Not now.")
        await asyncio.Event().wait()

    gathered = Soon(work, Tasks())
    gathered.within(0)
    await eventually(lambda: len(tries) == 3)
    gathered.within(0)
    gathered.close()
    await eventually(tries[-1].cancelled)
    assert len(tries) == 3
