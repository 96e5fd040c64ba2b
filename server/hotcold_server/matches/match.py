"""A match on this node: its aggregate, and the subscribers and timer that follow its events."""

import asyncio
from collections.abc import Callable

from hotcold_protocol.rules.decide import MatchCommand, no_such_match
from hotcold_protocol.rules.game.clock import next_deadline, sooner
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.events import Clue, Event, MatchEnded, SealLifted, TableDecided
from hotcold_protocol.wire.replies import Close, Refusal
from hotcold_server.errors import Deleted, Newer, Unavailable
from hotcold_server.eventsourcing.aggregate import Aggregate, Context, Owner
from hotcold_server.eventsourcing.history import History
from hotcold_server.eventsourcing.registry import LINGER_SECONDS
from hotcold_server.eventsourcing.stream import Category, Log, Steps
from hotcold_server.matches.bots import BotDriver, move_times
from hotcold_server.matches.listings import index_entry
from hotcold_server.matches.news import match_news
from hotcold_server.matches.observers import Observer
from hotcold_server.matches.subscribers import Subscribers, Subscription
from hotcold_server.players.news import News, Newsdesk
from hotcold_server.redis.indexes import IndexEntry
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.timer import Timer
from hotcold_server.store.match_logs import MatchLog

CHECK_SECONDS = 3
"""How often a watched match's version is checked, in case something published was lost."""


class LiveMatch(Owner[Match, Event]):
    def __init__(
        self,
        category: Category[Match, MatchCommand, Event],
        context: Context,
        bots: BotDriver,
        newsdesk: Newsdesk,
        on_ended: Callable[[MatchLog], None],
        on_change: Callable[["LiveMatch"], None],
        tasks: Tasks,
        code: str,
    ) -> None:
        self.code = code
        self.aggregate = Aggregate(category, code, context, self)
        self.subscribers = Subscribers(code, self.history, context.clock)
        self.timer = Timer(context.clock)
        self._observers: tuple[Observer, ...] = ()
        self._bots, self._newsdesk, self._on_ended = bots, newsdesk, on_ended
        self._news: News | None = None
        """That of the append which is under way."""
        self._context, self._tasks, self._on_change = context, tasks, on_change

    @property
    def history(self) -> History[Match, Event]:
        return self.aggregate.history

    async def execute(self, sender: Player, command: MatchCommand) -> Match:
        """Gives the state after the command, or raises its refusal."""
        return _existing(await self.aggregate.execute(sender, command))

    def submit(self, sender: Player, command: MatchCommand) -> None:
        """For a command whose outcome shows in the log, with nobody waiting for an answer. It is
        queued on the loop's next turn, so it can be given while events are being applied."""
        asyncio.get_running_loop().call_soon(
            self.aggregate.submit, sender, command, lambda *_: None
        )

    async def current(self) -> Match:
        """The state at the stream's end, once the commands before this call are done."""
        return _existing(await self.aggregate.current())

    async def wake(self) -> None:
        """Does what has fallen due, and writes the true time of the next deadline."""
        await self.aggregate.wake()
        self._set_timer()

    def index_entry(self, state: Match | None, steps: Steps[Event, Match]) -> IndexEntry | None:
        if steps and _only_guesses(steps):
            return None
        if state is None:
            return IndexEntry()
        entry = index_entry(state, _next_due(state), _ends_match(steps))
        self._news = news = match_news(self.history.state, steps)
        entry.news = news.marking(state.at) if news else None
        return entry

    def on_applied(self, steps: Steps[Event, Match], own: bool) -> None:
        self.subscribers.broadcast(steps)
        if self.subscribers:
            late_ms = self._context.clock() - steps[0][0].at
            self._context.metrics.delivery.add(max(late_ms, 0) / 1000)
        for observer in self._observers:
            observer.on_events(steps)
        if not _only_guesses(steps):
            self._set_timer()
            if own and self._news:
                self._newsdesk.add(self._news)
                self._news = None
            self._on_change(self)
            if own and _ends_match(steps):
                history = self.history
                self._on_ended(Log(history.events[:], steps[-1][1], history.version))

    def on_reloaded(self) -> None:
        for subscription in self.subscribers.start_again(self.history):
            self._tasks.start(self.subscribers.catch_up(subscription))
        for observer in self._observers:
            observer.on_events([])
        self._set_timer()
        self._on_change(self)

    def on_failed(self, refusal: Refusal) -> None:
        if not isinstance(refusal, Unavailable):
            # Trying again at once would fail the same way. The deadline sweep comes back later.
            self.timer.cancel()
        if isinstance(refusal, Newer | Deleted):
            self.subscribers.disconnect(Close.RESTARTING)

    def subscribe(self, subscription: Subscription, after: int, after_at: int | None) -> None:
        if not self.watched:
            self._context.store.subscriptions.add(self.aggregate)
        self.subscribers.add(subscription, after, after_at)
        for observer in self._observers:
            observer.on_subscription(subscription, begun=True)
        self._on_change(self)

    def unsubscribe(self, subscription: Subscription) -> None:
        self.subscribers.remove(subscription)
        if not self.watched:
            self._context.store.subscriptions.remove(self.aggregate.stream)
        for observer in self._observers:
            observer.on_subscription(subscription, begun=False)
        self._on_change(self)

    @property
    def watched(self) -> bool:
        """Whether this node wants to hear of other nodes' appends."""
        return bool(self.subscribers or self._observers)

    def observe(self, observer: Observer) -> None:
        if not self.watched:
            self._context.store.subscriptions.add(self.aggregate)
        self._observers += (observer,)

    def stop_observing(self, observer: Observer) -> None:
        if observer in self._observers:
            self._observers = tuple(other for other in self._observers if other is not observer)
            if not self.watched:
                self._context.store.subscriptions.remove(self.aggregate.stream)

    def check(self, quiet_seconds: float) -> bool:
        if self.watched:
            if quiet_seconds > CHECK_SECONDS:
                self.aggregate.refresh()
            return True
        due = self.timer.at
        return due is not None and due < self._context.clock() + LINGER_SECONDS * 1000

    def close(self) -> None:
        while self._observers:
            self._observers[-1].close()
        self.aggregate.close()
        self.timer.cancel()

    def _set_timer(self) -> None:
        state = self.history.state
        self.timer.set(_next_due(state) if state else None, self._on_due)

    def _on_due(self) -> None:
        state, now = self.history.state, self._context.clock()
        due = _next_due(state) if state else None
        if state is None or due is None or due > now:
            self._set_timer()
            return
        if (deadline := next_deadline(state)) is not None and deadline <= now:
            self.aggregate.tick()
        self._bots.play_due(state, now, self.execute)


def _existing(state: Match | None) -> Match:
    if state is None:
        raise no_such_match()
    return state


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
    """A verdict or a lifted seal changes a table's end, so it goes to the projections like one."""
    return any(type(event) in (MatchEnded, TableDecided, SealLifted) for event, _ in steps)
