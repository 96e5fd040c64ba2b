"""A failure in one match ends with that match."""

import json

from hotcold_server.matches import subscribers
from hotcold_server.redis import keys
from tests.support.nodes import eventually


async def test_an_exception_harms_no_other_match_and_its_own_recovers(rig, monkeypatch):
    ana, bob = await rig.player(), await rig.player()
    broken, sound = await ana.create(), await bob.create()
    works = subscribers.view

    def fails_for_one(*arguments):
        if any(getattr(one, "match", None) == broken for one in arguments):
            raise RuntimeError("a fault in the code")
        return works(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(subscribers, "view", fails_for_one)
        # Sent together, so that they share a batch.
        first = await ana.send("guess", match=broken, round=1, value=50)
        await bob.guess(sound, 50)
        assert (await ana.wait_for(re=first))["type"] == "error"
        await bob.guess(sound, 37)
        assert len([e for e in await rig.export(broken) if e["type"] == "clue"]) == 1

    await ana.guess(broken, 50, 37)
    await ana.wait_for(type="match_ended")
    assert [event["seq"] for event in bob.events()] == list(range(1, len(bob.events()) + 1))
    assert {event["seq"] for event in ana.events()} == {e["seq"] for e in await rig.export(broken)}


async def append_raw(rig, code, **event):
    last = (await rig.export(code))[-1]
    event |= {"match": code, "seq": last["seq"] + 1, "at": last["at"]}
    entry = f"{event['seq']}-{event['at']}"
    await rig.redis(code, "XADD", keys.stream(code), entry, "e", json.dumps(event))


async def test_a_match_with_a_newer_event_is_left_to_a_newer_node(redis_rig):
    rig = redis_rig
    ana = await rig.player()
    code = await ana.create(round_seconds=60)
    await append_raw(rig, code, type="power_up_used")
    deadlines = keys.index(keys.partition(code), "deadlines")
    due = await rig.redis(code, "ZSCORE", deadlines, code)

    await ana.send("guess", match=code, round=1, value=50)
    await ana.socket.wait_closed()
    assert ana.socket.close_code == 1012
    rig.ahead_ms += 120_000
    await eventually(lambda: code in rig.node.deadlines._left_to_others)
    assert await rig.redis(code, "ZSCORE", deadlines, code) == due


async def test_a_finished_match_with_a_newer_event_stays_in_the_outbox(redis_rig):
    rig = redis_rig
    code = await (await rig.player()).create()
    await append_raw(rig, code, type="power_up_used")
    await rig.redis(code, "ZADD", keys.index(keys.partition(code), "outbox"), 1, code)
    await rig.node.projections.outbox.sweep(rig.clock())
    assert await rig.store.indexes.due("outbox", 2**50) == [code]
