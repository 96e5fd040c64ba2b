"""One run of `play` or `watch`: the current match, and what both interfaces do with it."""

import asyncio
from contextlib import suppress
from typing import NamedTuple, Protocol

from hotcold_protocol.client import Client, Game, Refusal
from hotcold_protocol.client.tournament import tournament_link
from hotcold_protocol.rules.room.absence import claim_refusal
from hotcold_protocol.rules.room.hosting import can_start_at
from hotcold_protocol.rules.room.succession import PATIENCE_MS
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.session.findings import Findings
from hotcold_protocol.terminal.session.inbox import Inbox
from hotcold_protocol.terminal.session.pacing import Moment, Pacer
from hotcold_protocol.terminal.text import briefing, outcomes, roster
from hotcold_protocol.wire.calls import Call
from hotcold_protocol.wire.commands import GetStage
from hotcold_protocol.wire.rooms import OpenMatch, Room
from hotcold_protocol.wire.stage import Stage
from hotcold_protocol.wire.vocabulary import BotLevel

_STAGE_WAIT_MS = 5_000
"""How long a spectator's screen holds a result back for a stage that has not come."""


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
    view: str | None = None
    tv: bool = False
    rest_after: float | None = None
    """Ends the session this many seconds after the match, and offers no rematch."""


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
        self.client, self.output, self.options = client, output, options
        self.me = client.player
        self.over = False
        self.gives_up = not options.interactive
        """Whether quitting may give up a solo game that has guesses. A person is asked first."""
        self.at_desk = False
        self.next_board: str | None = None
        """The tournament whose board the player asked for, which follows this session."""
        self.asked: Question | None = None
        self.unanswered: list[int] = []
        """The guesses that were entered, and that the server has not answered yet."""
        self.changed = asyncio.Event()
        """Set on each event and change of connection. An interface clears it before drawing."""
        self.exit_text: dict[str, list[str]] = {}
        """The last result and ghost link, which are printed after the full screen closes."""
        self.muted = False
        self.switching = False
        """Whether the move to another match is under way, so that a second press does nothing."""
        self.switched = asyncio.Event()
        self.skipped = asyncio.Event()
        """Set when a viewer of TV asks for another match."""
        self.inbox = Inbox(client, options.name, self._tells_of)
        self._begin(game)

    def _tells_of(self, call: Call) -> bool:
        """Whether this screen has its own way to say what a call says."""
        room, table = self.room, self.state.created.table
        if call.match == self.game.code:
            return True
        if call.over:
            # Old news can wait until the player is not in the middle of a race.
            return self.seated and self.state.round is not None and self.state.settings.seats > 1
        if call.kind == "table" and table and self.options.rest_after is not None:
            return call.tournament == table.tournament
        return call.kind == "rematch" and room is not None and call.match == room.current

    def _begin(self, game: Game) -> None:
        state = game.state
        self.game, self._began = game, self.client.now()
        self.findings = Findings(self.client, game)
        self.long_gone: frozenset[str] = frozenset()
        """Those who have had no connection for two checks in a row."""
        self.first_wall: str | None = None
        """The match that the room's host was at when this one came on the screen."""
        self.replaying = self.options.tv and state.ended is not None
        staged = self.replaying or not state.ended
        alone = state.settings.seats == 1 and state.seated(self.me)
        sealed = state.settings.rules.reverse or state.created.sealed_until
        self.pacer = Pacer(not self.replaying) if staged and not (alone or sealed) else None
        """None where there is no stage to show."""

    @property
    def state(self) -> Match:
        return self.game.state

    @property
    def room(self) -> Room | None:
        """None for the moment between subscribing and the server's first word on the room."""
        return self.game.room

    @property
    def away(self) -> frozenset[str]:
        """Who is not connected, leaving out those who are only arriving or reconnecting."""
        state = self.state
        logged = frozenset() if state.ended else state.away - {self.me}
        return logged | (self.long_gone & roster.disconnected(state, self.room))

    @property
    def may_claim(self) -> bool:
        return bool(self.state.away) and claim_refusal(self.state, self.me) is None

    @property
    def alone(self) -> bool:
        """Whether this is the player's own solo game, which quitting gives up."""
        return self.state.settings.seats == 1 and self.state.host == self.me and self.seated

    @property
    def has_guessed(self) -> bool:
        hunts = (round.hunts.get(self.me) for round in self.state.rounds)
        return any(hunt and hunt.clues for hunt in hunts)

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
        if round is None and state.host != self.me:
            since = can_start_at(state, self.me)
            return since is not None and self.client.now() >= since
        due = round is None or (
            settings.manual_start and round.ended is not None and round.number < settings.rounds
        )
        return state.host == self.me and due and not state.ended

    @property
    def kept_waiting(self) -> bool:
        return self.seated and self.client.now() >= self.state.waiting_since + PATIENCE_MS

    @property
    def may_rematch(self) -> bool:
        if self.options.rest_after is not None:
            return False
        played = self.state.seated(self.me) or self.state.host == self.me
        return self.room.you.can_rematch if self.room and not self.played_once else played

    @property
    def board_offered(self) -> str | None:
        """The tournament of the player's finished table, unless its board comes back by itself."""
        state, table = self.state, self.state.created.table
        played = state.ended and state.ever_seated(self.me) and self.options.rest_after is None
        return table.tournament if table and played else None

    @property
    def moved_on(self) -> bool:
        """Whether the room has a newer match than this one."""
        return self.room is not None and self.room.current != self.game.code

    @property
    def wall_moved(self) -> bool:
        """Whether the host has gone on to a rematch while this screen was watching. A viewer who
        came later opened an old link on purpose, and stays with its result."""
        return self.room is not None and self.first_wall not in (None, self.room.wall)

    @property
    def moment(self) -> Moment | None:
        """What is on the stage. A player has one only while they wait with the number found."""
        if self.pacer is None:
            return None
        moment = self.pacer.advance(self.game.stages, self.client.now())
        if moment is None or not self.state.seated(self.me):
            return moment
        # A sprint's finder waits only for a photo finish, too briefly to change the screen for.
        duel = self.state.settings.format == "duel"
        waiting = duel and self.phase.open and moment.stage.round == self.phase.round
        return moment if waiting and not self.game.turn else None

    @property
    def stage_is_playing(self) -> bool:
        """Whether a spectator has a finished round still to see, whose result must not show yet."""
        ended = outcomes.last_ended(self.state)
        if not (self.pacer and ended and self.options.full_screen) or self.state.seated(self.me):
            return False
        self.pacer.advance(self.game.stages, self.client.now())
        # A round's stage comes a moment after its end.
        expected = self.client.now() < max(ended.at, self._began) + _STAGE_WAIT_MS
        return self.pacer.playing or (expected and self.pacer.round < ended.round)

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
    def link_for_friends(self) -> str:
        """Nobody else can sit at a tournament's table, so there it is the tournament's link."""
        table = self.state.created.table
        return tournament_link(self.client.server, table.tournament) if table else self.game.link

    @property
    def invitation(self) -> list[str]:
        server, own = self.client.server, self.options.own_server
        nameless = not (self.options.name or self.options.watching or self.options.guest)
        return briefing.invitation(self.state, self.link_for_friends, server, own, nameless)

    def quit(self) -> None:
        self.over = True
        self.changed.set()

    async def other_matches(self) -> list[OpenMatch]:
        return [row for row in await self.client.open_matches() if row.match != self.game.code]

    async def stage_of(self, round: int) -> Stage | None:
        """The stage of a finished round, fetched if it has not been sent."""
        game = self.game
        known = game.stages.get(round)
        if known is None or known.live:
            with suppress(Refusal):
                if known := (await self.client.request(GetStage(game.code, round))).stage:
                    game.stages[round] = known
        return known if known and not known.live else None

    async def switch_to(self, following: Game) -> None:
        game = self.game
        self._begin(following)
        self.switched.set()
        if following.code != game.code:
            await self.client.unwatch(game)
