"""Rooms, stages and reactions, which come beside a match's log."""

import pytest

from hotcold_protocol.client import Refusal, connect
from hotcold_protocol.wire import commands as c
from hotcold_server.sockets.following import Following
from tests.protocol.client.test_client import cut_every_socket
from tests.support.nodes import eventually


def values(game, round=1):
    return [beat.value for beat in game.stages[round].beats] if round in game.stages else []


async def test_the_room_and_the_stage_outlast_a_round_and_a_broken_socket(rig):
    async with connect(rig.url) as ana, connect(rig.url) as bob, connect(rig.url) as fan:
        hosted = await ana.create(seats=2, format="sprint", first_to=2, countdown_seconds=0)
        joined, watched = await bob.join(hosted.code), await fan.watch(hosted.code)
        await watched.follow_room()
        await watched.follow_stage()
        await joined.guess(50)
        await hosted.guess(37)
        await eventually(lambda: values(watched) == [50, 37])
        cut_every_socket(rig)
        await hosted.guess(37, round=2)
        await eventually(lambda: values(watched, 2) == [37])
        rematch = await ana.rematch(hosted)
        await eventually(lambda: watched.room.wall == rematch.code)
        assert [row.match for row in await bob.open_matches()] == [rematch.code]


async def test_a_socket_may_break_just_as_the_room_or_the_stage_is_asked_for(rig, monkeypatch):
    handle, breaks = Following.handle, []

    async def breaking(following, caller, command):
        if type(command) in breaks:
            breaks.remove(type(command))
            cut_every_socket(rig)
        return await handle(following, caller, command)

    monkeypatch.setattr(Following, "handle", breaking)
    async with connect(rig.url) as ana:
        game = await ana.create(rounds=2, countdown_seconds=0)
        breaks += [c.FollowRoom, c.FollowStage]
        await game.follow_room()
        await game.follow_stage()
        await game.guess(37)
        await game.until(lambda _: values(game) == [37])
        # And again as they are asked for after a reconnection.
        breaks += [c.FollowRoom, c.FollowStage]
        cut_every_socket(rig)
        await eventually(lambda: not breaks)
        await game.guess(37, round=2)
        await game.until(lambda _: values(game, 2) == [37])
        await ana.unwatch(game)
        with pytest.raises(Refusal, match="needs a subscription"):
            await game.follow_stage()


async def test_a_live_stage_is_kept_whole_and_goes_with_its_own_view_link(rig):
    async with connect(rig.url) as ana, connect(rig.url) as bob, connect(rig.url) as fan:
        hosted = await ana.create(seats=2, countdown_seconds=0)
        joined = await bob.join(hosted.code)
        link, _ = await hosted.share_view(), await joined.share_view()
        watched = await fan.watch(link)
        await watched.follow_stage()
        for game, value, seen in ((hosted, 50, [50]), (joined, 9, [50, None])):
            await game.guess(value)
            await eventually(lambda seen=seen: values(watched) == seen)
        await bob.request(c.WithdrawView(hosted.code))
        await hosted.guess(25)
        await eventually(lambda: values(watched) == [50, None, 25])
        await ana.request(c.WithdrawView(hosted.code))
        await eventually(lambda: not watched.stages)
        cut_every_socket(rig)
        await hosted.guess(30)
        state = await watched.until(lambda state: len(state.round.hunts[ana.player].values) == 3)
        assert state.round.hunts[ana.player].values[-1] is None
        with pytest.raises(Refusal, match="link"):
            await fan.watch(link)


async def test_a_live_stage_goes_when_the_maker_of_its_view_link_leaves(rig):
    async with connect(rig.url) as ana, connect(rig.url) as bob, connect(rig.url) as fan:
        hosted = await ana.create(seats=2, countdown_seconds=0)
        joined = await bob.join(hosted.code)
        watched = await fan.watch(await joined.share_view())
        await watched.follow_stage()
        await joined.guess(50)
        await eventually(lambda: values(watched) == [50])
        await bob.request(c.Leave(hosted.code))
        await eventually(lambda: not watched.stages)


async def test_reactions_queue_up_until_they_are_taken(rig):
    async with connect(rig.url) as ana, connect(rig.url) as fan:
        game = await ana.create(seats=2)
        await game.follow_room()
        await fan.watch(game.code)
        for reaction in ("clap", "wow"):
            await fan.request(c.React(game.code, reaction))
        await eventually(lambda: len(game.reactions) == 2 and game.watchers == 1)
        assert {one.reaction for one in game.reactions} == {"clap", "wow"}
