"""`python -m bench.tournaments`: a large Swiss, a full own-pace race, and an old ladder.

While the Swiss is played, a bystander on each node guesses in a game of its own every 10 ms. Its
answers are timed apart for the spells in which a round is being paired.
"""

import argparse
import asyncio
import multiprocessing
import random
import statistics
import time
from collections.abc import Awaitable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AsyncExitStack
from itertools import pairwise

from bench.install import BenchError
from bench.servers import hotcold_node, running_redis
from hotcold_clients.bots.entrant import play_tournament
from hotcold_clients.bots.strategy import textbook
from hotcold_protocol.analysis.tournaments.logfile import read_tournament_log
from hotcold_protocol.analysis.tournaments.verify import check_log
from hotcold_protocol.client import Tournament as Followed
from hotcold_protocol.client import connect
from hotcold_protocol.client.fetch import fetch, fetch_report
from hotcold_protocol.rules.decide import NOBODY
from hotcold_protocol.rules.identity.codes import match_code, player_id
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments import decide as d
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.settings import resolve_tournament
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments import events as e
from hotcold_protocol.wire.tournaments.reports import TournamentBoard
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.clock import system_clock
from hotcold_server.eventsourcing.stream import EMPTY, PAGE, version_after
from hotcold_server.storage import StoreConfig, open_store
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore
from hotcold_server.tournaments.tournament import EVENTS_PER_SNAPSHOT

GAME = {"rounds": 3, "countdown_seconds": 0}
LADDER = "TBENCH2"
MEMBERS = 500
AT_ONCE = 20


def show(label: str, value: str) -> None:
    print(f"{label:<52}{value}", flush=True)


def spread(milliseconds: list[float]) -> str:
    p99 = statistics.quantiles(milliseconds, n=100, method="inclusive")[-1]
    middle, most = statistics.median(milliseconds), max(milliseconds)
    return f"median {middle:.1f} ms, p99 {p99:.1f}, most {most:.1f}, of {len(milliseconds):,}"


def stand_by(url: str, code: str) -> list[tuple[int, float]]:
    """When each guess was sent, and how long it took, until the tournament ends. It runs in a
    process of its own, so that it times the node and not the bots' event loop."""

    async def guess_on() -> list[tuple[int, float]]:
        times = []
        async with connect(url) as client:
            cup = await client._tournaments.follow(code, board=False)
            while not cup.place.ended:
                game = await client.create(mode="hilo", high=10**12)
                for value in range(1, 200):
                    sent, began = system_clock(), time.perf_counter()
                    await game.guess(value)
                    times.append((sent, (time.perf_counter() - began) * 1000))
                    await asyncio.sleep(0.01)
                await game.leave()
        return times

    return asyncio.run(guess_on())


async def swiss(urls: list[str], size: int) -> None:
    loop, strategy = asyncio.get_running_loop(), textbook("easy")
    async with AsyncExitStack() as stack:
        pool = stack.enter_context(ProcessPoolExecutor(2, multiprocessing.get_context("spawn")))
        organiser = await stack.enter_async_context(connect(urls[0]))
        cup = await organiser.create_tournament("swiss", game=GAME)
        bystanders = [loop.run_in_executor(pool, stand_by, url, cup.code) for url in urls]
        playing = []
        for number in range(size):
            bot = await stack.enter_async_context(connect(urls[number % 2], bot=True))
            entered = await bot.enter(cup.code, board=False)
            playing.append(play_tournament(bot, entered, strategy, None, lambda _: None))
        await asyncio.sleep(5)
        await cup.start()
        await asyncio.gather(*playing)
        times = [one for bystander in await asyncio.gather(*bystanders) for one in bystander]
    log = await fetch(urls[1], f"/api/tournaments/{cup.code}/events")
    events = read_tournament_log(log.decode())
    tables, spells = len(check_log(events)), list(pairing_spells(events))
    began, ended = spells[0][0], events[-1].at
    show(
        f"Swiss of {size}", f"{len(spells)} rounds, {tables} tables, {(ended - began) / 1000:.1f} s"
    )
    show("  pairing a round, longest", f"{max(end - start for start, end in spells):,} ms")

    def while_pairing(at: int) -> bool:
        return any(start <= at <= end for start, end in spells)

    show("  a bystander's guess, before the start", spread([t for at, t in times if at < began]))
    show("  while a round is paired", spread([t for at, t in times if while_pairing(at)]))
    at_play = [took for at, took in times if began < at < ended and not while_pairing(at)]
    show("  while the tables are played", spread(at_play))


def pairing_spells(events: list[e.TournamentEvent]) -> Iterator[tuple[int, int]]:
    """From the event before each round's pairings until they were decided."""
    for before, event in pairwise(events):
        if isinstance(event, e.PlayersPaired) and event.slot == 0:
            yield before.at, event.at


async def timed(work: Awaitable[object]) -> float:
    began = time.perf_counter()
    await work
    return (time.perf_counter() - began) * 1000


