"""Each kind of call reaches a device on another node, and goes when it is answered or over."""

import asyncio

from hotcold_protocol.client import connect
from hotcold_protocol.rules.calls import KEPT_MS
from hotcold_protocol.rules.tournaments.systems.ladder import CHALLENGE_MS
from hotcold_server.players.directory import Directory, channel
from hotcold_server.yours import calls
from tests.server.yours.devices import device_of, ladder_of, shown, shows
from tests.support.nodes import eventually


async def test_a_challenge_its_answers_and_its_table(two_nodes):
    rig = two_nodes
    ana, ben = await rig.player("Ana"), await rig.player("Ben")
    anas, bens = await device_of(rig, ana), await device_of(rig, ben)
    code = await ladder_of(ana, ana, ben, name="Office")

    await ana.do("challenge", tournament=code, player=ben.id)
    call = await shows(bens, "challenge")
    assert (call["player"], call["until"] - call["at"]) == (ana.id, CHALLENGE_MS)
    assert "Ana" in call["text"] and "Office" in call["text"]
    await ben.do("dismiss_call", call=call["id"])
    await shows(await device_of(rig, ben), "challenge")
    await ben.do("cancel_challenge", tournament=code, player=ana.id)
    await shows(bens)
    declined = await shows(anas, "-challenge")
    await ana.do("dismiss_call", call=declined["id"])
    await shows(anas)

    await ana.do("challenge", tournament=code, player=ben.id)
    await shows(bens, "challenge")
    rig.ahead_ms += CHALLENGE_MS
    for device in (anas, bens, await device_of(rig, ben)):
        await shows(device, "-challenge")

    await ben.do("challenge", tournament=code, player=ana.id)
    await shows(anas, "challenge")
    await ana.do("challenge", tournament=code, player=ben.id)
    table = await shows(anas, "table")
    assert "Ben" in table["text"]
    await shows(bens, "table")
    await ana.do("join", match=table["match"])
    await shows(anas)
    rig.ahead_ms += table["until"] - rig.clock()
    assert (await shows(bens, "-table"))["tournament"] == code

    rig.ahead_ms += KEPT_MS + 1000
    await shows(await device_of(rig, ben))


async def test_a_full_lobby_its_start_its_rematch_and_a_call_on_its_host(two_nodes, monkeypatch):
    monkeypatch.setattr(calls, "LOOK_AGAIN_MS", 50)
    rig = two_nodes
    ana, ben = await rig.player("Ana"), await rig.player("Ben")
    anas, bens = await device_of(rig, ana), await device_of(rig, ben)
    code = await ana.create(seats=2, hold_start=True)
    await ben.do("join", match=code)
    await shows(anas, "ready")
    await ana.do("start", match=code)
    for player, device in ((ana, anas), (ben, bens)):
        assert (await shows(device, "started"))["match"] == code
        await player.guess(code, 50)
        await shows(device)
        await player.guess(code, 37)

    rematch = (await ben.do("rematch", match=code))["match"]
    assert (await shows(anas, "rematch"))["match"] == rematch
    for answered in (True, False):
        rig.ahead_ms += 61_000
        await ben.do("take_over", match=rematch)
        await shows(anas, "host")
        if answered:
            await ana.do("take_over", match=rematch)
            await shows(anas, "rematch")
    rig.ahead_ms += (await shows(anas, "host"))["until"] - rig.clock()
    await shows(anas, "rematch", "-host")
    await ben.do("start", match=rematch)
    await shows(anas, "-host", "-rematch")
    await shows(bens)


async def test_a_challenge_follows_its_makers_new_name(two_nodes, monkeypatch):
    monkeypatch.setattr(calls, "LOOK_AGAIN_MS", 50)
    ana, ben = await two_nodes.player("Ana"), await two_nodes.player("Ben")
    bens, code = await device_of(two_nodes, ben), await ladder_of(ana, ana, ben)
    await ana.do("challenge", tournament=code, player=ben.id)
    assert "Ana" in (await shows(bens, "challenge"))["text"]
    await ana.do("set_name", name="Zoe")
    while "Zoe" not in shown(bens)[0]["text"]:
        await bens.read()


async def test_a_player_with_nothing_waiting_causes_no_reads_and_leaves_nothing(rig, monkeypatch):
    for name in ("RETRY_MS", "LOOK_AGAIN_MS"):
        monkeypatch.setattr(calls, name, 1)
    ana, ben = await rig.player(), await rig.player()
    anas = await device_of(rig, ana)
    code = await ana.create(seats=2)
    await ben.do("join", match=code)
    await ana.do("dismiss_call", call=(await shows(anas, "started"))["id"])
    await shows(anas)

    async def pruned():
        return not (await Directory(rig.store.shards).waiting([ana.id]))[0].codes

    await eventually(pruned)
    feeds, key = rig.node.calls, channel(ana.id).key
    await eventually(lambda: key in rig.node.events.subscriptions.confirmed)
    await eventually(lambda: not (feeds._due or feeds._looking))
    assert feeds._followers[ana.id].timer is None
    await anas.socket.close()
    await eventually(lambda: not feeds._followers)
    assert key not in rig.node.events.subscriptions.confirmed


async def test_the_library_follows_calls_through_a_break(rig):
    ben = await rig.player("Ben")
    async with connect(rig.url) as ana, asyncio.timeout(30):
        waiting = await ana.follow_calls()
        changes = aiter(waiting)
        assert await anext(changes) == ()
        ladder = await ana.create_tournament("ladder", name="Office")
        await ana.enter(ladder.code)
        assert [row.title for row in await ana.open_tournaments()] == ["Office"]
        ana._connection._socket.transport.abort()
        await ben.do("enter", tournament=ladder.code)
        await ben.do("challenge", tournament=ladder.code, player=ana.player)
        (call,) = await anext(changes)
        assert (call.kind, call.player) == ("challenge", ben.id)
        await ben.do("cancel_challenge", tournament=ladder.code)
        assert await anext(changes) == ()
