"""`python -m bench.distance`: the far and near players of `bench.skill`, through real sockets.

Two nodes share a Redis. Each player reaches a different one, through a proxy on loopback that
delays every byte, pings and pongs included. Many matches are played at once, in real time. If the
round trips measured are far above the proxy's, the machine is too busy: play fewer at once.
"""

import argparse
import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from random import Random
from statistics import median
from urllib.parse import urlsplit

from bench.servers import hotcold_node, running_redis
from bench.skill import DISTANCES, FAR, NEAR, Person, one_way_ms
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.client import Game, connect
from hotcold_protocol.rules.game import timing
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.replies import Refusal

MATCHES = 50
AT_ONCE = 100
STARTS_PER_SECOND = 10


@asynccontextmanager
async def delaying_proxy(url: str, round_trip_ms: int, chance: Random) -> AsyncIterator[str]:
    """Gives a URL that leads to `url` by a way with this round trip."""
    loop, node = asyncio.get_running_loop(), urlsplit(url)

    async def relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        due = 0.0
        with suppress(OSError):
            while data := await source.read(2**16):
                # As in TCP, later bytes never overtake earlier ones.
                due = max(due + 1e-6, loop.time() + one_way_ms(round_trip_ms, chance) / 1000)
                loop.call_at(due, lambda data: sink.is_closing() or sink.write(data), data)
        await asyncio.sleep(due - loop.time())
        sink.close()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from_node, to_node = await asyncio.open_connection(node.hostname, node.port)
        await asyncio.gather(relay(reader, to_node), relay(from_node, writer))

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def _hunt(game: Game, person: Person, chance: Random) -> None:
    async for turn in game.turns():
        thought = asyncio.create_task(asyncio.sleep(person.think_ms(turn, chance) / 1000))
        value = person.guess(turn, chance)
        # A person stops thinking about a number when its round is over.
        over = asyncio.create_task(_round_over(game, turn.round))
        await asyncio.wait([thought, over], return_when=asyncio.FIRST_COMPLETED)
        if not over.done():
            with suppress(Refusal):
                await game.guess(value)
        thought.cancel()
        over.cancel()


async def _round_over(game: Game, number: int) -> None:
    await game.until(lambda state: state.rounds[number - 1].ended)


async def race(
    urls: tuple[str, str], people: tuple[Person, Person], seed: int
) -> tuple[Match, str]:
    """One Rush, with each person at their URL. Gives its last state, and the first person's id."""
    async with connect(urls[0]) as first, connect(urls[1]) as second:
        hosted = await first.create(seats=2, format="sprint", first_to=5)
        games = hosted, await second.join(hosted.code)
        chances = Random(f"{seed} first"), Random(f"{seed} second")
        await asyncio.gather(*map(_hunt, games, people, chances))
        replay = await second.watch(hosted.code)
        if not (verification := verify(replay.events, whole=True)).ok:
            raise AssertionError(verification.message)
        return hosted.state, first.player


async def measure(nodes: tuple[str, str], matches: int, at_once: int) -> None:
    results: dict[str, list[tuple[Match, str]]] = {name: [] for name in DISTANCES}
    to_play = enumerate([*DISTANCES] * matches)
    async with AsyncExitStack() as stack:

        async def way(node: str, round_trip_ms: int) -> str:
            proxy = delaying_proxy(node, round_trip_ms, Random(f"{node} {round_trip_ms}"))
            return await stack.enter_async_context(proxy)

        ways = [
            (await way(one, FAR), await way(other, NEAR)) for one, other in (nodes, nodes[::-1])
        ]

        async def keep_playing(delay: float) -> None:
            await asyncio.sleep(delay)
            for seed, name in to_play:
                # The far player changes node from one of a row's matches to the next.
                urls = ways[seed // len(DISTANCES) % 2]
                results[name].append(await race(urls, DISTANCES[name], seed))

        await asyncio.gather(*(keep_playing(n / STARTS_PER_SECOND) for n in range(at_once)))
    print("| The far player | Wins a Rush | Wins a round | Round trips measured |")
    print("| --- | --- | --- | --- |")
    for name, played in results.items():
        print(f"| {name} | {_figures(played)} |")


def _figures(results: list[tuple[Match, str]]) -> str:
    wins = sum(far in state.ended.winners for state, far in results if state.ended)
    rounds_won = sum(state.rounds_won(far) for state, far in results)
    rounds = sum(len(state.rounds) for state, _ in results)
    trips = [
        (player == far, timing.round_trip(state, player))
        for state, far in results
        for player in state.seats
    ]
    far_ms, near_ms = (median(ms for is_far, ms in trips if is_far == end) for end in (True, False))
    shares = f"{wins / len(results):.0%} | {rounds_won / rounds:.1%} of {rounds:,}"
    return f"{shares} | {far_ms:.0f} and {near_ms:.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.distance", description=__doc__)
    parser.add_argument("--matches", type=int, default=MATCHES, help=f"a row; default: {MATCHES}")
    parser.add_argument("--at-once", type=int, default=AT_ONCE, help=f"default: {AT_ONCE}")
    asked = parser.parse_args()
    with running_redis() as store, hotcold_node(store) as one, hotcold_node(store) as other:
        asyncio.run(measure((one.url, other.url), asked.matches, asked.at_once))


if __name__ == "__main__":
    main()
