"""Who is sent the stage, over real sockets."""

import pytest

from hotcold_server.matches.feeds import stage
from tests.support.nodes import Rig


@pytest.fixture
async def rig(monkeypatch):
    """Its stages are made in this process, and `jobs` has the script of each."""
    async with Rig() as rig:
        node = await rig.start()
        rig.jobs = []

        async def run(job, *arguments):
            rig.jobs += arguments[:1] if job is stage.make_stage else ()
            return job(*arguments)

        monkeypatch.setattr(node._report_workers, "run", run)
        yield rig


async def follow(wire, code, **fields):
    await wire.do("watch", match=code, **fields)
    await wire.do("follow_stage", match=code)
    return wire


def stages(wire):
    return [message for message in wire.heard if message["type"] == "stage"]


async def live_beats(wire, count):
    """The open round's beats, put together as a client does, once there are so many."""
    while True:
        beats = []
        for message in filter(lambda message: message.get("live"), stages(wire)):
            assert message.get("first", 0) in (0, len(beats))
            beats = beats[: message.get("first", 0)] + message["beats"]
        if len(beats) >= count:
            return beats
        await wire.read()


async def duel(rig, **settings):
    ana, ben = await rig.player("Ana"), await rig.player("Ben")
    code = await ana.create(seats=2, rounds=2, **settings)
    await ben.do("join", match=code)
    return ana, ben, code


async def test_spectators_get_each_round_when_it_ends_made_once_for_all(rig):
    ana, ben, code = await duel(rig)
    fans = [await follow(await rig.player(), code) for _ in range(5)]
    plain = await rig.player()
    await plain.do("watch", match=code)
    await ana.guess(code, 50, 37)
    await ben.guess(code, 70, 30, 37)

    told = [await fan.wait_for(type="stage") for fan in fans]
    late = await follow(await rig.player(), code)
    asked = (await late.do("get_stage", match=code, round=1))["stage"]
    assert [*told, await late.wait_for(type="stage")] == [asked] * 6
    assert len(rig.jobs) == 1
    assert [beat["value"] for beat in asked["beats"]] == [50, 37, 70, 30, 37]
    assert (asked["beats"][0]["fits"], asked["secret"]) == ([[26, 37]], 37)
    assert not {"match", "seq", "at"} <= asked.keys()
    await plain.do("ping")
    assert stages(plain) == []
    assert (await late.ask("get_stage", match=code, round=2))["code"] == "not_ended"


async def test_a_finder_sees_the_rivals_live_and_nobody_else_does(rig):
    ana, ben, code = await duel(rig)
    fan = await follow(await rig.player(), code)
    for player in (ana, ben):
        await player.do("follow_stage", match=code)
    await ben.guess(code, 70)
    await ana.guess(code, 37)
    await live_beats(ana, 2)
    await ben.guess(code, 30)
    assert [beat["value"] for beat in await live_beats(ana, 3)] == [70, 37, 30]
    assert stages(ana)[-1]["first"] == 2

    await ben.guess(code, 37)
    await ben.guess(code, 60, round=2)
    await ben.do("resign", match=code, round=2)
    await ana.do("resign", match=code, round=2)
    for wire in (ana, ben, fan):
        await wire.wait_for(type="stage", round=2)
    assert [one.get("live") for one in stages(ben) + stages(fan)] == [None] * 4
    assert [one["round"] for one in stages(ana) if one.get("live")] == [1, 1]


async def test_a_players_link_shows_their_clues_until_it_is_withdrawn(rig):
    ana, ben, code = await duel(rig)
    link = (await ana.do("share_view", match=code))["view"]
    assert (await ana.do("share_view", match=code))["view"] == link
    assert (await ben.wait_for(type="view_shared")).keys() == {
        "type",
        "match",
        "seq",
        "at",
        "player",
    }
    assert link.encode() not in b"".join(entry[1][1] for entry in await stream(rig, code))

    await ana.guess(code, 50)
    overlay = await follow(await rig.player(), code, view=link.lower())
    await follow(ben, code, view=link)
    await ben.guess(code, 70)
    await ana.guess(code, 30, 37)
    beats = await live_beats(overlay, 4)
    assert [beat.get("value") for beat in beats] == [50, None, 30, None]
    assert [clue.get("value") for clue in overlay.events("clue")] == [50, None, 30, None]
    assert {clue.get("value") for clue in ben.events("clue")} == {None, 70}
    assert stages(ben) == []

    await ben.guess(code, 37)
    await ana.do("withdraw_view", match=code)
    await ana.guess(code, 60, round=2)
    assert "value" not in await overlay.wait_for(type="clue", round=2)
    assert (await overlay.ask("watch", match=code, view=link))["code"] == "not_invited"
    assert (await ana.do("share_view", match=code))["view"] != link


