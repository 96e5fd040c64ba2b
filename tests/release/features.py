"""One player uses everything, through today's client library.

A new feature goes into `use_every_feature`. The released clients then have to follow its matches,
and to read the records that it leaves.
"""

import asyncio

from hotcold_protocol.client import connect
from hotcold_protocol.wire import commands

RELEASED_MODES = ("casual", "classic", "expert", "hilo", "warmcold", "both", "reverse")
ROUNDS_TO_BE_RANKED = 5


async def use_every_feature(ana, ben):
    """Ana uses each feature of today's server, with Ben where it takes two.

    Gives her matches, all ended. Each must come into her history, unless it was abandoned.
    """
    return [
        *await use_each_kind_of_match(ana, ben),
        *await use_a_room(ana, ben),
        *await use_a_rush(ana, ben),
    ]


async def use_a_room(ana, ben):
    """Each act of a host, in a locked room with a held seat."""
    first = await ana.create(seats=2, rounds=2, countdown_seconds=0)
    await ben.join(first.code)
    await ana.request(commands.SetRoom(first.code, seats=3, late_join=True, reactions=False))
    await ana.request(commands.Lock(first.code))
    await ana.request(commands.Remove(first.code, ben.player))
    await ana.request(commands.Readmit(first.code, ben.player))
    await first.guess(50)
    await ana.request(commands.EndMatch(first.code))
    await first.until(lambda state: state.ended)

    await ben.request(commands.Rematch(first.code))
    second = await ana.rematch(first)
    await ana.request(commands.FreeSeat(second.code))
    await second.start()
    await finish(await ben.join(second.code))
    await second.until(lambda state: state.ended)
    return [first, second]


async def use_a_rush(ana, ben):
    """With a view link, the stage and reactions."""
    rush = await ana.create(seats=2, format="sprint", first_to=2, countdown_seconds=0, public=True)
    await rush.follow_room()
    await rush.follow_stage()
    await rush.share_view()
    await ben.join(rush.code)
    await ben.request(commands.React(rush.code, "clap"))
    await ana.request(commands.WithdrawView(rush.code))
    return [await finish(rush)]


async def use_each_kind_of_match(ana, ben):
    left = await ana.create()
    await left.leave()
    await left.until(lambda state: state.ended)

    moved = await ana.create(seats=2)
    await ana.request(commands.EndMatch(moved.code, "TABC234"))
    await moved.until(lambda state: state.ended)

    # Without directions, only the assist narrows what is still possible.
    solos = [
        await finish(await ana.create(mode=mode, assist=mode == "warmcold" or None))
        for mode in RELEASED_MODES
    ]
    solos += [await finish(await ana.create()) for _ in range(ROUNDS_TO_BE_RANKED)]
    daily = await finish(await ana.daily())

    # A sprint ends at the first find, so nobody waits for the bot to think.
    race = await ana.create(seats=2, format="sprint", countdown_seconds=0)
    await ana.request(commands.AddBot(race.code))
    rematch = await finish(await ana.rematch(await finish(race)))

    hosted = await ana.create(seat=False, seats=2, manual_start=True, countdown_seconds=0)
    bens = await ben.join(hosted.code)
    await hosted.start()
    await finish(bens)
    await hosted.until(lambda state: state.ended)

    # Both of these have countdowns that cannot be turned off, so they are played side by side.
    ghost = await ana.race_ghost((await ben.request(commands.OfferGhost(bens.code))).match)
    quick, bens = await asyncio.gather(ana.quick(), ben.quick())
    await asyncio.gather(finish(ghost), finish(quick), finish(bens))

    return [left, moved, *solos, daily, race, rematch, hosted, ghost, quick]


async def finish(game):
    """Plays a match to its end, and gives it."""
    async for turn in game.turns():
        if turn.settings.mode == "reverse":
            await game.answer("correct")
        else:
            await game.guess(sum(turn.possible[0]) // 2)
    return game


async def counted(client, codes):
    """Waits until these matches are in the player's history, which trails their end."""
    async with asyncio.timeout(30):
        while not set(codes) <= await _history(client):
            await asyncio.sleep(0.02)


async def _history(client):
    codes, before = set(), None
    while True:
        profile = (await client.request(commands.GetStats(before))).profile
        codes |= {played.match for played in profile.history}
        if not (before := profile.more):
            return codes


def as_ana_and_ben(server, play, token):
    """Runs `play(ana, ben)` with Ana's token and a new Ben, and gives its result."""

    async def connected():
        async with (
            asyncio.timeout(60),
            connect(server, name="Ana", token=token) as first,
            connect(server, name="Ben") as second,
        ):
            return await play(first, second)

    return asyncio.run(connected())