async def own_pace(urls: list[str], size: int) -> str:
    """Each entrant stays connected. A tenth of them follow the board, and a tenth stop part way."""
    chance, turns = random.Random(1), asyncio.Semaphore(AT_ONCE)
    async with AsyncExitStack() as stack:
        organiser = await stack.enter_async_context(connect(urls[0]))
        race = await organiser.create_tournament("own_pace")

        async def play(number: int) -> Followed:
            async with turns:
                client = await stack.enter_async_context(connect(urls[number % 2]))
                entered = await client.enter(race.code, board=number % 10 == 1)
                game = await anext(entered.tables())
                async for turn in game.turns():
                    if number % 10 == 0 and turn.round == 3:
                        return entered
                    low, high = turn.possible[0]
                    await game.guess(chance.randint(low + (high - low) // 3, (low + high) // 2))
                await entered.until(lambda _: entered.place.played)
                return entered

        began = time.perf_counter()
        entrants = await asyncio.gather(*map(play, range(size)))
        show(f"Own-pace race of {size}", f"played in {time.perf_counter() - began:.1f} s")
        path = f"/api/tournaments/{race.code}"
        show("  its board", spread([await timed(fetch(urls[1], path)) for _ in range(100)]))
        watchers = [entrant for entrant in entrants if entrant.place.played][:100]
        stages = [await timed(one.hunts(1 + at % 5)) for at, one in enumerate(watchers)]
        show("  a stage of you and the leaders", spread(stages))
        await race.end()
        show("  closing it", f"{await timed(race.until(lambda _: race.place.ended)):,.0f} ms")
    events = read_tournament_log((await fetch(urls[1], f"{path}/events")).decode())
    if len(check_log(events)) != size:
        raise BenchError("The race has not got a result for each entrant.")
    return race.code


async def own_pace_from_cold(url: str, code: str) -> None:
    took = await timed(fetch(url, f"/api/tournaments/{code}"))
    show("  its board from a new node", f"{took:,.0f} ms")
    async with connect(url) as client:
        took = await timed((await client.watch_tournament(code)).hunts(1))
    show("  a stage there, with a worker to start", f"{took:,.0f} ms")


def ladder_log(results: int) -> tuple[list[e.TournamentEvent], Tournament]:
    """A full ladder's log through the real rules, and its state at the oldest point
    at which a node would have saved its last snapshot."""
    chance, now = random.Random(1), system_clock()
    players = [Player(player_id(str(number)), f"Member {number}") for number in range(MEMBERS)]
    events: list[e.TournamentEvent] = []
    states: list[Tournament] = []

    def send(sender: Player, command: d.Decidable) -> Tournament:
        decision = d.decide(states[-1] if states else None, sender, command, now, chance.randrange)
        assert isinstance(decision, list), decision
        for event in decision:
            events.append(event)
            states.append(evolve(states[-1] if states else None, event))
        del states[:-EVENTS_PER_SNAPSHOT]
        return states[-1]

    send(
        NOBODY, d.OpenTournament(LADDER, "bench", resolve_tournament(c.CreateTournament("ladder")))
    )
    for player in players:
        send(player, c.Enter(LADDER))
    for number in range(results):
        one, other = chance.sample(players, 2)
        send(one, c.Challenge(LADDER))
        (table,) = send(other, c.Challenge(LADDER)).unfinished_tables
        send(NOBODY, d.ReportOpened(table, match_code("bench", number), now))
        send(NOBODY, d.ReportEnded(table, e.TableResult("played", one.id, e.TableScore((5, 3)))))
    return events, states[0]


async def fill(redis: str, results: int) -> None:
    events, earlier = ladder_log(results)
    stream, version = TOURNAMENTS.stream(LADDER), EMPTY
    async with open_store(StoreConfig(redis=redis, allow_data_loss=True)) as store:
        event_store = ArchivingStore(store.shards, None)
        for start in range(0, len(events), PAGE):
            await event_store.append(stream, version, page := events[start : start + PAGE])
            version = version_after(version, page[-1])
        snapshots = TournamentStore(store.shards).snapshots
        await snapshots.save(stream, f"{earlier.seq}-{earlier.at}", earlier)
        size = await store.shards.ask(stream.partition, ("MEMORY", "USAGE", stream.key))
    show(
        f"Ladder of {MEMBERS}, {results:,} results", f"{len(events):,} events, {size / 1e6:.0f} MB"
    )


async def first_look(url: str, results: int) -> float:
    began = time.perf_counter()
    board = await fetch_report(url, f"/api/tournaments/{LADDER}", TournamentBoard)
    took = time.perf_counter() - began
    if sum(row.wins for row in board.standings) != results:
        raise BenchError("The ladder's standings do not add up to its results.")
    return took * 1000


async def drop_snapshot(redis: str) -> None:
    async with open_store(StoreConfig(redis=redis, allow_data_loss=True)) as store:
        await TournamentStore(store.shards).snapshots.drop(TOURNAMENTS.stream(LADDER))


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.tournaments", description=__doc__)
    parser.add_argument("--bots", type=int, default=128, help="in the Swiss; 0 leaves it out")
    parser.add_argument(
        "--results", type=int, default=20_000, help="on the ladder; 0 leaves it out"
    )
    parser.add_argument("--entrants", type=int, default=500, help="at their own pace; 0: none")
    options = parser.parse_args()
    with running_redis() as redis:
        if options.bots:
            with hotcold_node(redis) as one, hotcold_node(redis) as other:
                asyncio.run(swiss([one.url, other.url], options.bots))
        if options.entrants:
            with hotcold_node(redis) as one, hotcold_node(redis) as other:
                code = asyncio.run(own_pace([one.url, other.url], options.entrants))
            with hotcold_node(redis) as node:
                asyncio.run(own_pace_from_cold(node.url, code))
        if options.results:
            asyncio.run(fill(redis.url, options.results))
            for label in ("  its board from a new node", "  the same with its snapshot deleted"):
                with hotcold_node(redis) as node:
                    show(label, f"{asyncio.run(first_look(node.url, options.results)):,.0f} ms")
                asyncio.run(drop_snapshot(redis.url))


if __name__ == "__main__":
    main()
