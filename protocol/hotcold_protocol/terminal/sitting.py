"""One run of `play` or `watch`: the match in hand, whichever interface shows it."""

import asyncio
from contextlib import suppress
from typing import NamedTuple, Protocol

from hotcold_protocol.analysis.verify import Verification, verify
from hotcold_protocol.client import Client, Disconnected, Game, Refusal
from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal import briefing, outcomes
from hotcold_protocol.terminal.records import records
from hotcold_protocol.terminal.waiting import first_of
from hotcold_protocol.wire.events import MatchEnded, RoundEnded
from hotcold_protocol.wire.vocabulary import BotLevel

ROLLED_BACK = "The server lost its latest moves, so the match goes on from an earlier point."
_LEAVING_SECONDS = 2
_SAVED = (
    "The server stops with this program, and the match is saved.",
    "Nobody can play until you are back, but a round's clock runs on.",
)
_GONE = "The server stops with this program. It keeps no games, so the match is gone."


class Voice(Protocol):
    """How an interface tells the player what no event says."""

    def say(self, sentence: str) -> None: ...

    def show(self, title: str, lines: list[str]) -> None: ...

    def connection(self, online: bool) -> None: ...


class Visit(NamedTuple):
    """What the command line said, besides which match to enter."""

    name: str | None = None
    own_server: bool = False
    bot_level: BotLevel = "steady"
    watching: bool = False
    forgetful: bool = False
    """Whether the program's own server has nowhere to keep games."""
    guest: bool = False
    """Whether the player's identity could not be saved, so that they cannot come back."""
    warnings: tuple[str, ...] = ()
    """The folders that could not be written, and what follows from each."""


class Sitting:
    def __init__(self, client: Client, game: Game, voice: Voice, visit: Visit) -> None:
        self.client, self.game, self.voice, self.visit = client, game, voice, visit
        self.me = client.player
        self.over = False
        self.earlier: Match | None = None
        self.stirred = asyncio.Event()
        """Set by every change. The interface clears it before it looks."""
        self.keepsakes: dict[str, list[str]] = {}
        """The last result and ghost link, to leave on the terminal when the full screen closes."""
        self._moved = asyncio.Event()
        self._moving = False
        self._check: tuple[RoundEnded, Verification] | None = None
        self._records: tuple[MatchEnded, list[str]] | None = None

    @property
    def state(self) -> Match:
        return self.game.state

    @property
    def seated(self) -> bool:
        return self.state.seated(self.me) and not self.state.ended

    @property
    def hosting(self) -> bool:
        """Whether there is a room to lead: the host of a game alone has none."""
        state = self.state
        alone = state.settings.seats == 1 and state.seated(self.me)
        return state.host == self.me and not state.ended and not alone

    @property
    def may_start(self) -> bool:
        state = self.state
        round, settings = state.round, state.settings
        due = round is None or (
            settings.manual_start and round.ended is not None and round.number < settings.rounds
        )
        return state.host == self.me and due and not state.ended

    @property
    def played_once(self) -> bool:
        """Whether the match is over, and of a kind that has no rematch."""
        return bool(self.state.ended) and self.state.created.kind in ("daily", "ghost_race")

    @property
    def counting_down(self) -> bool:
        state = self.state
        return state.round is not None and state.round.started is None and not state.ended

    @property
    def check(self) -> Verification | None:
        """What `verify` said of the log, if it has seen the last finished round."""
        current = self._check and self._check[0] == outcomes.last_ended(self.state)
        return self._check[1] if self._check and current else None

    @property
    def records(self) -> list[str]:
        return self._records[1] if self._records and self._records[0] == self.state.ended else []

    @property
    def invitation(self) -> list[str]:
        server, own = self.client.server, self.visit.own_server
        nameless = not (self.visit.name or self.visit.watching or self.visit.guest)
        return briefing.invitation(self.state, self.game.link, server, own, nameless)

    def quit(self) -> None:
        self.over = True
        self.stirred.set()

    async def follow(self) -> None:
        """Stirs at each change, from match to match. It ends only by raising."""
        while True:
            self._moved.clear()
            await first_of(self._follow(self.game), self._moved.wait())

    async def _follow(self, game: Game) -> None:
        online, log = True, game.events
        while True:
            if online != self.client.online:
                online = self.client.online
                self.voice.connection(online)
            if log is not game.events:
                log = game.events
                self.voice.say(ROLLED_BACK)
            self.stirred.set()
            await game.changed()

    async def verify(self) -> None:
        """Checks the finished rounds, once their clues are here whole."""
        game, ended = self.game, outcomes.last_ended(self.state)
        if ended and self.check is None:
            # Without the whole clues there is no verdict, and the next change tries again.
            with suppress(Refusal):
                await game.reveal()
                self._check = ended, verify(game.events)

    async def count_records(self) -> None:
        state = self.state
        if state.ended and not (self._records and self._records[0] == state.ended):
            try:
                lines = await records(self.client, state)
            except (Refusal, Disconnected) as error:
                lines = [f"Your records are out of reach. {error}"]
            self._records = state.ended, lines

    async def move_on(self) -> None:
        """Goes to the rematch; after a number that is played only once, to a new game alone."""
        if self._moving:
            return
        self._moving = True
        game, state, was = self.game, self.state, self.state.settings
        try:
            if self.visit.watching and state.next:
                following = await self.client.watch(state.next)
            elif self.played_once:
                # A fixed range is the server's to fill in: the mode may have another by now.
                span = {} if was.rules.fixed_range else {"low": was.low, "high": was.high}
                following = await self.client.create(
                    mode=was.mode, challenge=was.challenge, assist=was.assist, **span
                )
            else:
                following = await self.client.rematch(game)
            self.game, self.earlier = following, state
            self._moved.set()
            await self.client.unwatch(game)
        finally:
            self._moving = False

    async def get_up(self) -> list[str]:
        """Leaves a game played alone, or as a guest whom the others would wait for in vain. Any
        other keeps its place, and this says how to return."""
        state = self.state
        if not (self.seated or self.hosting):
            return []
        flags = ["--name", self.visit.name] if self.visit.name else []
        link = match_link(self.client.server, state.code)
        alone = state.settings.seats == 1 and state.host == self.me and self.seated
        if alone or self.visit.guest:
            with suppress(Refusal, Disconnected, TimeoutError):
                async with asyncio.timeout(_LEAVING_SECONDS):
                    await self.game.leave()
                    ended = outcomes.last_ended(self.state) if self.state.ended else None
                    secret = f" {outcomes.reveal(ended)}" if ended and not ended.outcome else ""
                    return [f"You left the game.{secret}"]
        if self.visit.forgetful:
            return [_GONE]
        if self.visit.guest:
            return ["Your identity was not saved, so you cannot come back to this match."]
        kept = "Your seat is kept." if self.seated else "You are still the host."
        said = _SAVED if self.visit.own_server else ()
        flags += [] if self.seated else ["--no-seat"]
        command = briefing.command_line("play", link, *flags)
        return [*said, f"{kept} To come back:", f"  {command}"]
