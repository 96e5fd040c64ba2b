"""A match on this node: the loop with a match's rules, its subscribers and its timer."""

from collections.abc import Callable

from hotcold_protocol.rules.decide import NOBODY, Decision, MatchCommand, Tick, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.clock import next_deadline, sooner
from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.events import Clue, Event, MatchEnded
from hotcold_protocol.wire.replies import Close, Refusal
from hotcold_server.clock import Clock
from hotcold_server.errors import Damaged, Deleted, Newer, Unavailable
from hotcold_server.eventsourcing.aggregate import Aggregate, Queued, Steps
from hotcold_server.eventsourcing.store import EventStore
from hotcold_server.eventsourcing.stream import Stream
from hotcold_server.logs import log
from hotcold_server.matches.bots import BotDriver, move_times
from hotcold_server.matches.directory import Directory
from hotcold_server.matches.listings import index_entry
from hotcold_server.matches.observers import Observer
from hotcold_server.matches.subscribers import Subscribers, Subscription
from hotcold_server.metrics import Metrics
from hotcold_server.store.indexes import IndexEntry
from hotcold_server.store.match_logs import MatchLog, fold_stored
from hotcold_server.tasks import Tasks
from hotcold_server.timer import Timer

_REINDEX = Tick()
"""A tick that also writes the match's index entry."""


class LiveMatch(Aggregate[Match, MatchCommand, Event]):
    tick = Tick()

    def __init__(
        self,
        code: str,
        store: EventStore,
        bots: BotDriver,
        directory: Directory,
        on_ended: Callable[[MatchLog], None],
        clock: Clock,
        draw: Draw,
        tasks: Tasks,
        metrics: Metrics,
    ) -> None:
        super().__init__(Stream.of_match(code), store, metrics)
        self.subscribers = Subscribers(code, self.history, clock)
        self.timer = Timer(clock)
        self._observers: tuple[Observer, ...] = ()
        self._bots, self._directory, self._on_ended = bots, directory, on_ended
        self._clock, self._draw, self._tasks = clock, draw, tasks

    def decide(self, state: Match | None, sender: Player, command: MatchCommand) -> Decision:
        try:
            return decide(state, sender, command, self._clock(), self._draw)
        except Exception:
            # Caught here, so that the other commands of the same append are not refused with it.
            log.exception("decision_failed", match=self.code)
            return Damaged.of(self.code, "it breaks the rules")

    def evolve(self, state: Match | None, event: Event) -> Match:
        return evolve(state, event)

    def fold_stored(self, state: Match | None, payload: bytes) -> tuple[Event, Match]:
        return fold_stored(self.code, state, payload)

    def index_entry(
        self, commands: list[Queued[MatchCommand]], steps: Steps[Event, Match]
    ) -> IndexEntry | None:
        if steps:
            if _only_guesses(steps):
                return None
            state = steps[-1][1]
            return index_entry(state, _next_due(state), _ends_match(steps))
        if not any(command is _REINDEX for _, command, _ in commands):
            return None
        held = self.history.state
        return index_entry(held, _next_due(held), just_ended=False) if held else IndexEntry()

    def on_applied(self, steps: Steps[Event, Match], own: bool) -> None:
        self.subscribers.broadcast(steps)
        if self.subscribers:
            self._metrics.delivery.add(max(self._clock() - steps[0][0].at, 0) / 1000)
        for observer in self._observers:
            observer.on_events(steps)
        if not _only_guesses(steps):
            self._set_timer()
            self._directory.on_applied(steps, own)
            if own and _ends_match(steps):
                history = self.history
                self._on_ended(MatchLog(history.events[:], steps[-1][1], history.version))

    def on_reloaded(self) -> None:
        for subscription in self.subscribers.start_again(self.history):
            self._tasks.start(self.subscribers.catch_up(subscription))
        for observer in self._observers:
            observer.on_events([])
        self._set_timer()

    def on_failed(self, refusal: Refusal) -> None:
        if not isinstance(refusal, Unavailable):
            # Trying again at once would fail the same way. The deadline sweep comes back later.
            self.timer.cancel()
        if isinstance(refusal, Newer | Deleted):
            self.subscribers.disconnect(Close.RESTARTING)

    async def wake(self) -> None:
        """Does what has fallen due, and writes the true time of the next deadline."""
        await self.ask(NOBODY, _REINDEX)
        self._set_timer()

    def subscribe(self, subscription: Subscription, after: int, after_at: int | None) -> None:
        if not self.watched:
            self._store.subscriptions.add(self)
        self.subscribers.add(subscription, after, after_at)
        for observer in self._observers:
            observer.on_subscription(subscription, begun=True)

    def unsubscribe(self, subscription: Subscription) -> None:
        self.subscribers.remove(subscription)
        if not self.watched:
            self._store.subscriptions.remove(self.stream)
        for observer in self._observers:
            observer.on_subscription(subscription, begun=False)

    @property
    def watched(self) -> bool:
        """Whether this node wants to hear of other nodes' appends."""
        return bool(self.subscribers or self._observers)

    def observe(self, observer: Observer) -> None:
        if not self.watched:
            self._store.subscriptions.add(self)
        self._observers += (observer,)

    def stop_observing(self, observer: Observer) -> None:
        if observer in self._observers:
            self._observers = tuple(other for other in self._observers if other is not observer)
            if not self.watched:
                self._store.subscriptions.remove(self.stream)

    def close(self) -> None:
        while self._observers:
            self._observers[-1].close()
        super().close()
        self.timer.cancel()

    def _set_timer(self) -> None:
        state = self.history.state
        self.timer.set(_next_due(state) if state else None, self._on_due)

    def _on_due(self) -> None:
        state, now = self.history.state, self._clock()
        due = _next_due(state) if state else None
        if state is None or due is None or due > now:
            self._set_timer()
            return
        self.refresh()
        self._bots.play_due(state, now, self.ask)


def _next_due(state: Match) -> int | None:
    return sooner(next_deadline(state), min(move_times(state).values(), default=None))


def _only_guesses(steps: Steps[Event, Match]) -> bool:
    """Whether these are only people's guesses, after which the timer and the index can stay.

    A guess can make a deadline later, never sooner. The match then wakes early once, for nothing.
    """
    for event, state in steps:
        # Only the server's bots have a level, and their next move needs the timer.
        if type(event) is not Clue or state.seats[event.player].level:
            return False
    # When a ghost's rival finishes, the ghost's remaining moves fall due sooner.
    return state.created.kind != "ghost_race"


def _ends_match(steps: Steps[Event, Match]) -> bool:
    return any(type(event) is MatchEnded for event, _ in steps)
