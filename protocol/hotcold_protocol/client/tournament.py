"""One tournament as one client sees it: its board, the player's place, and the tables to play."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from hotcold_protocol.client.address import Target, read_server
from hotcold_protocol.client.connection import Connection
from hotcold_protocol.client.game import Game
from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.stage import Stage
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments.reports import (
    Progress,
    TournamentBoard,
    TournamentPlace,
    YourTable,
)
from hotcold_protocol.wire.tournaments.vocabulary import System

Join = Callable[[str], Awaitable[Game]]


def tournament_target(text: str) -> Target | None:
    """A tournament's code or link; None for anything else, such as a match's. A tournament's link
    with a broken code raises ValueError."""
    text = text.strip()
    link = re.fullmatch(r"(.+)/t/([^/?#]*)/?(?:[?#].*)?", text)
    code = read_code(link[2] if link else text)
    if is_tournament_code(code):
        return Target(code, read_server(link[1]) if link else None)
    if link:
        raise ValueError(_no_code(link[2]))
    return None


def tournament_link(server: str, code: str) -> str:
    return f"{server}/t/{code}"


def _no_code(text: str) -> str:
    return f"{text!r} is not a tournament's code, which is a T and six more letters and digits."


class Tournament:
    """A subscription to a tournament. `Client.create_tournament`, `enter` and `watch_tournament`
    give one."""

    place: TournamentPlace
    """Your own part in it."""

    def __init__(self, connection: Connection, code: str, join: Join) -> None:
        self.code = code
        self._connection, self._join = connection, join
        self._wants_board = False
        self._board: TournamentBoard | None = None
        self._sat_at: YourTable | None = None
        self._failure: Refusal | None = None
        self._change = asyncio.Event()

    @property
    def link(self) -> str:
        """What people open to enter or to watch."""
        return tournament_link(self._connection.server, self.code)

    @property
    def board(self) -> TournamentBoard:
        """The standings, the pairings and the tables in play."""
        if self._board is None:
            raise ValueError("This tournament was entered with board=False.")
        return self._board

    @property
    def table_waiting(self) -> bool:
        """Whether you have a table that `sit` has not taken you to."""
        now, last = self.place.table, self._sat_at
        # A table that a failover took away is opened again under its code, with a new time.
        return now is not None and not (
            last and (now.match, now.closes_at) == (last.match, last.closes_at)
        )

    async def changed(self) -> None:
        """Waits for a new board or place, or for the connection to break or come back."""
        if failure := self._failure or self._connection.failure:
            raise failure
        await self._change.wait()

    async def until(self, condition: Callable[["Tournament"], object]) -> None:
        while not condition(self):
            await self.changed()

    async def sit(self) -> Game | None:
        """Takes your seat at the table that waits for you. None if there is no such table, or if
        it has closed meanwhile."""
        self._sat_at = table = self.place.table
        try:
            return await self._join(table.match) if table else None
        except Refusal as refusal:
            if refusal.code not in ("match_full", "no_such_match"):
                raise
        return None

    async def tables(self) -> AsyncIterator[Game]:
        """Seats you at each of your tables in turn, until the end or until you are removed. In an
        own-pace race, it stops after your one table."""
        while not (self.place.ended or self.place.played) and self.place.status != "removed":
            if not self.table_waiting:
                await self.changed()
            elif game := await self.sit():
                yield game

    async def enter(self) -> None:
        """Enters, or returns after a withdrawal."""
        await self._connection.request(c.Enter(self.code))

    async def withdraw(self) -> None:
        await self._connection.request(c.Withdraw(self.code))

    async def challenge(self, player: str | None = None) -> None:
        """On a ladder, challenges this player or accepts their challenge. With none, asks for
        whoever is free."""
        await self._connection.request(c.Challenge(self.code, player))

    async def cancel_challenge(self, player: str | None = None) -> None:
        """Takes back your challenge, or declines this player's."""
        await self._connection.request(c.CancelChallenge(self.code, player))

    async def start(self) -> None:
        """As the organiser, starts with those who have entered."""
        await self._connection.request(c.StartTournament(self.code))

    async def remove(self, player: str) -> None:
        await self._connection.request(c.RemoveEntrant(self.code, player))

    async def award(self, table: str, winner: str | None) -> None:
        """As the organiser, gives the table with this match code to `winner`. None is a draw."""
        await self._connection.request(c.AwardTable(self.code, table, winner))

    async def replay(self, table: str) -> None:
        await self._connection.request(c.ReplayTable(self.code, table))

    async def end(self) -> None:
        await self._connection.request(c.EndTournament(self.code))

    async def hunts(self, round: int, *players: str) -> tuple[Stage, dict[str, str]]:
        """In an own-pace race, a number that you have finished as a stage, with its lanes' names.
        They are you, and these players or else the leaders."""
        ok = await self._connection.request(c.GetHunts(self.code, round, players))
        assert ok.stage
        return ok.stage, ok.names or {}

    async def see_numbers(self) -> tuple[int, ...]:
        """As an own-pace race's organiser, gives up playing it, and gives its numbers."""
        await self._connection.request(c.SeeNumbers(self.code))
        while not (self.board.own_pace and self.board.own_pace.secrets):
            await self.changed()
        return self.board.own_pace.secrets

    async def again(self) -> str:
        """As its organiser, opens the next race of the run, and gives its code."""
        return (await self._connection.request(c.RaceAgain(self.code))).tournament or ""

    async def progress(self) -> Progress:
        """As its organiser, each player's results in each race of the run."""
        ok = await self._connection.request(c.GetProgress(self.code))
        assert ok.progress
        return ok.progress

    async def _subscribe(self) -> None:
        await self._connection.request(c.WatchTournament(self.code, self._wants_board))

    def _notify(self) -> None:
        self._change.set()
        self._change.clear()


class FollowedTournaments:
    """The tournaments that one client follows."""

    def __init__(self, connection: Connection, join: Join) -> None:
        self._connection, self._join = connection, join
        self._all: dict[str, Tournament] = {}

    async def create(self, system: System, settings: dict[str, Any]) -> Tournament:
        if isinstance(game := settings.get("game"), dict):
            settings = {**settings, "game": c.TableGame(**game)}
        command = c.CreateTournament(system, **{"key": secrets.token_hex(8), **settings})
        return await self.follow((await self._connection.request(command)).tournament or "", True)

    async def enter(self, code_or_link: str, board: bool) -> Tournament:
        # An own-pace race that has closed passes us on to its next.
        ok = await self._connection.request(c.Enter(_code(code_or_link)))
        return await self.follow(ok.tournament or code_or_link, board)

    async def follow(self, code_or_link: str, board: bool) -> Tournament:
        code = _code(code_or_link)
        known = self._all.get(code)
        followed = self._all[code] = known or Tournament(self._connection, code, self._join)
        followed._wants_board |= board
        try:
            await followed._subscribe()
        except BaseException:
            if not known:
                self._all.pop(code, None)
            raise
        return followed

    async def unfollow(self, tournament: Tournament) -> None:
        self._all.pop(tournament.code, None)
        await self._connection.request(c.UnwatchTournament(tournament.code))

    def receive(self, message: TournamentBoard | TournamentPlace) -> None:
        if followed := self._all.get(message.tournament):
            if isinstance(message, TournamentBoard):
                followed._board = message
            else:
                followed.place = message
            followed._notify()

    def notify(self) -> None:
        for followed in self._all.values():
            followed._notify()

    async def resume(self) -> None:
        """Subscribes again on a new socket."""
        for followed in list(self._all.values()):
            try:
                await followed._subscribe()
            except Refusal as refusal:
                followed._failure = refusal
                followed._notify()


def _code(code_or_link: str) -> str:
    if target := tournament_target(code_or_link):
        return target.code
    raise ValueError(_no_code(code_or_link))
