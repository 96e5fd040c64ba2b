"""When TV moves on, with its waits cut short."""

import asyncio

from hotcold_protocol.client import connect
from hotcold_protocol.terminal import tv
from hotcold_protocol.terminal.session.session import PlayOptions, PlaySession
from tests.support.nodes import eventually


async def test_tv_leaves_a_quiet_match_and_then_one_that_has_ended(rig, monkeypatch):
    for wait in ("ASK_SECONDS", "RESULT_SECONDS", "QUIET_SECONDS"):
        monkeypatch.setattr(tv, wait, 0.05)
    async with connect(rig.url) as ana, connect(rig.url) as bob, connect(rig.url) as fan:

        async def public_match():
            game = await ana.create(seats=2, format="sprint", public=True, countdown_seconds=0)
            await bob.join(game.code)
            await game.guess(50)
            return game

        quiet = await public_match()
        options = PlayOptions(watching=True, tv=True)
        session = PlaySession(fan, await tv.first_match(fan), None, options)
        assert session.game.code == quiet.code
        channels = asyncio.create_task(tv.change_channels(session))
        try:
            other = await public_match()
            await eventually(lambda: session.game.code == other.code)
            monkeypatch.setattr(tv, "QUIET_SECONDS", 3600)
            await other.guess(37)
            await eventually(lambda: session.game.code == quiet.code)
        finally:
            channels.cancel()
            await asyncio.wait([channels])


async def test_tv_leaves_a_race_of_bots_for_one_between_people(rig, monkeypatch):
    monkeypatch.setattr(tv, "ASK_SECONDS", 0.05)
    monkeypatch.setattr(tv, "QUIET_SECONDS", 3600)

    async def race(bot):
        one, other = [await rig.player(bot=bot) for _ in range(2)]
        await other.do("join", match=(code := await one.create(seats=2, public=True)))
        return code

    await race(bot=True)
    async with connect(rig.url) as fan:
        options = PlayOptions(watching=True, tv=True)
        session = PlaySession(fan, await tv.first_match(fan), None, options)
        channels = asyncio.create_task(tv.change_channels(session))
        people = await race(bot=False)
        await eventually(lambda: session.game.code == people)
        channels.cancel()
        await asyncio.wait([channels])
