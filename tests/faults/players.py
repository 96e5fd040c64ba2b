"""Seeded bots on the real client library. Each table of them plays match after match."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from random import Random

from hotcold_protocol.client.session import connect
from hotcold_protocol.wire.commands import AddBot, CancelQuick, Rematch
from hotcold_protocol.wire.events import MatchEnded
from hotcold_protocol.wire.replies import Refusal
from tests.faults.stores import PATIENCE
from tests.faults.tap import Tap

FOLLOWED = 10
"""A bot goes on following its latest matches, since even a match's end can be rolled back."""

_TOO_LATE = ("round_not_open", "already_finished")


class Bot:
    def __init__(self, tap, client, seed):
        self.tap, self.client, self.random = tap, client, Random(seed)
        self.games = []

    async def follow(self, entering):
        game = await entering
        self.games.append(game)
        if len(self.games) > FOLLOWED:
            await self.client.unwatch(self.games[-FOLLOWED - 1])
        return game

    async def play_a_stranger(self, finishing):
        """A quick match against whoever else asks, at this table or another."""
        pairing = asyncio.create_task(self.client.quick())
        last_call = asyncio.create_task(finishing.wait())
        try:
            await asyncio.wait([pairing, last_call], return_when=asyncio.FIRST_COMPLETED)
            # Faults can leave one over, with nobody to come.
            if not (await asyncio.wait([pairing], timeout=3))[0]:
                await self.client.request(CancelQuick())
            await self.play(await self.follow(pairing))
        except Refusal as refusal:
            if refusal.code != "cancelled":
                raise
        finally:
            pairing.cancel()
            last_call.cancel()

    async def rematch(self, game):
        """Unlike the library's own `rematch`, this goes on following the old match."""
        following = (await self.client.request(Rematch(game.code))).match
        return await self.follow(self.client.watch(following))

    async def play(self, game):
        """Mostly hunts. Now and then it repeats itself, gives up, or lets the clock run out."""
        async for turn in game.turns():
            await asyncio.sleep(self.random.uniform(0, 0.2))
            whim = self.random.random()
            try:
                if whim < 0.01 and game.state.created.kind != "quick":
                    await game.until(lambda state, n=turn.round: _is_over(state, n))
                elif whim < 0.02:
                    await game.resign()
                elif whim < 0.07 and turn.clues:
                    await game.guess(turn.clues[-1].value)
                else:
                    await game.guess(self.random.randint(*self.random.choice(turn.possible)))
            except Refusal as refusal:
                if refusal.code not in _TOO_LATE:
                    raise


def _is_over(state, number):
    round = state.round_numbered(number)
    return round is None or not round.open


@asynccontextmanager
async def bot_at(nodes, seed="a bot", patience=PATIENCE):
    """A bot whose first connection is to the first of these nodes."""
    async with Tap(nodes) as tap, connect(tap.url, patience=patience) as client:
        yield Bot(tap, client, seed)


class Table:
    """Three players who begin on different nodes, and a spectator."""

    def __init__(self, bots, seed):
        self.bots, self._random = bots, Random(seed)

    async def play_on(self, finishing, quick_first):
        quick = quick_first
        while not finishing.is_set():
            if quick:
                await asyncio.gather(*(bot.play_a_stranger(finishing) for bot in self.bots[:2]))
            else:
                await self._play_in_a_room(finishing)
            quick = self._random.random() < 0.08

    async def _play_in_a_room(self, finishing):
        choose = self._random.choice
        *players, spectator = self.bots
        players = self._random.sample(players, choose([2, 3, 3]))
        with_server_bot = self._random.random() < 0.25
        creating = players[0].client.create(
            mode=choose(["casual", "classic", "expert", "hilo", "both"]),
            format=choose(["duel", "duel", "sprint"]),
            rivals_see=choose(["progress", "heat", "everything"]),
            seats=len(players) + with_server_bot,
            rounds=choose([1, 1, 2]),
            countdown_seconds=choose([0, 0.2]),
            round_seconds=choose([1, 3]),
            public=True,
        )
        game = await players[0].follow(creating)
        if with_server_bot:
            await players[0].client.request(AddBot(game.code, "steady", key="one"))
        watched, *joined = await asyncio.gather(
            spectator.follow(spectator.client.watch(game.code)),
            *(bot.follow(bot.client.join(game.code)) for bot in players[1:]),
        )
        games = [game, *joined]
        while True:
            await asyncio.gather(
                watched.until(lambda state: state.ended), *map(Bot.play, players, games)
            )
            if finishing.is_set() or self._random.random() < 0.6:
                return
            # All ask at once, from different nodes.
            games = await asyncio.gather(*map(Bot.rematch, players, games))
            watched = await spectator.follow(spectator.client.watch(games[0].code))


class Crowd:
    """Tables that play on until they are told to finish."""

    def __init__(self, tables):
        self.bots = [bot for table in tables for bot in table.bots]
        self.players = [bot for table in tables for bot in table.bots[:-1]]
        self.forgotten = set()
        """The ids of those whose names have been erased."""
        self.finished = {}
        """Logs that were read from the store after their end, by code."""
        self._tables = tables
        self.begin()

    def begin(self):
        self._finishing = asyncio.Event()
        self._playing = [
            asyncio.create_task(table.play_on(self._finishing, table is self._tables[-1]))
            for table in self._tables
        ]

    @property
    def resting(self):
        return all(task.done() for task in self._playing) and not self.failures

    @property
    def acknowledged(self):
        return sum(bot.tap.acknowledged for bot in self.bots)

    @property
    def failures(self):
        """What bots have died of."""
        return [task.exception() for task in self._playing if task.done() and task.exception()]

    def codes_in_play(self):
        # Faults call this from their threads, where `game.state` must not be folded.
        latest = [bot.games[-1] for bot in self.bots if bot.games]
        return sorted({game.code for game in latest if type(game.events[-1]) is not MatchEnded})

    async def finish(self, seconds):
        self._finishing.set()
        await asyncio.wait(self._playing, timeout=seconds)

    async def disperse(self):
        for task in self._playing:
            task.cancel()
            with suppress(Exception, asyncio.CancelledError):
                await task


@asynccontextmanager
async def crowd_at(nodes, tables, seed):
    async with AsyncExitStack() as stack:
        seated = []
        for table in range(tables):
            bots = []
            for seat in range(4):
                first = (table + seat) % len(nodes)
                bot = bot_at(nodes[first:] + nodes[:first], f"{seed}:{table}:{seat}")
                bots.append(await stack.enter_async_context(bot))
            seated.append(Table(bots, f"{seed}:{table}"))
        crowd = Crowd(seated)
        stack.push_async_callback(crowd.disperse)
        yield crowd
