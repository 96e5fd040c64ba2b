"""A few players who play one match after another, each on a socket of their own."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import count

from hotcold_clients.load.line import Line, Unanswered
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace
from hotcold_clients.load.player import Player, Shape
from hotcold_protocol.wire.commands import Create, Guess, Join, Leave, Unwatch
from hotcold_protocol.wire.events import AnyEvent, MatchEnded
from hotcold_protocol.wire.replies import Ok, Welcome

Follower = Callable[[str | None, str], Awaitable[None]]
"""Told the codes of a table's last match and of its new one."""


class _Seat:
    """A player, joined to their socket."""

    def __init__(self, table: "Table", pace: Pace, players: dict[str, Player]) -> None:
        self.player = Player(table.shape, pace, table.meter, players, self._guess)
        self.line = Line(table.meter, self._hear)
        self._table = table

    def _guess(self, match: str, round: int, value: int) -> None:
        self.line.send(Guess(match=match, round=round, value=value), self._answered)

    def _answered(self, _: Ok | Welcome) -> None:
        self.player.answered()

    def _hear(self, event: AnyEvent) -> None:
        self.player.hear(event)
        if type(event) is MatchEnded:
            self._table.saw_the_end()


class Table:
    def __init__(
        self, servers: Sequence[str], shape: Shape, pace: Pace, meter: Meter, head_start: int = 0
    ) -> None:
        """Seats are dealt to `servers` in turn. The first match is `head_start` rounds shorter,
        so that many tables do not all change matches at the same moment."""
        self.shape, self.meter = shape, meter
        self.match: str | None = None
        self.followers: list[Follower] = []
        by_id: dict[str, Player] = {}
        self._seats = [_Seat(self, pace, by_id) for _ in range(shape.seats)]
        self.players = [seat.player for seat in self._seats]
        self._servers = servers
        self._rounds = shape.rounds - head_start % shape.rounds
        self._keys = count()
        self._seated: list[_Seat] = []
        self._at_the_end = 0
        self._closing = False
        self._changing: asyncio.Task[None] | None = None

    async def open(self) -> None:
        for number, seat in enumerate(self._seats):
            seat.player.sit(await seat.line.open(self._servers[number % len(self._servers)]))
        await self._new_match()

    async def close(self) -> None:
        """Leaves the match, so that the server is left with none that is unfinished."""
        self._closing = True
        try:
            if self._changing:
                await self._changing
            for player in self.players:
                player.retire()
            for seat in self._seated:
                if self.match and seat.line.socket.is_open:
                    await seat.line.request(Leave(match=self.match))
        except Unanswered as error:
            self.meter.problem(str(error))
        finally:
            for seat in self._seats:
                seat.line.socket.close()

    def saw_the_end(self) -> None:
        self._at_the_end += 1
        if self._at_the_end == len(self._seats) and not self._closing:
            self.meter.matches += 1
            self._changing = asyncio.create_task(self._next_match())

    async def _next_match(self) -> None:
        for seat in self._seats:
            seat.line.send(Unwatch(match=self.match or ""), lambda _: None)
        try:
            await self._new_match()
        except Unanswered as error:
            self.meter.problem(str(error))

    async def _new_match(self) -> None:
        host, *guests = self._seats
        last, self._seated, self._at_the_end = self.match, [], 0
        create = Create(
            mode="hilo",
            high=self.shape.high,
            seats=self.shape.seats,
            rounds=self._rounds,
            spectators_see="progress",
            countdown_seconds=0,
            round_seconds=0,
            key=str(next(self._keys)),
        )
        self._rounds = self.shape.rounds
        reply = await host.line.request(create)
        if not isinstance(reply, Ok) or reply.match is None:
            raise Unanswered("The answer to create named no match.")
        self.match = code = reply.match
        self._seated.append(host)
        for follow in self.followers:
            await follow(last, code)
        for guest in guests:
            await guest.line.request(Join(match=code))
            self._seated.append(guest)
