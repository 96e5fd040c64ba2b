"""One run of `play` or `watch`: the current match, and what both interfaces do with it."""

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


class Output(Protocol):
    """How an interface shows text that comes from no event, such as an error or the help."""

    def say(self, sentence: str) -> None: ...

    def show(self, title: str, lines: list[str]) -> None: ...

    def connection(self, online: bool) -> None: ...


class PlayOptions(NamedTuple):
    """What the command line said, besides which match to enter."""

    name: str | None = None
    own_server: bool = False
    bot_level: BotLevel = "steady"
    watching: bool = False
    in_memory: bool = False
    """Whether the program's own server has nowhere to keep games."""
    guest: bool = False
    """Whether the player's identity could not be saved, so that they cannot come back."""
    warnings: tuple[str, ...] = ()
    """The folders that could not be written, and what follows from each."""


class PlaySession:
    def __init__(self, client: Client, game: Game, output: Output, options: PlayOptions) -> None:
        self.client, self.game, self.output, self.options = client, game, output, options
        self.me = client.player
        self.over = False
        self.earlier: Match | None = None
        self.changed = asyncio.Event()
        """Set on each event and change of connection. An interface clears it before drawing."""
        self.exit_text: dict[str, list[str]] = {}
        """The last result and ghost link, which are printed after the full screen closes."""
        self._switched = asyncio.Event()
        self._switching = False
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
        """Whether the player hosts a match for others. A solo game has nobody to host."""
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
        server, own = self.client.server, self.options.own_server
        nameless = not (self.options.name or self.options.watching or self.options.guest)
        return briefing.invitation(self.state, self.game.link, server, own, nameless)

    def quit(self) -> None:
        self.over = True
        self.changed.set()

    async def follow(self) -> None:
        """Sets `changed` whenever the current match changes. It runs until it is cancelled, or
        raises because the connection or the match is lost."""
        while True:
            self._switched.clear()
            await first_of(self._follow(self.game), self._switched.wait())

    async def _follow(self, game: Game) -> None:
        online, log = True, game.events
        while True:
            if online != self.client.online:
                online = self.client.online
                self.output.connection(online)
            if log is not game.events:
                log = game.events
                self.output.say(ROLLED_BACK)
            self.changed.set()
            await game.changed()

    async def verify(self) -> None:
        """Verifies the finished rounds, after fetching the clues that were hidden during them."""
        game, ended = self.game, outcomes.last_ended(self.state)
        if ended and self.check is None:
            # If the clues cannot be fetched, nothing is verified until the next change.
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

    async def play_again(self) -> None:
        """Goes to the rematch. A daily number or a ghost race has none, so a solo game follows."""
        if self._switching:
            return
        self._switching = True
        game, state, was = self.game, self.state, self.state.settings
        try:
            if self.options.watching and state.next:
                following = await self.client.watch(state.next)
            elif self.played_once:
                # Let the server fill in a fixed range: the mode's may have changed since.
                span = {} if was.rules.fixed_range else {"low": was.low, "high": was.high}
                following = await self.client.create(
                    mode=was.mode, challenge=was.challenge, assist=was.assist, **span
                )
            else:
                following = await self.client.rematch(game)
            self.game, self.earlier = following, state
            self._switched.set()
            await self.client.unwatch(game)
        finally:
            self._switching = False

    async def close(self) -> list[str]:
        """The lines to print on quitting. A solo player gives up the seat, and so does a guest,
        who could never return to it. Anyone else keeps it, and is told how to come back."""
        state = self.state
        if not (self.seated or self.hosting):
            return []
        flags = ["--name", self.options.name] if self.options.name else []
        link = match_link(self.client.server, state.code)
        alone = state.settings.seats == 1 and state.host == self.me and self.seated
        if alone or self.options.guest:
            with suppress(Refusal, Disconnected, TimeoutError):
                async with asyncio.timeout(_LEAVING_SECONDS):
                    await self.game.leave()
                    ended = outcomes.last_ended(self.state) if self.state.ended else None
                    secret = f" {outcomes.reveal(ended)}" if ended and not ended.outcome else ""
                    return [f"You left the game.{secret}"]
        if self.options.in_memory:
            return [_GONE]
        if self.options.guest:
            return ["Your identity was not saved, so you cannot come back to this match."]
        kept = "Your seat is kept." if self.seated else "You are still the host."
        said = _SAVED if self.options.own_server else ()
        flags += [] if self.seated else ["--no-seat"]
        command = briefing.command_line("play", link, *flags)
        return [*said, f"{kept} To come back:", f"  {command}"]
