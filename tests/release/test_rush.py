"""The released clients play a Rush of today's rules, and its rematch, to the end."""

import asyncio
import json

from tests.release.installs import output_of
from tests.support.terminal import Piped

RELEASED_PLAYER = """
import asyncio, json, sys
from hotcold_protocol.client import connect

async def main(server, code):
    async with asyncio.timeout(60), connect(server, name="Old") as client:
        game, ends = await client.join(code), []
        for _ in range(2):
            async for turn in game.turns():
                await game.guess(sum(turn.possible[0]) // 2)
            ends.append([len(game.state.rounds), game.state.ended.winners == (client.player,)])
            game = await client.rematch(game)
        print(json.dumps(ends))

asyncio.run(main(*sys.argv[1:]))
"""


async def test_the_released_library_plays_a_rush_and_its_rematch(rig, released):
    ana = await rig.player()
    code = await ana.create(seats=2, format="sprint", first_to=5)
    command = (released.python, "-c", RELEASED_PLAYER, rig.url, code)
    playing = asyncio.create_task(asyncio.to_thread(output_of, *command, cwd="/"))
    await ana.wait_for(type="rematch_offered")
    await ana.do("rematch", match=code)
    assert json.loads(await playing) == [[5, True], [5, True]]
    history = (await ana.do("get_stats"))["profile"]["history"]
    assert [(played["rounds"], played["rank"]) for played in history] == [(5, 2), (5, 2)]


async def test_the_released_terminal_plays_a_rush(rig, released):
    code = await (await rig.player()).create(seats=2, format="sprint", first_to=2)

    def play():
        with Piped("play", code, "--server", rig.url, program=released.program) as player:
            for round in (1, 2):
                player.hear(rf"Round {round}\b.* is open")
                player.send("37")
            player.hear("You win the match")
            return player.finish()

    assert await asyncio.to_thread(play) == 0
