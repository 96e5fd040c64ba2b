"""The loop of one stream: decide the commands, append their events, and only then tell anyone.

    submit ─► _decide ─► append ─► _on_appended ─► _apply ─► _answer
                 ▲                      │ conflict
                 └──── _catch_up ◄──────┘

One append or read is under way at a time, and commands that arrive meanwhile share the next. An
append is followed by a callback and not awaited in a task, which would add a tenth to its cost.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Generic, NamedTuple

from hotcold_protocol.wire.refusal import Refusal
from hotcold_server.clock import Clock
from hotcold_server.errors import Damaged, Diverged, Unavailable
from hotcold_server.eventsourcing.decider import Command, Draw, Event, State
from hotcold_server.eventsourcing.history import History
from hotcold_server.eventsourcing.snapshots import Snapshots
from hotcold_server.eventsourcing.store import EventStore, pages
from hotcold_server.eventsourcing.stream import (
    EMPTY,
    UNKNOWN,
    Category,
    Steps,
    Version,
    version_after,
)
from hotcold_server.eventsourcing.subscriptions import Published
from hotcold_server.logs import log
from hotcold_server.metrics import Metrics
from hotcold_server.redis.indexes import IndexEntry

COMMANDS_PER_APPEND = 256
CONFLICT_SECONDS = 2.0
"""How long commands are decided again while other nodes keep appending first."""

Respond = Callable[[Any, Any], None]
"""Takes a command and its decision, once the store has confirmed that decision."""


class Context(NamedTuple):
    """What all of a node's aggregates share."""

    store: EventStore
    clock: Clock
    draw: Draw
    metrics: Metrics


class Owner(Generic[State, Event]):
    """What an aggregate works for. A subclass overrides what it needs."""

    def index_entry(self, state: State | None, steps: Steps[Event, State]) -> IndexEntry | None:
        """What to write to the indexes with these events, or None to leave them as they are.
        `state` is the one after them. After a tick it is asked even if there are no events."""
        return None

    def on_applied(self, steps: Steps[Event, State], own: bool) -> None:
        """The history has gained these events. They are this node's `own`, or another's."""

    def on_reloaded(self) -> None:
        """The history has been replaced."""

    def on_failed(self, refusal: Refusal) -> None:
        """All the stream's commands have been refused for this reason."""


def _ignore(command: object, decision: object) -> None:
    pass


class _Dropped(Owner[Any, Any]):
    """Refuses every append. A caller may have kept a stream through a wait in which the node
    dropped it, and its events would then be stored with no deadline and no place in the outbox."""

    def index_entry(self, state: object, steps: Steps[Any, Any]) -> IndexEntry | None:
        raise Unavailable("the node has dropped this stream")


_NOBODY, _DROPPED = Owner[Any, Any](), _Dropped()
_REFRESH = (None, None, _ignore)


