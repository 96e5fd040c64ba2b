"""Players and spectators for any of the servers. The players are those of `hotcold load`."""

from collections.abc import Sequence
from itertools import count

from bench.dialects import DIALECTS, Dialect, Entry
from bench.servers import BUILDS, Server
from hotcold_clients.load.line import Line
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import Pace
from hotcold_clients.load.player import Player, Shape
from hotcold_clients.load.table import Table
from hotcold_protocol.wire.commands import FollowCalls, Unwatch, Watch
from hotcold_protocol.wire.events import AnyEvent, Clue, Event

_codes = (f"{number:06}" for number in count())


class _PeerSeat:
    def __init__(self, table: "PeerTable", id: str, pace: Pace, by_id: dict[str, Player]) -> None:
        entry = Entry(table.match, table.shape.seats, table.shape.high, id)
        self.line = DIALECTS[table.server.name](entry, table.meter, self._hear)
        self.player = Player(table.shape, pace, table.meter, by_id, self.line.guess)
        self.player.sit(id)

    def _hear(self, event: Event) -> None:
        self.player.hear(event)
        # A peer sends no `ok`: the clue is the answer.
        if type(event) is Clue and event.player == self.player.id:
            self.player.answered()


class PeerTable:
    """One match on a peer, which plays round after round and never ends."""

    def __init__(self, server: Server, shape: Shape, pace: Pace, meter: Meter) -> None:
        self.server, self.shape, self.meter, self.match = server, shape, meter, next(_codes)
        # boardgame.io numbers its seats; the others get ids as long as hotcold's.
        width = 1 if server.name == "boardgame.io" else 20
        by_id: dict[str, Player] = {}
        self._seats = [_PeerSeat(self, f"{n:0{width}}", pace, by_id) for n in range(shape.seats)]
        self.players = [seat.player for seat in self._seats]

    async def open(self) -> None:
        for seat in self._seats:
            await seat.line.join(self.server.node.url)

    async def close(self) -> None:
        for seat in self._seats:
            seat.line.socket.close()


AnyTable = Table | PeerTable


def tables(
    server: Server, number: int, shape: Shape, pace: Pace, meter: Meter, staggered: bool = True
) -> Sequence[AnyTable]:
    if server.name in BUILDS:
        return [Table([server.node.url], shape, pace, meter, n * staggered) for n in range(number)]
    return [PeerTable(server, shape, pace, meter) for _ in range(number)]


class Spectator:
    """Follows a table that is open, and checks that no event is missing."""

    def __init__(self, server: Server, table: AnyTable) -> None:
        self.match, self.seq, self.events = "", 0, 0
        self._url, self._table = server.node.url, table
        self._line: Line | Dialect
        if isinstance(table, Table):
            self._line = Line(table.meter, self._hear)
        else:
            entry = Entry(table.match, table.shape.seats, table.shape.high, None)
            self._line = DIALECTS[server.name](entry, table.meter, self._hear)

    async def open(self) -> None:
        if isinstance(self._line, Dialect):
            await self._line.join(self._url)
        else:
            assert isinstance(self._table, Table) and self._table.match
            await self._line.open(self._url)
            await self._follow(None, self._table.match)
            self._table.followers.append(self._follow)

    async def close(self) -> None:
        if isinstance(self._table, Table) and self._follow in self._table.followers:
            self._table.followers.remove(self._follow)
        self._line.socket.close()

    async def follow_calls(self) -> None:
        assert isinstance(self._line, Line)
        await self._line.request(FollowCalls())

    async def _follow(self, last: str | None, code: str) -> None:
        assert isinstance(self._line, Line)
        if last:
            await self._line.request(Unwatch(match=last))
        await self._line.request(Watch(match=code))

    def _hear(self, event: AnyEvent) -> None:
        if event.match == self.match and event.seq != self.seq + 1:
            self._table.meter.problem("A spectator missed an event.")
        self.match, self.seq = event.match, event.seq
        self.events += 1
