"""Rooms over real sockets: old links, the wall, who is connected, and a player's open matches."""

import asyncio
import random

import pytest
from structlog.testing import capture_logs

from hotcold_server.matches.feeds import crowd
from tests.server.matches.test_bots import in_this_process
from tests.support.nodes import eventually


async def follow(wire, code, **fields):
    await wire.do("watch", match=code)
    await wire.do("follow_room", match=code, **fields)
    return latest(wire, "room")


def latest(wire, type):
    return [message for message in wire.heard if message["type"] == type][-1]


async def until(wire, type, holds):
    while not holds(latest(wire, type)):
        await wire.read()
    return latest(wire, type)


def online(room):
    return {member["name"] for member in room["members"] if member.get("online")}


async def sprint(rig, **settings):
    """A finished race that Ana hosted and won against Ben."""
    ana, ben = await rig.player("Ana"), await rig.player("Ben")
    created = await ana.do("create", seats=2, format="sprint", countdown_seconds=0, **settings)
    invitation = {key: created[key] for key in created.keys() & {"invitation"}}
    await ben.do("join", match=created["match"], **invitation)
    await ana.guess(created["match"], 37)
    return ana, ben, created


async def play_again(code, winner, *others):
    for player in (winner, *others):
        following = (await player.do("rematch", match=code))["match"]
    await winner.guess(following, 37)
    return following


async def test_an_old_link_shows_its_own_result_and_leads_to_the_newest_match(rig):
    ana, ben, created = await sprint(rig)
    first = created["match"]
    codes = [await play_again(first, *((ana, ben) if n % 3 else (ben, ana))) for n in range(12)]
    assert len(set(codes)) == 12

    visitor = await rig.player()
    room = await follow(visitor, first)
    assert visitor.events("match_ended")[0]["winners"] == [ana.id]
    assert (room["current"], room["number"], room["phase"]) == (codes[-1], 13, "over")
    assert [member["wins"] for member in room["members"]] == [9, 4]
    assert "can_rematch" not in room["you"]
    assert (await visitor.ask("rematch", match=first))["code"] == "not_a_player"

    lobby = (await ben.do("rematch", match=codes[3]))["match"]
    room = await until(visitor, "room", lambda room: room["current"] == lobby)
    assert "held" in room["you"]["why_not"]
    assert (await visitor.ask("rematch", match=first))["code"] == "not_a_player"


async def test_the_newest_of_a_long_run_is_found_without_reading_them_all(rig):
    ana = await rig.player()
    first = code = await ana.create()
    for _ in range(64):
        await ana.guess(code, 37)
        code = (await ana.do("rematch", match=code))["match"]
    await ana.do("unwatch", match=first)
    rig.node.matches.close()
    assert (await ana.do("rematch", match=first))["match"] == code
    assert sum(bool(match.history.state) for match in rig.node.matches.held.values()) < 16


async def test_a_rematch_that_was_left_does_not_end_the_room(rig):
    ana, ben, created = await sprint(rig)
    closed = (await ana.do("rematch", match=created["match"]))["match"]
    await ana.do("leave", match=closed)
    code = (await ben.do("rematch", match=created["match"]))["match"]
    room = await follow(ben, code)
    assert (room["phase"], room["you"]["seat"], room["host"]) == ("lobby", "taken", ben.id)
    assert room["members"][0] | {"online": 0} == {
        "player": ana.id, "name": "Ana", "seat": "none", "wins": 1, "online": 0
    }  # fmt: skip


async def test_the_wall_moves_when_the_host_does(rig):
    host, ana, ben, wall = [await rig.player() for _ in range(4)]
    first = await host.create(seats=2, seat=False, format="sprint")
    for pupil in (ana, ben):
        await pupil.do("join", match=first)
    await ana.guess(first, 37)
    for player in (host, ana, ben):
        second = (await player.do("rematch", match=first))["match"]
    await ana.guess(second, 37)
    await play_again(first, ana, ben)
    fourth = (await ben.do("rematch", match=first))["match"]

    room = await follow(wall, first)
    assert (room["current"], room["wall"]) == (fourth, second)
    await host.do("rematch", match=second)
    room = await until(wall, "room", lambda room: room["wall"] == fourth)
    assert [member["seat"] for member in room["members"]] == ["held", "taken"]


