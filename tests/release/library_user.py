"""A program written against the released library: library_user.py SERVER TOKEN ACT [CODE...]

It prints what it saw, as JSON.
"""

import asyncio
import json
import sys

import msgspec

from hotcold_protocol.client import connect
from hotcold_protocol.wire import commands


async def play(client):
    """Races a second player for two rounds, while a third watches."""

    async def halve(game):
        async for turn in game.turns():
            await game.guess(sum(turn.possible[0]) // 2)

    async with connect(client.server, name="Cy") as cy, connect(client.server) as fan:
        game = await client.create(seats=2, rounds=2, countdown_seconds=0)
        watched = await fan.watch(game.code)
        live = asyncio.create_task(_outcome(watched))
        await asyncio.gather(halve(game), halve(await cy.join(game.link)), live)
        await watched.reveal()
        return {
            "found": [round.hunts[client.player].status for round in game.state.rounds],
            "played": await _outcome(game),
            "watched": live.result(),
            "secrets_seen": [round.ended.secret is not None for round in watched.state.rounds],
        }


async def watch(client, *codes):
    return {code: await _outcome(await client.watch(code)) for code in codes}


async def records(client):
    """Every page of them."""
    pages = [(await client.request(commands.GetStats())).profile]
    while pages[-1].more:
        pages.append((await client.request(commands.GetStats(pages[-1].more))).profile)
    return msgspec.to_builtins(pages)


async def _outcome(game):
    numbers = [event.seq async for event in game]
    return {"events": numbers, "winners": game.state.ended.winners}


async def main(server, token, act, *arguments):
    # The library waits for ever for a reply that it cannot decode.
    async with asyncio.timeout(30), connect(server, name="Ana", token=token) as client:
        acts = {"play": play, "watch": watch, "records": records}
        print(json.dumps(await acts[act](client, *arguments)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