class Aggregate(Generic[State, Command, Event]):
    def __init__(
        self,
        category: Category[State, Command, Event],
        code: str,
        context: Context,
        owner: Owner[State, Event] = _NOBODY,
        snapshots: Snapshots[State] | None = None,
    ) -> None:
        self.stream = category.stream(code)
        self.history: History[State, Event] = History(keeps_events=snapshots is None)
        self.checked_at = time.monotonic()
        """When the history was last known to be at the stream's end."""
        self._category, self._context = category, context
        self._owner, self._snapshots = owner, snapshots
        self._queue: list[tuple[Any, Command | None, Respond]] = []
        """Senders, commands and whom to answer. A query has no command."""
        self._taken = 0
        """How many at the head of the queue the work under way is for."""
        self._work: asyncio.Future[Any] | None = None
        self._pending: tuple[list[object], Steps[Event, State]] | None = None
        """The decisions and the events of the append that is under way."""
        self._give_up_at = 0.0
        self._published: list[Published] = []
        self._loop = asyncio.get_running_loop()

    def submit(self, sender: Any, command: Command | None, respond: Respond) -> None:
        self._queue.append((sender, command, respond))
        if len(self._queue) == 1:
            # Not at once: commands that come in the same turn of the event loop can then share an
            # append, and their events one write to each socket.
            self._loop.call_soon(self._go_on)

    def _go_on(self) -> None:
        """Starts on what has gathered while the last append or read was under way."""
        if self._taken:
            return
        self.checked_at = time.monotonic()
        try:
            if self._published:
                self._apply_published()
        except Exception as error:
            self._fail(error)
            return
        if self._queue:
            self._taken, self._give_up_at = min(len(self._queue), COMMANDS_PER_APPEND), 0
            self._decide(just_read=False)

    def _decide(self, just_read: bool) -> None:
        """Decides the commands that were taken, and appends their events."""
        try:
            if not self._context.clock.known:
                self._work = asyncio.create_task(self._catch_up())
                return
            decisions, steps, index = self._decide_each(just_read)
        except Exception as error:
            self._fail(error)
            return
        if steps or index:
            self._pending = decisions, steps
            events = [event for event, _ in steps]
            self._work = self._context.store.append(
                self.stream, self.history.version, events, index
            )
            self._work.add_done_callback(self._on_appended)
        elif just_read:
            self._answer(decisions)
        else:
            # A refusal or a repeat that was decided on an old state may be wrong. So read first.
            self._work = asyncio.create_task(self._catch_up())

    def _decide_each(
        self, just_read: bool
    ) -> tuple[list[object], Steps[Event, State], IndexEntry | None]:
        """Each command is decided on the state that the one before would leave."""
        decider, (_, clock, draw, _) = self._category.decider, self._context
        state, ticked = self.history.state, False
        if clock.steady or state is None or decider.idle_at is None:
            now = clock()
        else:
            now = clock.short_of(decider.idle_at(state))
        decisions: list[object] = []
        steps: Steps[Event, State] = []
        for sender, command, _ in self._queue[: self._taken]:
            ticked |= command is not None and command is decider.tick
            try:
                decision = (
                    None if command is None else decider.decide(state, sender, command, now, draw)
                )
            except Exception:
                # Caught here, so that one command's bug does not refuse the others.
                log.exception("decision_failed", stream=self.stream.code)
                decision = Damaged.of(self.stream.code, "it breaks the rules")
            decisions.append(decision)
            if type(decision) is list:
                for event in decision:
                    state = decider.evolve(state, event)
                    steps.append((event, state))
        indexed = steps or (ticked and (just_read or state is not None))
        return decisions, steps, self._owner.index_entry(state, steps) if indexed else None

    def _on_appended(self, append: asyncio.Future[Any]) -> None:
        pending, self._pending = self._pending, None
        if pending is None:
            return
        decisions, steps = pending
        try:
            if not append.result():
                self._on_conflict(counted=bool(steps))
                return
            if steps:
                self._apply(steps, version_after(self.history.version, steps[-1][0]), own=True)
        except Exception as error:
            self._fail(error)
            return
        self._answer(decisions)

    def _on_conflict(self, counted: bool) -> None:
        """Another node has appended first. If its events have not been published here, read."""
        self._context.metrics.conflicts += counted
        self._give_up_at = self._give_up_at or time.monotonic() + CONFLICT_SECONDS
        if time.monotonic() > self._give_up_at:
            raise Refusal("unavailable", "This game is very busy. Send that again.")
        if self._apply_published():
            self._decide(just_read=False)
        else:
            self._work = asyncio.create_task(self._catch_up())

    def _apply(self, steps: Steps[Event, State], version: Version, own: bool = False) -> None:
        if steps:
            self.history.extend(steps, version)
            self._owner.on_applied(steps, own)

    def _answer(self, decisions: Sequence[object]) -> None:
        for (_, command, respond), decision in zip(self._queue, decisions, strict=False):
            try:
                respond(command, decision)
            except Exception:
                log.exception("reply_failed", stream=self.stream.code)
        del self._queue[: len(decisions)]
        self._work, self._taken = None, 0
        self._go_on()

    def _fail(self, error: Exception) -> None:
        """Refuses this stream's commands, also those still queued: each would fail in its turn."""
        if isinstance(error, Refusal):
            refusal = copy(error)
        else:
            log.error("stream_failed", stream=self.stream.code, exc_info=error)
            refusal = Refusal("unavailable", "The server failed at that. Send it again.")
            # The history may be half updated, so the next command reads it from the start.
            self.history.version = UNKNOWN
        if isinstance(error, Damaged):
            log.error("log_damaged", match=self.stream.code, why=error.message)
        self._published.clear()
        self._taken = len(self._queue)
        self._answer([refusal] * self._taken)
        self._owner.on_failed(refusal)

    async def _catch_up(self) -> None:
        """Brings the history to the stream's end, and decides again. The first time, that is what
        loads the stream."""
        history, stream, store = self.history, self.stream, self._context.store
        # An `ok` for a command that the log holds already must outlast a failover too.
        durable = any(command is not None for _, command, _ in self._queue[: self._taken])
        try:
            await self._context.clock.ready()
            if self._snapshots and history.version == EMPTY:
                await self._snapshots.load_into(history, stream)
            try:
                async for page in pages(store, stream, history.version, durable):
                    self._apply(self._fold(history, page.payloads), page.version)
            except Diverged as diverged:
                if diverged.rolled_back and history.version != UNKNOWN:
                    self._context.metrics.rollbacks += 1
                    log.warning("log_rolled_back", match=stream.code, had=history.version)
                history = History(history.keeps_events)
                async for page in pages(store, stream, EMPTY, durable):
                    history.extend(self._fold(history, page.payloads), page.version)
                self.history = history
                self._owner.on_reloaded()
        except Exception as error:
            self._fail(error)
            return
        self._decide(just_read=True)

    def _fold(self, history: History[State, Event], stored: list[bytes]) -> Steps[Event, State]:
        return self._category.fold(self.stream.code, history.state, stored)

    def on_published(self, published: Published) -> None:
        self._published.append(published)
        self._go_on()

    def _apply_published(self) -> bool:
        """Takes other nodes' events where they follow this history, and says whether any did."""
        appends, self._published, had = self._published, [], self.history.version
        for after, version, payloads in appends:
            if after == self.history.version:
                self._apply(self._fold(self.history, payloads), version)
            elif not self.history.includes(version):
                self._queue.append(_REFRESH)
        return self.history.version != had

    async def execute(self, sender: Any, command: Command | None) -> State | None:
        """Submits a command, and gives the state after it. A refusal is raised."""
        answer: asyncio.Future[State | Refusal | None] = asyncio.Future()

        def respond(_: Command, decision: object) -> None:
            if not answer.done():
                answer.set_result(decision if isinstance(decision, Refusal) else self.history.state)

        self.submit(sender, command, respond)
        outcome = await answer
        if isinstance(outcome, Refusal):
            # A copy: raising the one that this frame holds would make a reference cycle.
            raise copy(outcome)
        return outcome

    async def current(self) -> State | None:
        """The state at the stream's end, once the commands before this call are done."""
        return await self.execute(None, None)

    def refresh(self) -> None:
        """Starts to catch up with the stream, unless something in the queue is about to."""
        if len(self._queue) == self._taken:
            self.submit(*_REFRESH)

    def tick(self) -> None:
        """Starts to append whatever has fallen due, unless that is under way."""
        decider = self._category.decider
        if not any(command is decider.tick for _, command, _ in self._queue):
            self.submit(decider.tick_sender, decider.tick, _ignore)

    async def wake(self) -> State | None:
        """Appends whatever has fallen due, and has the owner's index entry written again."""
        decider = self._category.decider
        return await self.execute(decider.tick_sender, decider.tick)

    @property
    def busy(self) -> bool:
        return bool(self._queue)

    def close(self) -> None:
        """Also lets go of the owner. With no cycle, both are freed without a collection."""
        self._owner, self._pending = _DROPPED, None
        if self._work:
            self._work.cancel()