async def test_an_invitation_works_for_the_whole_room(rig):
    ana, ben, created = await sprint(rig, invite_only=True)
    code = (await ana.do("rematch", match=created["match"]))["match"]
    await ana.do("set_room", match=code, seats=3)
    cy, di = await rig.player(), await rig.player()
    assert "invitation" in (await follow(di, created["match"]))["you"]["why_not"]
    room = await follow(cy, created["match"], invitation=created["invitation"])
    assert room["you"]["can_sit"]
    await cy.do("join", match=room["current"], invitation=created["invitation"])
    await ben.do("join", match=code)


async def test_following_needs_a_subscription_and_ends_with_it(rig):
    ana = await rig.player()
    code = await ana.create(seats=2)
    visitor = await rig.player()
    assert (await visitor.ask("follow_room", match=code))["code"] == "not_allowed"
    await follow(visitor, code)
    await visitor.do("follow_stage", match=code)
    await visitor.do("unwatch", match=code)
    await ana.do("unwatch", match=code)
    await eventually(lambda: not rig.node.matches.held[code].watched)


async def test_the_reply_gives_each_bands_reach(rig):
    ana = await rig.player()
    bands = (await ana.do("follow_room", match=await ana.create()))["bands"]
    assert bands[2] == {"temperature": "warm", "near": 13, "far": 24}
    assert bands[-1] == {"temperature": "freezing", "near": 40}
    assert (await ana.do("follow_room", match=await ana.create(mode="hilo")))["bands"] == []


@pytest.fixture
async def two_nodes(redis_rig, monkeypatch):
    monkeypatch.setattr(crowd, "REPEAT_SECONDS", 0.2)
    await redis_rig.start()
    return redis_rig


async def test_presence_crosses_nodes_and_stays_out_of_the_log(two_nodes):
    rig, far = two_nodes, two_nodes.nodes[1]
    host, ana, ben = await rig.player("Host"), await rig.player("Ana"), await rig.player("Ben", far)
    code = await host.create(seats=3, seat=False)
    await follow(host, code)
    for pupil in (ana, ben):
        await pupil.do("join", match=code)
    await until(host, "room", lambda room: online(room) == {"Ana", "Ben"})
    rooms = [message for message in host.heard if message["type"] == "room"]
    assert all(member["online"] for room in rooms for member in room["members"])
    assert "Ben" in online(await follow(ben, code))
    await until(ben, "room", lambda room: online(room) == {"Ana", "Ben"} and room["host_online"])

    visitor = await rig.player(node=far)
    room = await follow(visitor, code)
    assert "host_online" not in room
    assert all("online" not in member for member in room["members"])
    await until(host, "crowd", lambda told: told.get("watchers") == 1)

    await ben.socket.close()
    await visitor.socket.close()
    await until(host, "room", lambda room: online(room) == {"Ana"})
    await until(host, "crowd", lambda told: "watchers" not in told)
    assert len(await rig.export(code)) == 3


async def test_a_node_that_falls_silent_has_nobody(two_nodes, monkeypatch):
    rig, far = two_nodes, two_nodes.nodes[1]
    ana, ben = await rig.player("Ana"), await rig.player("Ben", far)
    code = await ana.create(seats=3)
    await follow(ana, code)
    await ben.do("join", match=code)
    await until(ana, "room", lambda room: online(room) == {"Ana", "Ben"})
    monkeypatch.setattr(crowd, "SILENCE_SECONDS", 0.5)
    far.events.subscriptions.remove(far.matches.held[code].aggregate.stream)
    await until(ana, "room", lambda room: online(room) == {"Ana"})
    far.events.subscriptions.add(far.matches.held[code].aggregate)


async def test_one_who_still_looks_at_the_last_result_is_connected_to_the_rematch(rig):
    ana, ben, created = await sprint(rig)
    await follow(ben, created["match"])
    await follow(ana, (await ana.do("rematch", match=created["match"]))["match"])
    await until(ana, "room", lambda room: online(room) == {"Ana", "Ben"})


