"""A program on the released library plays in a tournament of today's rules."""

import asyncio

from hotcold_protocol.client import connect
from tests.release.installs import output_of

PROGRAM = """
import asyncio, sys
from hotcold_protocol.client import connect

async def main(server, token, code):
    async with asyncio.timeout(60), connect(server, token=token) as client:
        cup = await client.enter(code)
        async for game in cup.tables():
            async for turn in game.turns():
                await game.guess(sum(turn.possible[0]) // 2)
        await cup.until(lambda _: cup.board.ended)
        print(cup.place.champion == cup.board.standings[0].player == client.player)

asyncio.run(main(*sys.argv[1:]))
"""


async def test_the_released_library_wins_a_final(released, rig):
    async with connect(rig.url, name="Ana") as ana, connect(rig.url, name="Bo") as bo:
        game = {"format": "sprint", "first_to": 2, "countdown_seconds": 0}
        cup = await ana.create_tournament("knockout", entrants=2, game=game)
        await cup.enter()
        await anext((await bo.enter(cup.code)).tables())
        words = released.python, "-c", PROGRAM, rig.url, ana.token, cup.code
        assert (await asyncio.to_thread(output_of, *words)).strip() == "True"
        await cup.until(lambda _: cup.place.ended)
        assert cup.place.champion == ana.player
