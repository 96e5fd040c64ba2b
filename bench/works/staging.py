"""2,000 spectators of a Rush: what the stage adds to their cost.

Two nodes play a round each, in turn. On one the spectators only watch. On
the other they also follow the stage and the room, as the page does.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import cycle
from random import Random

from bench.rig import NODE, PATIENCE, Rig, Run, expect, quiet
from bench.servers import Server, running
from bench.skill import READER
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.run import present
from hotcold_clients.load.websocket import WebSocket
from hotcold_protocol.client import Game, connect
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode

SPECTATORS = 2000
WARM_ROUNDS, ROUNDS = 2, 22
WORKERS = "workers µs"
PLAIN, STAGED = "without the stage", "on the stage"


class _Spectator:
    """Counts what it is sent, and decodes none of it: the node is what is being measured."""

    def __init__(self, server: Server, meter: Meter, commands: list[c.Command]) -> None:
        self.events = self.stages = self.answers = self.bytes = 0
        self._url, self._meter, self._commands = server.node.url, meter, commands
        self._socket = WebSocket(self._read, meter.problem)

    async def open(self) -> None:
        await self._socket.open(self._url.replace("http", "ws", 1) + "/ws")
        for command in self._commands:
            self._socket.send(encode(command))

    async def close(self) -> None:
        self._socket.close()

    def _read(self, message: bytes) -> None:
        self.bytes += len(message)
        if message.startswith(b'{"type":"stage"'):
            self.stages += 1
        elif message.startswith(b'{"type":"error"'):
            self._meter.problem(message.decode())
        elif b'"at":' in message:
            self.events += 1
        elif b'"re":' in message:
            self.answers += 1


class _Race:
    def __init__(
        self, server: Server, meter: Meter, games: list[Game], crowd: list[_Spectator], staged: bool
    ) -> None:
        self.server, self.crowd = server, crowd
        self._meter, self._games, self._staged = meter, games, staged
        self._chance = Random(0)

    async def play_round(self, number: int) -> None:
        """The players guess in turn. Each guess reaches every spectator before the next."""
        await self._games[0].start()
        for game in self._games:
            await game.until(lambda state: len(state.rounds) == number and state.rounds[-1].open)
        for game in cycle(self._games):
            await self._all_have_heard()
            assert game.turn
            if (await game.guess(READER.guess(game.turn, self._chance))).status == "found":
                break
        await game.until(lambda state: state.rounds[-1].ended)
        await self._all_have_heard()
        stages = number * self._staged
        await expect(
            self._meter, lambda: all(one.stages == stages for one in self.crowd), "a stage"
        )

    async def _all_have_heard(self) -> None:
        seq = max(game.state.seq for game in self._games)
        await expect(self._meter, lambda: all(one.events >= seq for one in self.crowd), "an event")


@asynccontextmanager
async def _race(server: Server, staged: bool) -> AsyncIterator[_Race]:
    meter = Meter(PATIENCE)
    async with connect(server.node.url) as one, connect(server.node.url) as other:
        # Started round by round, so that the two nodes can take turns.
        game = await one.create(
            seats=2, format="sprint", first_to=25, countdown_seconds=0.1, manual_start=True
        )
        games, code = [game, await other.join(game.code)], game.code
        commands: list[c.Command] = [c.Hello(id=1), c.Watch(code, id=2)]
        commands += [c.FollowRoom(code, id=3), c.FollowStage(code, id=4)] * staged
        crowd = [_Spectator(server, meter, commands) for _ in range(SPECTATORS)]
        async with present(crowd):
            await expect(meter, lambda: all(one.answers == len(commands) for one in crowd), "all")
            yield _Race(server, meter, games, crowd, staged)


async def stage_cost(rig: Rig) -> Run:
    """The costs are for one event and one spectator, since the nodes' rounds differ in length."""
    async with AsyncExitStack() as stack:
        races = {}
        for name in (PLAIN, STAGED):
            server = stack.enter_context(running("hotcold"))
            races[name] = await stack.enter_async_context(_race(server, staged=name == STAGED))

        async def play(rounds: range) -> dict[str, tuple[float, float, int, int]]:
            """Plays these rounds, and gives each node's totals since it started."""
            for number in rounds:
                for race in races.values():
                    await race.play_round(number)
            await asyncio.gather(*(quiet(race.server) for race in races.values()))
            return {name: _totals(race) for name, race in races.items()}

        before = await play(range(1, WARM_ROUNDS + 1))
        after = await play(range(WARM_ROUNDS + 1, WARM_ROUNDS + ROUNDS + 1))
    run: Run = {}
    for name in races:
        node, workers, events, size = (
            b - a for a, b in zip(before[name], after[name], strict=True)
        )
        each = 1e6 / SPECTATORS / events
        run[name] = {
            NODE: node * each,
            WORKERS: workers * each,
            "events a round": events / ROUNDS,
            "bytes a round": size / ROUNDS,
        }
    return run


def _totals(race: _Race) -> tuple[float, float, int, int]:
    node, seen = race.server.node, race.crowd[0]
    own = node.cpu_seconds()
    return own, max(node.cpu_seconds_with_workers() - own, 0), seen.events, seen.bytes
