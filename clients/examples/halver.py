"""A whole bot, for any mode with directions: python halver.py SERVER CODE"""

import asyncio
import sys

from hotcold_protocol.client import connect


async def main(server: str, code: str) -> None:
    async with connect(server, name="Halver", bot=True) as client:
        game = await client.join(code)
        async for turn in game.turns():
            low, high = turn.possible[0]
            if clue := await game.guess((low + high) // 2):
                print(clue.value, clue.direction)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
