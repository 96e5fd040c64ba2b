"""What TV shows, and which quick matches it may show."""

import asyncio

import pytest

from hotcold_server.matchmaking import tv
from hotcold_server.players.bans import Bans


@pytest.fixture(autouse=True)
def always_looks_afresh(monkeypatch):
    monkeypatch.setattr(tv, "FRESH_SECONDS", 0)


async def on_tv(viewer, *skip):
    reply = await viewer.do("get_tv", skip=skip)
    return reply.get("match"), reply.get("replay", False)


async def race(ana, ben, **settings):
    code = await ana.create(**{"seats": 2, "public": True, "round_seconds": 0, **settings})
    await ben.do("join", match=code)
    return code


async def test_tv_prefers_a_rush_and_passes_over_what_is_private_waiting_or_quiet(rig):
    ana, ben, viewer = [await rig.player() for _ in range(3)]
    await race(ana, ben, public=False, format="sprint", first_to=5)
    await ana.create(seats=2, public=True)
    assert await on_tv(viewer) == (None, False)

    rush = await race(ana, ben, format="sprint", first_to=5)
    duel, solo = await race(ana, ben), await ana.create(public=True)
    assert await on_tv(viewer) == (rush, False)
    assert await on_tv(viewer, rush) == (duel, False)
    assert await on_tv(viewer, duel, rush, solo) == (duel, False)

    rig.ahead_ms += tv.QUIET_MS
    await ana.guess(solo, 50)
    assert await on_tv(viewer) == (solo, False)


async def test_with_nothing_on_tv_replays_a_recent_public_match(rig):
    ana, ben, viewer = [await rig.player() for _ in range(3)]
    raced = await race(ana, ben, format="sprint")
    solo, private = await ana.create(public=True), await ana.create()
    for code in (raced, solo, private):
        await ana.guess(code, 37)
    assert await on_tv(viewer) == (raced, True)
    assert await on_tv(viewer, raced) == (solo, True)

    await Bans(rig.store.shards).add(ben.id)
    assert await on_tv(viewer, solo) == (solo, True)


async def settings_of(player, reply):
    await player.do("join", match=reply["match"])
    return (await player.wait_for(type="match_created", match=reply["match"]))["settings"]


@pytest.mark.parametrize("first, second", [(True, True), (True, False), (False, True)])
async def test_a_quick_match_is_listed_only_if_both_allow_it(redis_rig, first, second):
    ana, ben = await redis_rig.player(), await redis_rig.player()
    reply, _ = await asyncio.gather(ana.do("quick", listed=first), ben.do("quick", listed=second))
    assert (await settings_of(ana, reply))["public"] == (first and second)


async def test_those_who_want_a_rush_meet_only_each_other(rig):
    ana, ben, cy = [await rig.player() for _ in range(3)]
    waiting = await cy.send("quick")
    one, other = await asyncio.gather(ana.do("quick", rush=True), ben.do("quick", rush=True))
    assert one["match"] == other["match"]
    settings = await settings_of(ana, one)
    assert (settings["first_to"], settings["countdown_seconds"], settings["public"]) == (
        5,
        2,
        False,
    )

    await cy.do("cancel_quick")
    assert (await cy.wait_for(re=waiting))["code"] == "cancelled"
    settings = await settings_of(cy, await cy.do("quick", rush=True, listed=True, bot="easy"))
    assert (settings["first_to"], settings["public"]) == (5, True)


async def test_an_open_tv_leaves_bots_for_people_and_then_stays(rig, monkeypatch):
    monkeypatch.setattr(tv, "CANDIDATES", 1)
    ana, ben, viewer = [await rig.player() for _ in range(3)]
    robots = [await rig.player(bot=True) for _ in range(2)]

    async def after(code, *skip):
        await viewer.do("watch", match=code)
        return (await viewer.do("get_tv", showing=code, skip=skip))["match"]

    bots = await race(*robots, format="sprint", first_to=5)
    assert await after(bots) == bots
    people = await race(ana, ben)
    assert await after(bots) == await after(people) == people
    assert await after(bots, people) == bots
    rush = await race(ana, ben, format="sprint", first_to=5)
    await ana.do("end_match", match=people)
    assert await after(people) == people
    rig.ahead_ms += tv.RESULT_MS + 1
    assert await after(people) == rush