async def test_reactions_cross_nodes_are_limited_and_can_be_turned_off(two_nodes):
    rig, far = two_nodes, two_nodes.nodes[1]
    ana, fan = await rig.player("Ana"), await rig.player(node=far)
    code = await ana.create(seats=2)
    for wire in (ana, fan):
        await follow(wire, code)
    for wire in (ana, fan):
        await until(wire, "crowd", lambda told: told.get("watchers") == 1)
    await until(ana, "room", lambda room: room["host_online"])
    await eventually(lambda: len(far.events.subscriptions.confirmed) == 1)

    await ana.do("react", match=code, reaction="wow")
    told = await until(fan, "crowd", lambda told: "reactions" in told)
    assert told["reactions"] == [{"reaction": "wow", "count": 1, "player": ana.id}]

    ids = [await fan.send("react", match=code, reaction="clap") for _ in range(30)]
    replies = [(await fan.wait_for(re=id)).get("code", "ok") for id in ids]
    assert set(replies) == {"ok", "rate_limited"}

    def claps():
        rows = [row for told in ana.heard for row in told.get("reactions", ())]
        return sum(row["count"] for row in rows if row.keys() == {"reaction", "count"})

    await until(ana, "crowd", lambda _: claps() == replies.count("ok"))
    assert (await ana.ask("react", match=code, reaction="hello"))["code"] == "bad_message"

    await ana.do("set_room", match=code, reactions=False)
    await until(fan, "room", lambda room: room.get("reactions") is False)
    assert (await ana.ask("react", match=code, reaction="wow"))["code"] == "not_allowed"
    assert [event["type"] for event in await rig.export(code)][2:] == ["room_changed"]


async def open_codes(wire):
    return [row["match"] for row in (await wire.do("get_open"))["open"]]


async def test_every_unfinished_match_is_listed_until_it_is_over_for_the_player(rig):
    ana, ben, created = await sprint(rig)
    assert await open_codes(ben) == []
    held = (await ana.do("rematch", match=created["match"]))["match"]
    rig.ahead_ms += 1000
    hosted = await ben.create(seats=30, seat=False)
    rig.ahead_ms += 1000
    joined = await ana.create(seats=3)
    await ben.do("join", match=joined)
    rig.ahead_ms += 1000
    daily = (await ben.do("daily"))["match"]

    rows = (await ben.do("get_open"))["open"]
    assert [(row["match"], row["seat"], row.get("host")) for row in rows] == [
        (daily, "taken", None),
        (joined, "taken", None),
        (hosted, "none", True),
        (held, "held", None),
    ]
    assert "untouched" not in rows[0]

    await ben.do("leave", match=joined)
    await ben.guess(daily, 37)
    await ben.do("end_match", match=hosted)
    await ana.do("remove", match=held, player=ben.id)
    assert await open_codes(ben) == []
    await ana.do("readmit", match=held, player=ben.id)
    assert await open_codes(ben) == [held]


@pytest.fixture
def logged():
    with capture_logs() as entries:
        yield entries


async def test_whatever_followers_do_in_any_order_they_end_up_told_the_truth_and_let_go(
    two_nodes, monkeypatch, caplog, logged
):
    rig, chance = two_nodes, random.Random(0)
    for node in rig.nodes:
        monkeypatch.setattr(node._report_workers, "run", in_this_process)
    ana, ben, created = await sprint(rig)
    codes = [created["match"]]
    fans = [await rig.player(node=rig.nodes[n % 2]) for n in range(6)]

    async def fidget(fan):
        code = chance.choice(codes)
        for command in chance.choices(
            ["watch", "follow_room", "follow_stage", "unwatch"], [3, 3, 2, 1], k=4
        ):
            await fan.send(command, match=code)
        await fan.do("ping")

    async def play():
        codes.append(await play_again(chance.choice(codes), ana, ben))

    for _ in range(12):
        await asyncio.gather(play(), *map(fidget, fans))
        gone = chance.randrange(len(fans))
        fans[gone].socket.transport.abort()
        fans[gone] = await rig.player(node=chance.choice(rig.nodes))
    for fan in fans:
        await follow(fan, codes[0])
    await play()
    for fan in fans:
        await fan.wait_for(type="room", code=codes[0], current=codes[-1], phase="over")

    for wire in (ana, ben, *fans):
        await wire.socket.close()
    held = [match for node in rig.nodes for match in node.matches.held.values()]
    await eventually(lambda: not any(match.watched for match in held))
    assert [entry for entry in logged if entry["log_level"] == "error"] == []
    # What a timer's callback raises is logged by asyncio.
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []
