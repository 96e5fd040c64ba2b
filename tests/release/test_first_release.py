"""The first release's own code plays, folds and verifies the matches of today's server."""

from hotcold_protocol.wire.modes import FORMAT_1_RULES
from tests.support.copies import first_release

PROGRAM = """
import asyncio, sys
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.client import connect
from hotcold_protocol.wire.vocabulary import Settings

assert "mode_rules" not in Settings.__struct_fields__

async def main(server, *modes):
    async with connect(server) as client:
        for mode in modes:
            game = await client.create(mode=mode, assist=mode != "reverse")
            async for turn in game.turns():
                if mode == "reverse":
                    await game.answer("correct")
                else:
                    await game.guess(sum(turn.possible[0]) // 2)
            print(mode, verify(game.events, whole=True).ok)

asyncio.run(main(*sys.argv[1:]))
"""


def test_the_first_release_plays_and_verifies_every_mode(server, tmp_path):
    said = first_release(tmp_path).python("-c", PROGRAM, server, *FORMAT_1_RULES)
    assert said.splitlines() == [f"{mode} True" for mode in FORMAT_1_RULES]
