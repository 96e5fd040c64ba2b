"""One match as one client sees it: its events so far, their state, and the moves."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable

from msgspec import Struct
from msgspec.structs import replace

from hotcold_protocol.client.address import match_link, view_link
from hotcold_protocol.client.connection import Connection
from hotcold_protocol.rules.evolve import evolve, fold
from hotcold_protocol.rules.state import Hunt, Match
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.events import AnyEvent, Clue, MatchEnded, RoundEnded, RoundStarted
from hotcold_protocol.wire.replies import Ok, Refusal, Reset
from hotcold_protocol.wire.rooms import Room
from hotcold_protocol.wire.stage import Crowd, Reacted, Stage
from hotcold_protocol.wire.vocabulary import Direction, Ranges, Settings

_MOST_REACTIONS = 100


class Turn(Struct, frozen=True):
    """All that a player knows when it is time to guess."""

    settings: Settings
    round: int
    clues: tuple[Clue, ...]
    possible: Ranges
    attempts_left: int | None


def turn_of(state: Match, player: str) -> Turn | None:
    """The player's turn, if they can guess now (in reverse mode: answer)."""
    round = state.round
    hunt = round.hunts.get(player) if round and round.open else None
    if round is None or hunt is None or hunt.status != "playing":
        return None
    return Turn(state.settings, round.number, hunt.clues, hunt.possible, hunt.attempts_left)


def _is_fuller(again: AnyEvent, known: AnyEvent) -> bool:
    """Whether an event that comes again may replace the one that is known.

    Only a clue and a round's end are ever sent with fields hidden. No other event may change,
    or a server could swap a commitment after the fact.
    """
    return isinstance(again, Clue | RoundEnded) and type(again) is type(known) and again != known


def _is_same_move(again: AnyEvent, known: AnyEvent) -> bool:
    """Whether a log that is sent afresh still has this event, perhaps with a name erased."""
    if isinstance(known, RoundStarted):
        return again == known
    return type(again) is type(known) and again.at == known.at


