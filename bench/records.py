"""`python -m bench.records`: whether answers slow down as finished matches pile up.

Fills a Redis of its own with solo and duel matches of `classic`, and at 1,000 and at 100,000
times three routes of a node. Then it weighs a match, and times a rebuild.
"""

import argparse
import asyncio
import random
import statistics
import time
import urllib.request
from collections.abc import Iterator

from bench.servers import running
from hotcold_protocol.rules import openings
from hotcold_protocol.rules.codes import match_code, player_id
from hotcold_protocol.rules.decide import MatchCommand, Open, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.ranges import middle
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.commands import Create, Guess, Join
from hotcold_protocol.wire.events import Event
from hotcold_server.admin.commands import Admin
from hotcold_server.clock import system_clock
from hotcold_server.store import keys
from hotcold_server.store.config import Store, StoreConfig, open_store
from hotcold_server.store.events import EventStore
from hotcold_server.store.match_logs import MatchLog
from hotcold_server.store.streams import EMPTY, version_after

REQUESTS = 300
PLAYERS = [Player(player_id(f"token {number}"), f"Player {number}") for number in range(10_000)]
REGULAR = PLAYERS[0]
"""Plays one match in ten, so that their history grows with the store."""


def played(number: int, now: int) -> MatchLog:
    """Match `number`: one round, each player halving the range."""
    chance = random.Random(number)
    players = chance.sample(PLAYERS[1 : 10 + number // 10], 1 + number % 2)
    if number % 10 == 0:
        players[0] = REGULAR
    steps: list[tuple[Event, Match]] = []

    def send(player: Player, command: MatchCommand) -> Match:
        state = steps[-1][1] if steps else None
        events = decide(state, player, command, now, chance.randrange)
        assert isinstance(events, list)
        for event in events:
            steps.append((event, state := evolve(state, event)))
        return steps[-1][1]

    settings = Create(seats=len(players), countdown_seconds=0)
    opening = openings.created(players[0], "token", settings, str(number))
    code = match_code(opening.hidden.origin, 0)
    state = send(players[0], Open(code, opening))
    for guest in players[1:]:
        state = send(guest, Join(code))
    for player in players:
        while state.round and (hunt := state.round.hunts[player.id]).status == "playing":
            state = send(player, Guess(code, 1, middle(hunt.possible)))
    events = [event for event, _ in steps]
    return MatchLog(events, state, version_after(EMPTY, events))


def median_ms(urls: Iterator[str]) -> float:
    times = []
    for url in urls:
        began = time.perf_counter()
        with urllib.request.urlopen(url) as response:
            response.read()
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


async def megabytes(store: Store) -> float:
    info = await store.shards.ask(keys.RECORDS, ("INFO", "memory"))
    return int(info.split(b"used_memory:")[1].split()[0]) / 1e6


async def measure(node: str, redis: str, most: int) -> None:
    async with open_store(StoreConfig(redis=redis)) as store:
        store.shards.timeout = 60
        admin, events, now = Admin(store), EventStore(store.shards), system_clock()
        empty, stored = await megabytes(store), 0
        print("| Matches | Leaderboard | History page | Replay |\n|---|---|---|---|")
        for size in (1000, most):
            await admin.importer().add(played(n, now - most + n) for n in range(stored, size))
            stored, codes = size, random.Random(size).sample(await events.codes(), REQUESTS)
            times = [
                median_ms(f"{node}/api/leaderboard" for _ in codes),
                median_ms(f"{node}/api/players/{REGULAR.id}" for _ in codes),
                median_ms(f"{node}/api/matches/{code}/events" for code in codes),
            ]
            print(f"| {size:,} |", *(f"{ms:.2f} ms |" for ms in times), flush=True)
        print(f"Bytes a match: {(await megabytes(store) - empty) * 1e6 / most:,.0f}")
        began = time.perf_counter()
        counted = await admin.rebuild()
        print(f"Rebuild: {counted / (time.perf_counter() - began):,.0f} matches a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=100_000)
    with running("hotcold") as server:
        assert server.redis
        asyncio.run(measure(server.node.url, server.redis.url, parser.parse_args().matches))


if __name__ == "__main__":
    main()
