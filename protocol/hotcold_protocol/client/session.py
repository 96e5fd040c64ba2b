"""A player's connection to a server, and the commands that give a `Game`."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any

from hotcold_protocol.client.address import DEFAULT_SERVER, read_server, read_target
from hotcold_protocol.client.calls import FollowedCalls
from hotcold_protocol.client.connection import Connection, Disconnected, Pushed
from hotcold_protocol.client.game import Game
from hotcold_protocol.client.tournament import FollowedTournaments, Tournament
from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.calls import Calls, OwnTournament
from hotcold_protocol.wire.replies import Ok, Refusal, Reset
from hotcold_protocol.wire.rooms import OpenMatch, Room
from hotcold_protocol.wire.stage import Crowd, Stage
from hotcold_protocol.wire.tournaments.reports import TournamentBoard, TournamentPlace
from hotcold_protocol.wire.tournaments.vocabulary import System
from hotcold_protocol.wire.vocabulary import BotLevel

SUBSCRIPTIONS = 32
"""How many matches a server lets one socket follow."""

_RELEASED = "This finished match gave up its subscription to a newer one. Watch it to follow it."


@asynccontextmanager
async def connect(
    server: str = DEFAULT_SERVER,
    *,
    name: str | None = None,
    token: str | None = None,
    bot: bool = False,
    patience: float = 60,
) -> AsyncIterator["Client"]:
    """Connects as the player with this `token`, or as a new one.

    A broken connection or an `unavailable` store is tried again for `patience` seconds.
    """
    client = Client(read_server(server), c.Hello(name, token, bot), patience)
    await client._connection.open()
    try:
        yield client
    finally:
        await client._close()


class Client:
    """One player at one server. `connect` gives one."""

    def __init__(self, server: str, hello: c.Hello, patience: float) -> None:
        self.server = server
        self._connection = Connection(
            server, hello, patience, self._receive, self._unreadable, self._status_changed
        )
        self._games: dict[str, Game] = {}
        self._tournaments = FollowedTournaments(self._connection, self.join)
        self._calls = FollowedCalls(self._connection)
        self._tasks: set[asyncio.Task[None]] = set()
        # The code of each match that is being subscribed to; None for one that is being created.
        self._subscribing: list[str | None] = []
        self._freeing = asyncio.Lock()

    @property
    def player(self) -> str:
        """Your public id, as events give it."""
        return self._connection.welcome.player

    @property
    def name(self) -> str:
        return self._connection.welcome.name

    @property
    def name_refused(self) -> bool:
        """Whether the server blocks the name that you gave, so that `name` is a made-up one."""
        return self._connection.welcome.name_refused

    @property
    def token(self) -> str:
        """Your identity. Keep it to connect as the same player again, and keep it private."""
        return self._connection.welcome.token

    @property
    def online(self) -> bool:
        return self._connection.online

    @property
    def delayed_by(self) -> str | None:
        """The server's reason, while a command that it could not take is being tried again."""
        return self._connection.delayed_by

    def now(self) -> int:
        """The server's time in milliseconds, whatever this machine's clock says."""
        return self._connection.now()

    async def request(self, command: c.Command) -> Ok:
        """Sends any command of the protocol. An error raises `Refusal`."""
        if not isinstance(command, c.Create | c.Join | c.Watch):
            return await self._connection.request(command)
        code = None if isinstance(command, c.Create) else read_code(command.match)
        self._subscribing.append(code)
        try:
            await self._free_subscriptions()
            return await self._connection.request(command)
        finally:
            self._subscribing.remove(code)

    async def set_name(self, name: str) -> str:
        """Stores your name at the server, and gives it as the server took it."""
        await self.request(c.SetName(name))
        return self.name

    async def create(self, **settings: Any) -> Game:
        """Opens a match. The arguments are the fields of the `create` command."""
        return await self._subscribe(c.Create(**{"key": secrets.token_hex(8), **settings}))

    async def join(self, match: str, invitation: str | None = None) -> Game:
        """Takes a seat in the match with this code or link, or returns to yours."""
        target = read_target(match)
        return await self._subscribe(
            c.Join(target.code, invitation=invitation or target.invitation)
        )

    async def watch(self, match: str, view: str | None = None) -> Game:
        """Follows the match with this code or link, without a seat. A view link, or its `view`,
        adds the clues that its maker shares."""
        target = read_target(match)
        return await self._subscribe(c.Watch(target.code, view=view or target.view))

    async def unwatch(self, game: Game | Tournament) -> None:
        """Stops following a match or a tournament. A seat or an entry stays."""
        if isinstance(game, Tournament):
            await self._tournaments.unfollow(game)
            return
        self._games.pop(game.code, None)
        await self.request(c.Unwatch(game.code))

    async def rematch(self, game: Game, *, hold_start: bool = False) -> Game:
        """Moves from any ended match of a room to its open one, which is opened if need be. With
        `hold_start` from the host, it waits for their `start` even when the seats are full."""
        following = await self._follow(c.Rematch(game.code, hold_start))
        await self.unwatch(game)
        return following

    async def quick(
        self, bot: BotLevel | None = None, *, rush: bool = False, listed: bool = False
    ) -> Game:
        """Waits for a stranger to race, or with `bot` plays that bot at once. It is a duel, or a
        `rush`, and is public if both allow it to be `listed`."""
        return await self._follow(c.Quick(bot, rush, listed))

    async def daily(self) -> Game:
        """Your one try at today's number."""
        return await self._follow(c.Daily())

    async def race_ghost(self, offer: str) -> Game:
        """Races the ghost behind this code or link."""
        return await self._follow(c.RaceGhost(read_target(offer).code))

    async def open_matches(self) -> tuple[OpenMatch, ...]:
        """The unfinished matches in which you have a seat or are the host, newest first."""
        return (await self.request(c.GetOpen())).open or ()

    async def open_tournaments(self) -> tuple[OwnTournament, ...]:
        """The unfinished tournaments that you organise or have entered, newest first."""
        return (await self.request(c.GetOpen())).tournaments or ()

    async def follow_calls(self) -> FollowedCalls:
        """What waits for you anywhere on the server, kept up to date from now on."""
        await self._calls._follow()
        return self._calls

    async def create_tournament(self, system: System, **settings: Any) -> Tournament:
        """Opens a tournament, and does not enter it. The arguments are the fields of the
        `create_tournament` command, with `game` as a dict."""
        return await self._tournaments.create(system, settings)

    async def enter(self, tournament: str, *, board: bool = True) -> Tournament:
        """Enters the tournament with this code or link. A bot seldom needs the `board`."""
        return await self._tournaments.enter(tournament, board)

    async def watch_tournament(self, tournament: str) -> Tournament:
        """Follows the tournament with this code or link, without entering."""
        return await self._tournaments.follow(tournament, board=True)

    async def _follow(self, command: c.Command) -> Game:
        return await self.watch((await self.request(command)).match or "")

    async def _subscribe(self, command: c.Create | c.Join | c.Watch) -> Game:
        ok = await self.request(command)
        game = self._games[ok.match or ""]
        if game._unreadable:
            await self.unwatch(game)
            raise game._unreadable
        game.invitation = ok.invitation
        game._view = command.view if isinstance(command, c.Watch) else None
        await game._follow_again()
        return game

    async def _free_subscriptions(self) -> None:
        """Unwatches finished matches until the new subscriptions fit. The oldest go first, since
        a rematch may still be offered in a recent one."""
        async with self._freeing:
            while self._subscriptions_needed() > SUBSCRIPTIONS and (
                game := self._longest_finished()
            ):
                # Fetch its hidden clues now: that needs the subscription.
                await self._reveal(game)
                if game.code not in self._subscribing:
                    game._failure = Refusal("limit_reached", _RELEASED)
                    game._notify()
                    # A match that the server has lost holds no subscription anyway.
                    with suppress(Refusal):
                        await self.unwatch(game)

    def _subscriptions_needed(self) -> int:
        return len({*self._games, *filter(None, self._subscribing)}) + self._subscribing.count(None)

    def _longest_finished(self) -> Game | None:
        ends = {
            game: game.state.ended.at
            for game in self._games.values()
            if game.events and game.state.ended and game.code not in self._subscribing
        }
        return min(ends, key=ends.__getitem__, default=None)

    def _receive(self, message: Pushed) -> None:
        if isinstance(message, Calls):
            self._calls._receive(message)
            return
        if isinstance(message, TournamentBoard | TournamentPlace):
            self._tournaments.receive(message)
            return
        if isinstance(message, Room | Crowd | Stage):
            if followed := self._games.get(message.code):
                followed._update(message)
            return
        game = self._games.get(message.match)
        if game is None:
            # A backlog comes before the `ok` that names its match.
            if isinstance(message, Reset) or message.seq != 1:
                return
            game = self._games[message.match] = Game(self._connection, message.match)
        if game._unreadable:
            return
        if isinstance(message, Reset):
            self._in_background(self._resume(game, after=0))
        makers = game._possible_link_makers()
        if game._receive(message):
            self._in_background(self._reveal(game))
        if makers - game._possible_link_makers():
            # A view link has ended. Drop the live stage and subscribe again: the server sends it
            # back if this client's own link still works.
            game.stages = {round: stage for round, stage in game.stages.items() if not stage.live}
            self._in_background(self._resume(game, len(game.events)))

    def _unreadable(self, code: str, refusal: Refusal) -> None:
        """Stops following a match at an event that cannot be read, even at its first."""
        if code not in self._games and not self._subscribing:
            return
        game = self._games.setdefault(code, Game(self._connection, code))
        game._unreadable = game._unreadable or refusal
        game._notify()

    def _status_changed(self) -> None:
        self._tournaments.notify()
        self._calls._notify()
        if self.online:
            self._in_background(self._tournaments.resume())
            self._in_background(self._calls._resume())
        for game in self._games.values():
            game._notify()
            if self.online and not game._unreadable:
                self._in_background(self._resume(game, len(game.events)))

    async def _resume(self, game: Game, after: int) -> None:
        """Subscribes again. If a rollback has taken the match away, the game fails here."""
        try:
            if self._games.get(game.code) is game:
                await game._subscribe(after)
        except Refusal as refusal:
            game._failure = refusal
            game._notify()
        else:
            await self._reveal(game)

    async def _reveal(self, game: Game) -> None:
        # A failure does no harm: the next round's end tries again.
        with suppress(Refusal):
            if self._games.get(game.code) is game:
                await game.reveal()

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_done)

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        with suppress(Disconnected, asyncio.CancelledError):
            task.result()

    async def _close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self._connection.close()
