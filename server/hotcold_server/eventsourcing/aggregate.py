"""The loop of one stream: decide the commands, append their events, and only then tell anyone.

A subclass supplies the rules. Nothing here knows what a match is.
"""

import asyncio
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Generic, TypeVar

from hotcold_protocol.rules.decide import NOBODY
from hotcold_protocol.rules.draft import Repeat
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.errors import Damaged
from hotcold_server.eventsourcing.store import EventStore, Result
from hotcold_server.eventsourcing.stream import (
    EMPTY,
    UNKNOWN,
    StoredEvent,
    Stream,
    Version,
    includes,
)
from hotcold_server.eventsourcing.subscriptions import Published
from hotcold_server.logs import log
from hotcold_server.metrics import Metrics
from hotcold_server.store.indexes import IndexEntry

COMMANDS_PER_APPEND = 256
CONFLICT_SECONDS = 2.0
"""How long commands are decided again while other nodes keep appending first."""

State = TypeVar("State")
Command = TypeVar("Command")
Event = TypeVar("Event", bound=StoredEvent)

Reply = Callable[[Any, Any], None]
"""Called with a command and its decision, once the store has confirmed that decision."""
Queued = tuple[Player, Command, Reply]
Steps = list[tuple[Event, State]]
"""Events, each with the state after it."""


class History(Generic[State, Event]):
    """The events that the store has accepted, and their fold. It only grows: a stream that was
    rolled back or rewritten gets a new history."""

    __slots__ = ("events", "state", "version")

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.state: State | None = None
        self.version = EMPTY

    def extend(self, steps: Steps[Event, State], version: Version) -> None:
        for event, state in steps:
            self.events.append(event)
            self.state = state
        self.version = version