class Game:
    """A subscription to a match. `Client.create`, `join` and `watch` give one."""

    def __init__(self, connection: Connection, code: str) -> None:
        self.code = code
        self.invitation: str | None = None
        self.events: list[AnyEvent] = []
        """The log as this viewer may see it. A finished round's clues are replaced, whole."""
        self.room: Room | None = None
        """The room as it is now, once `follow_room` has been called."""
        self.watchers = 0
        self.reactions: deque[Reacted] = deque(maxlen=_MOST_REACTIONS)
        """The latest reactions, oldest first. Take each off as you use it."""
        self.stages: dict[int, Stage] = {}
        """The stages by round, once `follow_stage` has been called. A live one is kept whole."""
        self._view: str | None = None
        self._connection = connection
        # The server forgets these commands at each new subscription, so they are sent again.
        self._follows: dict[type[c.Command], c.Command] = {}
        self._state: Match | None = None
        self._folded = 0
        # This is `events` itself, except while the log comes afresh after a `reset`.
        self._log: list[AnyEvent] = self.events
        self._resets = 0
        self._failure: Exception | None = None
        self._unreadable: Refusal | None = None
        self._change = asyncio.Event()
        self._turn_round: int | None = None

    @property
    def link(self) -> str:
        """What a friend opens to take a seat."""
        return match_link(self._connection.server, self.code, self.invitation)

    @property
    def state(self) -> Match:
        """The match as of the last event."""
        if self._state is None:
            self._state, self._folded = fold(self.events), len(self.events)
        for event in self.events[self._folded :]:
            self._state = evolve(self._state, event)
        self._folded = len(self.events)
        return self._state

    @property
    def turn(self) -> Turn | None:
        """Your turn, if you can guess now."""
        return turn_of(self.state, self._connection.welcome.player)

    async def changed(self) -> None:
        """Waits for the next message about this match, or a change of the connection."""
        if failure := self._unreadable or self._failure or self._connection.failure:
            raise failure
        await self._change.wait()

    async def until(self, condition: Callable[[Match], object]) -> Match:
        """Waits until the state meets the condition."""
        while not condition(self.state):
            await self.changed()
        return self.state

    async def __aiter__(self) -> AsyncIterator[AnyEvent]:
        """Each event from the first to `match_ended`; from the first again after a rollback."""
        given, resets = 0, self._resets
        while True:
            if resets != self._resets:
                given, resets = 0, self._resets
            if given == len(self.events):
                await self.changed()
                continue
            event = self.events[given]
            given += 1
            yield event
            if isinstance(event, MatchEnded):
                return

    async def turns(self) -> AsyncIterator[Turn]:
        """Yields whenever you can guess, until the match ends."""
        try:
            while not self.state.ended:
                if turn := self.turn:
                    self._turn_round = turn.round
                    yield turn
                    await asyncio.sleep(0)
                else:
                    await self.changed()
        finally:
            self._turn_round = None

    async def guess(self, value: int, round: int | None = None) -> Clue | None:
        """Guesses, and gives the clue: the earlier one for a repeated number.

        Inside `turns()` the guess is for that turn's round, and gives None if the round ended
        while you thought, or a rival claimed the win. Any other refusal raises `Refusal`.
        """
        number = round or self._turn_round or self._round_number()
        try:
            await self._request(c.Guess(self.code, number, value))
        except Refusal as refusal:
            if number == self._turn_round and await self._came_too_late(refusal):
                return None
            raise
        # After a reconnection the reply can overtake the events that were missed.
        while True:
            hunt = self._hunt(number)
            if hunt and (clue := hunt.clue_for(value)):
                return clue
            await self._subscribe(len(self.events))
            if not ((hunt := self._hunt(number)) and hunt.clue_for(value)):
                await self._request(c.Guess(self.code, number, value))

    async def answer(self, direction: Direction) -> None:
        """In reverse mode, says how the computer's last guess compares with your number."""
        round = self.state.round
        value = round.questions[-1].value if round and round.questions else 0
        await self._request(c.Answer(self.code, self._round_number(), value, direction))

    async def start(self) -> None:
        """As the host, starts the match, or the next round where each is started by hand."""
        round = self.state.round
        number = self._round_number() + bool(round and round.ended)
        await self._request(c.Start(self.code, number))

    async def resign(self) -> None:
        await self._request(c.Resign(self.code, self._round_number()))

    async def leave(self) -> None:
        await self._request(c.Leave(self.code))

    async def follow_room(self, invitation: str | None = None) -> Room:
        """Keeps `room`, `watchers` and `reactions` up to date from now on. The room says whether
        this `invitation` gives a seat."""
        await self._follow(c.FollowRoom(self.code, invitation))
        while self.room is None:
            await self.changed()
        return self.room

    async def follow_stage(self) -> None:
        """Keeps `stages` up to date from now on."""
        await self._follow(c.FollowStage(self.code))

    async def share_view(self) -> str:
        """A link that shows your clues, or everyone's if you host and never sat."""
        ok = await self._request(c.ShareView(self.code))
        return view_link(self._connection.server, self.code, ok.view or "")

    async def reveal(self) -> None:
        """Fetches the clues of finished rounds again, with the fields that were hidden."""
        for round in self.state.rounds:
            unsealed = round.ended and round.ended.secret is not None
            if unsealed and any(None in hunt.values for hunt in round.hunts.values()):
                await self._subscribe(round.first_seq)
                return

    async def _request(self, command: c.Command) -> Ok:
        """Sends a command for this match. It fails if an event that it caused cannot be read."""
        if not self._unreadable:
            ok = await self._connection.request(command)
        if self._unreadable:
            raise self._unreadable
        return ok

    async def _came_too_late(self, refusal: Refusal) -> bool:
        if refusal.code != "not_a_player":
            return refusal.code == "round_not_open"
        # A claim takes the seat of a player who was offline, so its events may not be here yet.
        await self._subscribe(len(self.events))
        return self.state.claim is not None

    def _round_number(self) -> int:
        return self.state.round.number if self.state.round else 1

    def _hunt(self, number: int) -> Hunt | None:
        round = self.state.round_numbered(number)
        return round.hunts.get(self._connection.welcome.player) if round else None

    def _possible_link_makers(self) -> set[str]:
        """Those who may have made the view link by which this game is watched."""
        return set(self.state.views) if self._view and self.events else set()

    async def _subscribe(self, after: int) -> None:
        log, view = self._log, self._view
        after = min(after, len(log))
        after_at = log[after - 1].at if after else None
        try:
            await self._request(c.Watch(self.code, after, after_at, view))
        except Refusal as refusal:
            if refusal.code != "not_invited" or view is None:
                raise
            # The view link has ended since. The match can still be watched without it.
            self._view = None
            await self._request(c.Watch(self.code, after, after_at))
        if log and log is self._log and log is not self.events:
            # The whole log has come afresh, and it is shorter than the one that was known.
            self._roll_back()
        await self._follow_again()

    async def _follow(self, command: c.Command) -> None:
        self._follows[type(command)] = command
        try:
            await self._ask_to_follow(command)
        except Refusal:
            self._follows.pop(type(command), None)
            raise

    async def _follow_again(self) -> None:
        for command in list(self._follows.values()):
            await self._ask_to_follow(command)

    async def _ask_to_follow(self, command: c.Command) -> None:
        welcome = self._connection.welcome
        try:
            await self._request(command)
        except Refusal as refusal:
            # After a reconnection this command can reach the server before the new subscription
            # does. That refusal does no harm, because subscribing sends the command again.
            if refusal.code != "not_allowed" or self._connection.welcome is welcome:
                raise

    def _update(self, message: Room | Crowd | Stage) -> None:
        """Keeps a message that is no part of the log."""
        match message:
            case Room():
                self.room = message
            case Crowd():
                self.watchers = message.watchers
                self.reactions.extend(message.reactions)
            case Stage():
                known = self.stages.get(message.round)
                if not message.live or known is None or known.live:
                    earlier = known.beats[: message.first] if known else ()
                    beats = earlier + message.beats
                    self.stages[message.round] = replace(message, beats=beats, first=0)
        self._notify()

    def _receive(self, message: AnyEvent | Reset) -> bool:
        """Adds an event to the log, and says whether it is a new `round_ended`."""
        if isinstance(message, Reset):
            # A reset follows a rollback, but also the erasure of a name, which loses no move.
            # So `events` stays as it is until the new log shows which it was.
            self._log = []
            return False
        known = len(self._log)
        if message.seq > known + 1:
            return False
        if message.seq <= known and self._log[message.seq - 1].at != message.at:
            self._log, known = self._log[: message.seq - 1], message.seq - 1
        if message.seq > known:
            self._log.append(message)
        elif _is_fuller(message, self._log[message.seq - 1]):
            self._log[message.seq - 1], self._state = message, None
        if self._log is not self.events:
            if not _is_same_move(message, self.events[message.seq - 1]):
                self._roll_back()
            elif len(self._log) == len(self.events):
                self.events[:] = self._log
                self._log, self._state = self.events, None
        self._notify()
        return message.seq > known and isinstance(message, RoundEnded)

    def _roll_back(self) -> None:
        self.events, self._state, self.stages = self._log, None, {}
        self._resets += 1
        self._notify()

    def _notify(self) -> None:
        self._change.set()
        self._change.clear()