async def stream(rig, code):
    return await rig.redis(
        code, "XRANGE", rig.node.matches.held[code].aggregate.stream.key, "-", "+"
    )


async def test_a_seatless_hosts_link_shows_everyone_through_rematches_and_gives_no_power(rig):
    host, ana, ben = [await rig.player() for _ in range(3)]
    created = await host.do(
        "create", seats=2, seat=False, format="sprint", invite_only=True, countdown_seconds=0
    )
    link = (await host.do("share_view", match=created["match"]))["view"]
    for pupil in (ana, ben):
        await pupil.do("join", match=created["match"], invitation=created["invitation"])
    await ana.guess(created["match"], 37)
    for player in (ana, ben):
        code = (await player.do("rematch", match=created["match"]))["match"]

    caster = await follow(await rig.player(), code, view=link)
    await ana.guess(code, 50)
    await ben.guess(code, 70)
    assert [beat["value"] for beat in await live_beats(caster, 2)] == [50, 70]
    assert created["invitation"] not in str(caster.heard)
    assert (await caster.ask("end_match", match=code))["code"] == "not_host"
    assert (await caster.ask("share_view", match=code))["code"] == "not_a_player"


async def test_a_sealed_round_is_never_played_and_has_no_link(rig):
    ana, fan = await rig.player(), await rig.player()
    code = (await ana.do("daily"))["match"]
    for wire in (ana, fan):
        await follow(wire, code)
    assert (await ana.ask("share_view", match=code))["code"] == "not_allowed"
    await ana.guess(code, 50, 37)
    for wire in (ana, fan):
        assert (await wire.ask("get_stage", match=code))["code"] == "sealed"
    assert (await fan.ask("get_summary", match=code))["code"] == "sealed"
    assert (await ana.do("get_summary", match=code))["summary"]["players"][0]["guesses"] == 2
    assert rig.jobs == []

    rig.ahead_ms += 24 * 3600 * 1000
    assert (await fan.do("get_stage", match=code))["stage"]["secret"] == 37


async def test_a_stage_comes_from_a_worker_and_from_any_node(redis_rig):
    rig = redis_rig
    ana, fan = await rig.player(), await rig.player(node=await rig.start())
    code = await ana.create()
    await follow(fan, code)
    await ana.guess(code, 50)
    assert (await live_beats(fan, 1))[0]["left"] == 12
    await ana.guess(code, 37)
    assert (await fan.wait_for(type="stage", secret=37))[
        "result"
    ] == f"{{{ana.id}}} found it in 2 guesses."


async def test_after_a_rollback_the_stage_and_the_room_are_those_of_the_log(redis_rig):
    rig = redis_rig
    ana, fan = await rig.player(), await rig.player()
    code = await ana.create()
    await follow(fan, code)
    await fan.do("follow_room", match=code)
    key = rig.node.matches.held[code].aggregate.stream.key
    saved = await rig.redis(code, "DUMP", key)
    await ana.guess(code, 50, 37)
    await fan.wait_for(type="stage", secret=37)
    await fan.wait_for(type="room", phase="over")

    await rig.redis(code, "RESTORE", key, 0, saved, "REPLACE")
    fan.heard.clear()
    await ana.guess(code, 10)
    assert [beat["value"] for beat in await live_beats(fan, 1)] == [10]
    await fan.wait_for(type="room", phase="playing")
    await ana.guess(code, 37)
    assert (await fan.wait_for(type="stage", secret=37))["beats"][0]["value"] == 10