class Aggregate(ABC, Generic[State, Command, Event]):
    tick: Command
    """The command that says only that time has passed. Deciding it fires any deadline due."""

    def __init__(self, stream: Stream, store: EventStore, metrics: Metrics) -> None:
        self.stream, self.code = stream, stream.code
        self.history = History[State, Event]()
        self.checked_at = time.monotonic()
        self._store, self._metrics = store, metrics
        self._queue: list[Queued[Command]] = []
        self._published: list[Published] = []
        self._task: asyncio.Task[None] | None = None

    def submit(self, sender: Player, command: Command, reply: Reply) -> None:
        """Queues a command. Those that arrive during one append go out together in the next."""
        self._queue.append((sender, command, reply))
        self._task = self._task or asyncio.create_task(self._run())

    async def _run(self) -> None:
        while self._queue or self._published:
            commands = self._queue[:COMMANDS_PER_APPEND]
            del self._queue[:COMMANDS_PER_APPEND]
            try:
                if self._published:
                    self._apply_published()
                if commands:
                    self._answer(commands, await self._commit(commands))
            except Exception as error:
                self._fail(commands, error)
            self.checked_at = time.monotonic()
        self._task = None

    async def _commit(self, commands: list[Queued[Command]]) -> list[object]:
        """Decides and appends, again after each conflict. Gives each command's decision."""
        give_up_at = math.inf
        just_read = False
        # Only a player's `ok` waits for replicas. The server's own commands come from NOBODY.
        durable = any(sender is not NOBODY for sender, _, _ in commands)
        while time.monotonic() < give_up_at:
            decisions, steps = self._decide_all(commands)
            events, index = [event for event, _ in steps], self.index_entry(commands, steps)
            # With no events, the append still checks that the refusals were decided on the latest
            # state. That is needless if the stream was read after the commands came.
            if just_read and not events and not index:
                return decisions
            expected = self.history.version
            result = await self._store.append(self.stream, expected, events, index, durable)
            if result.outcome == "accepted":
                self._apply(steps, result.version, own=True)
                return decisions
            self._metrics.conflicts += bool(events)
            await self._catch_up(result)
            just_read = True
            give_up_at = min(give_up_at, time.monotonic() + CONFLICT_SECONDS)
        raise Refusal("unavailable", "This match is very busy. Send that again.")

    def _decide_all(
        self, commands: list[Queued[Command]]
    ) -> tuple[list[object], Steps[Event, State]]:
        """Decides each command on the state that the one before would leave. Changes nothing."""
        state = self.history.state
        decisions: list[object] = []
        steps: Steps[Event, State] = []
        for sender, command, _ in commands:
            decision = self.decide(state, sender, command)
            decisions.append(decision)
            if type(decision) is list:
                for event in decision:
                    state = self.evolve(state, event)
                    steps.append((event, state))
        return decisions, steps

    def _apply(self, steps: Steps[Event, State], version: Version, own: bool = False) -> None:
        if steps:
            self.history.extend(steps, version)
            self.on_applied(steps, own)

    def _answer(self, commands: list[Queued[Command]], decisions: Sequence[object]) -> None:
        for (_, command, reply), decision in zip(commands, decisions, strict=True):
            try:
                reply(command, decision)
            except Exception:
                log.exception("reply_failed", stream=self.code)

    async def _catch_up(self, conflict: Result) -> None:
        """Brings the history to the stream's end."""
        if conflict.outcome == "behind":
            async for page in self._store.pages(self.stream, conflict):
                self._apply(self._fold(self.history.state, page.missed), page.version)
            return
        if conflict.outcome == "rolled_back" and self.history.version != UNKNOWN:
            self._metrics.rollbacks += 1
            log.warning("log_rolled_back", match=self.code, had=self.history.version)
        history = History[State, Event]()
        async for page in self._store.pages(self.stream):
            history.extend(self._fold(history.state, page.missed), page.version)
        self.history = history
        self.on_reloaded()

    def _fold(self, state: State | None, payloads: Sequence[bytes]) -> Steps[Event, State]:
        steps = []
        for payload in payloads:
            event, state = self.fold_stored(state, payload)
            steps.append((event, state))
        return steps

    def _apply_published(self) -> None:
        appends, self._published = self._published, []
        for after, version, payloads in appends:
            if after == self.history.version:
                self._apply(self._fold(self.history.state, payloads), version)
            elif not includes(self.history.events, version):
                self.refresh()

    def _fail(self, commands: list[Queued[Command]], error: Exception) -> None:
        """Refuses this stream's commands, also those still queued: each would fail in its turn."""
        if isinstance(error, Refusal):
            refusal = copy(error)
        else:
            log.exception("stream_failed", match=self.code)
            refusal = Refusal("unavailable", "The server failed at that. Send it again.")
            # The history may be half updated, so the next command reads it from the start.
            self.history.version = UNKNOWN
        if isinstance(error, Damaged):
            log.error("log_damaged", match=self.code, why=error.message)
        refused, self._queue = commands + self._queue, []
        self._answer(refused, [refusal] * len(refused))
        self.on_failed(refusal)

    async def ask(self, sender: Player, command: Command) -> State:
        """Submits a command, and gives the state after it. A refusal is raised."""
        answer: asyncio.Future[State | Refusal | None] = asyncio.Future()

        def reply(_: Command, decision: object) -> None:
            if not answer.done():
                answer.set_result(decision if isinstance(decision, Refusal) else self.history.state)

        self.submit(sender, command, reply)
        outcome = await answer
        if isinstance(outcome, Refusal):
            # A copy: raising the one that this frame holds would make a reference cycle.
            raise copy(outcome)
        assert outcome is not None
        return outcome

    async def current(self) -> State:
        """The state at the stream's end."""
        return await self.ask(NOBODY, self.tick)

    def refresh(self) -> None:
        """Catches up with the stream, and appends whatever has fallen due."""
        if not self._queue:
            self.submit(NOBODY, self.tick, lambda *_: None)

    def on_published(self, published: Published) -> None:
        self._published.append(published)
        self._task = self._task or asyncio.create_task(self._run())

    @property
    def busy(self) -> bool:
        return self._task is not None

    def close(self) -> None:
        if self._task:
            self._task.cancel()

    @abstractmethod
    def decide(
        self, state: State | None, sender: Player, command: Command
    ) -> list[Event] | Repeat | Refusal: ...

    @abstractmethod
    def evolve(self, state: State | None, event: Event) -> State: ...

    @abstractmethod
    def fold_stored(self, state: State | None, payload: bytes) -> tuple[Event, State]:
        """Decodes and folds a stored event, or raises `Damaged` or `Newer`."""

    @abstractmethod
    def index_entry(
        self, commands: list[Queued[Command]], steps: Steps[Event, State]
    ) -> IndexEntry | None:
        """What to write to the indexes with these events, or None to leave them as they are."""

    @abstractmethod
    def on_applied(self, steps: Steps[Event, State], own: bool) -> None:
        """The history has gained these events. They are this node's `own`, or another's."""

    @abstractmethod
    def on_reloaded(self) -> None:
        """The history has been replaced."""

    @abstractmethod
    def on_failed(self, refusal: Refusal) -> None:
        """The stream's commands have been refused for this reason."""
