"""One run of `play` or `watch`: the current match, and what both interfaces do with it."""

import asyncio
from contextlib import suppress
from typing import NamedTuple, Protocol

from hotcold_protocol.analysis.verify import Verification, verify
from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.client import Client, Disconnected, Game, Refusal
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.succession import PATIENCE_MS
from hotcold_protocol.terminal import briefing, outcomes
from hotcold_protocol.terminal.records import records
from hotcold_protocol.terminal.waiting import first_of
from hotcold_protocol.wire.commands import TakeOver
from hotcold_protocol.wire.events import MatchEnded, RoundEnded
from hotcold_protocol.wire.rooms import OpenMatch, Room
from hotcold_protocol.wire.vocabulary import BotLevel

ROLLED_BACK = "The server lost its latest moves, so the match goes on from an earlier point."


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
    invitation: str | None = None
    full_screen: bool = False
    interactive: bool = False
    """Whether a person is typing, who can be asked a question. A pipe cannot."""


class Phase(NamedTuple):
    """A stretch of a match in which a key press means one thing."""

    match: str
    round: int
    open: bool


class Question(NamedTuple):
    """A warning that waits for a yes before `line` is run."""

    text: str
    line: str
    phase: Phase


class PlaySession:
    def __init__(self, client: Client, game: Game, output: Output, options: PlayOptions) -> None:
        self.client, self.game, self.output, self.options = client, game, output, options
        self.me = client.player
        self.over = False
        self.at_desk = False
        self.asked: Question | None = None
        self.unanswered: list[int] = []
        """The guesses that were entered, and that the server has not answered yet."""
        self.changed = asyncio.Event()
        """Set on each event and change of connection. An interface clears it before drawing."""
        self.exit_text: dict[str, list[str]] = {}
        """The last result and ghost link, which are printed after the full screen closes."""
        self._switched = asyncio.Event()
        self._switching = False
        self._first_wall: str | None = None
        self._check: tuple[RoundEnded, Verification] | None = None
        self._records: tuple[MatchEnded, list[str]] | None = None

    @property
    def state(self) -> Match:
        return self.game.state

    @property
    def room(self) -> Room | None:
        """None until the server has said, which hotcold 0.1 never does."""
        return self.game.room

    @property
    def phase(self) -> Phase:
        state = self.state
        return Phase(state.code, len(state.rounds), bool(state.round and state.round.open))

    @property
    def question(self) -> Question | None:
        """A question lapses when the round changes, since its yes would then mean another act."""
        return self.asked if self.asked and self.asked.phase == self.phase else None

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
        # The rematch of a quick match has no host, so one whose rival stays away may start it.
        stands_in = state.host is None and state.created.room is not None and self.kept_waiting
        return (state.host == self.me or stands_in) and due and not state.ended

    @property
    def kept_waiting(self) -> bool:
        return self.seated and self.client.now() >= self.state.waiting_since + PATIENCE_MS

    @property
    def may_rematch(self) -> bool:
        played = self.state.seated(self.me) or self.state.host == self.me
        return self.room.you.can_rematch if self.room and not self.played_once else played

    @property
    def moved_on(self) -> bool:
        """Whether the room has a newer match than this one."""
        return self.room.current != self.game.code if self.room else self.state.next is not None

    @property
    def wall_moved(self) -> bool:
        """Whether the host has gone on to a rematch while this screen was watching. If that was
        before, this is an old link, and its own result is what the viewer came for."""
        if self.room is None or self._first_wall is None:
            return False
        return self.room.wall != self._first_wall

    @property
    def between_rounds(self) -> bool:
        """Whether a round has ended, and no other is open."""
        return not self.phase.open and outcomes.last_ended(self.state) is not None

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
        first = self.game
        while True:
            self._switched.clear()
            game = self.game
            room = self._follow_room(game, mention_others=game is first)
            await first_of(self._follow(game), room, self._switched.wait())

    async def _follow_room(self, game: Game, mention_others: bool) -> None:
        # hotcold 0.1 refuses these commands, and a game there goes on without them.
        with suppress(Refusal):
            self._first_wall = (await game.follow_room(self.options.invitation)).wall
            self.changed.set()
            playing = self.options.interactive and not self.options.watching
            if mention_others and playing and (others := await self.other_matches()):
                self.output.say(f"You have {counted(len(others), 'other open match')}: /matches")
        await self._answer_calls(game)

    async def _answer_calls(self, game: Game) -> None:
        """A host who is connected stays the host, without having to watch for a call."""
        while True:
            called = await game.until(lambda state: state.call and state.host == self.me)
            with suppress(Refusal):
                await self.client.request(TakeOver(game.code))
            while game.state.call == called.call:
                await game.changed()

    async def other_matches(self) -> list[OpenMatch]:
        return [row for row in await self.client.open_matches() if row.match != self.game.code]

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
        game, was = self.game, self.state.settings
        try:
            if self.moved_on and not self.may_rematch:
                following = await self.client.watch(self._next_to_watch())
            elif self.played_once:
                # Let the server fill in a fixed range: the mode's may have changed since.
                span = {} if was.rules.fixed_range else {"low": was.low, "high": was.high}
                following = await self.client.create(
                    mode=was.mode, challenge=was.challenge, assist=was.assist, **span
                )
            else:
                following = await self.client.rematch(game)
            self.game, self._first_wall = following, None
            self._switched.set()
            await self.client.unwatch(game)
        finally:
            self._switching = False

    def _next_to_watch(self) -> str:
        if self.room is None:
            return self.state.next or ""
        return self.room.wall if self.wall_moved else self.room.current
