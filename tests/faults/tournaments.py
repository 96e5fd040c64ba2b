"""Five bots who play one tournament after another while the faults strike, of each system."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import cycle
from random import Random
from typing import NamedTuple

from hotcold_clients.bots.entrant import play_tournament
from hotcold_protocol.client import Refusal
from tests.faults.players import bot_at

SYSTEMS = ("own_pace", "swiss", "knockout", "round_robin", "ladder")
ENTRANTS = 5
LADDER_RESULTS = 8
GAME = {"mode": "hilo", "high": 20, "countdown_seconds": 0.2, "round_seconds": 3}
OWN_PACE = {"game": {"mode": "hilo", "high": 20, "countdown_seconds": 0.5}, "closes_in_seconds": 4}


class Played(NamedTuple):
    log: list[dict]
    champions: set[str | None]
    """Whom the entrants were told had won. It is empty if they never saw the end."""


class Season:
    def __init__(self, organiser, bots, seed):
        self._organiser, self._bots, self._random = organiser, bots, Random(seed)
        self._champions = {}
        self._systems = cycle(SYSTEMS)
        self.begin()

    def begin(self):
        self._finishing = asyncio.Event()
        self._playing = asyncio.create_task(self._play_on())

    @property
    def resting(self):
        return self._playing.done() and not self.failures

    @property
    def failures(self):
        failed = self._playing.done() and self._playing.exception()
        return [failed] if failed else []

    async def finish(self, seconds):
        self._finishing.set()
        await asyncio.wait([self._playing], timeout=seconds)

    async def disperse(self):
        self._playing.cancel()
        with suppress(Exception, asyncio.CancelledError):
            await self._playing

    def evidence(self, store):
        """The streams are read with none of the product's code."""
        logs = {code: [] for code in self._champions}
        for master in store.masters():
            for name in set(master.client.scan_iter("hc:{??}:tournament:*", count=1000)):
                events = [json.loads(fields[b"e"]) for _, fields in master.client.xrange(name)]
                logs[name.rpartition(b":")[2].decode()] = events
        return {code: Played(log, self._champions.get(code, set())) for code, log in logs.items()}

    async def _play_on(self):
        while not self._finishing.is_set():
            await self._play(next(self._systems))

    async def _play(self, system):
        organiser = self._organiser.client
        asked = OWN_PACE if system == "own_pace" else {"entrants": ENTRANTS, "game": GAME}
        cup = await organiser.create_tournament(system, **asked)
        told = self._champions[cup.code] = set()

        def guess(turn):
            return self._random.randint(*turn.possible[0])

        async def enter(client):
            try:
                entered = await client.enter(cup.code, board=False)
            except Refusal as refusal:
                # An outage can outlast an own-pace race.
                if (system, refusal.code) != ("own_pace", "match_full"):
                    raise
                entered = await client.watch_tournament(cup.code)
            await play_tournament(client, entered, guess, None, lambda _: None)
            await entered.until(lambda _: entered.place.ended)
            await client.unwatch(entered)
            return entered.place.champion

        async with asyncio.TaskGroup() as group:
            entrants = [group.create_task(enter(bot.client)) for bot in self._bots]
            if system == "ladder":
                await cup.until(lambda _: len(cup.board.pairings) > LADDER_RESULTS)
                await cup.end()
        told.update(entrant.result() for entrant in entrants)
        await organiser.unwatch(cup)


@asynccontextmanager
async def tournaments_at(nodes, seed):
    async with AsyncExitStack() as stack:
        bots = []
        for number in range(ENTRANTS + 1):
            first = number % len(nodes)
            bots.append(await stack.enter_async_context(bot_at(nodes[first:] + nodes[:first])))
        season = Season(bots[0], bots[1:], f"{seed}:tournaments")
        stack.push_async_callback(season.disperse)
        yield season
