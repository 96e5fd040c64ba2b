"""A tournament on this node: its aggregate, and the followers and process manager that follow it.

Unlike a match, it starts from a snapshot and keeps no events in memory, because a ladder's log
grows for months and nobody is sent it event by event.
"""

import asyncio
from collections.abc import Callable

from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments.codes import no_such_tournament
from hotcold_protocol.rules.tournaments.decide import Decidable
from hotcold_protocol.rules.tournaments.running.advance import next_deadline
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems.swiss import field_to_pair
from hotcold_protocol.wire.replies import Close, Refusal
from hotcold_protocol.wire.tournaments.events import TournamentEvent
from hotcold_server.errors import Newer, Unavailable
from hotcold_server.eventsourcing.aggregate import Aggregate, Context, Owner
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.players.news import News, Newsdesk
from hotcold_server.redis.indexes import IndexEntry
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.timer import Timer
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore
from hotcold_server.tournaments.followers import Followers
from hotcold_server.tournaments.news import tournament_entries, tournament_news
from hotcold_server.tournaments.process_manager import ProcessManager, TournamentAggregate

TAKE_OVER_MS = 3000
"""While a tournament has work to be done, it is due to be woken this soon. A node that does the
work keeps putting that off. If it dies, the time comes, and another node's sweep takes over."""
EVENTS_PER_SNAPSHOT = 1000


class LiveTournament(Owner[Tournament, TournamentEvent]):
    def __init__(
        self,
        context: Context,
        store: TournamentStore,
        new_process: Callable[[TournamentAggregate], ProcessManager],
        new_followers: Callable[[TournamentAggregate], Followers],
        newsdesk: Newsdesk,
        on_change: Callable[[str], None],
        tasks: Tasks,
        code: str,
    ) -> None:
        self.code = code
        self.aggregate = Aggregate(TOURNAMENTS, code, context, self, store.snapshots)
        self.process, self.followers = new_process(self.aggregate), new_followers(self.aggregate)
        self._store, self._clock, self._tasks = store, context.clock, tasks
        self._timer = Timer(context.clock)
        self._checking: asyncio.Task[None] | None = None
        self._noted_as_ended = False
        self._newsdesk, self._on_change = newsdesk, on_change
        self._news: News | None = None
        """That of the append which is under way."""

    @property
    def state(self) -> Tournament | None:
        return self.aggregate.history.state

    async def execute(self, sender: Player, command: Decidable) -> Tournament:
        """Gives the state after the command, or raises its refusal."""
        return _existing(await self.aggregate.execute(sender, command))

    async def current(self) -> Tournament:
        return _existing(await self.aggregate.current())

    async def wake(self) -> None:
        """Does what has fallen due, and writes when to be woken next."""
        state = _existing(await self.aggregate.wake())
        # An import may have written it, or a node that has since died.
        self._on_change(self.code)
        if state.ended and _is_done(state):
            # It leaves the index of deadlines only once the retention knows of it. A crash in
            # between then just has it woken again.
            await self._store.note_ended(self.code, state.ended.at)
            self._noted_as_ended = True
            try:
                await self.aggregate.wake()
            finally:
                self._noted_as_ended = False
        self._set_timer()
        self.process.carry_on()

    def list_for(self, player: str) -> None:
        """Puts the tournament in this player's list, if it is theirs. That is how a browser hands
        over the tournaments that an older page remembered in it."""
        if self.state and (entries := tournament_entries(self.state, only=player)):
            self._newsdesk.add(News(entries))

    def index_entry(
        self, state: Tournament | None, steps: Steps[TournamentEvent, Tournament]
    ) -> IndexEntry:
        """Written in the same step as the events, so a table that is called is never forgotten."""
        self._news = news = tournament_news(self.state, steps) if steps else None
        if state is None or (self._noted_as_ended and _is_done(state) and not news):
            return IndexEntry()
        soon = state.ended or state.unfinished_tables or field_to_pair(state)
        wake_at = self._clock() + TAKE_OVER_MS if soon else next_deadline(state)
        return IndexEntry(wake_at, news=news.marking(state.at) if news else None)

    def on_applied(self, steps: Steps[TournamentEvent, Tournament], own: bool) -> None:
        self._set_timer()
        self.followers.on_change()
        if own:
            self._on_change(self.code)
            if self._news:
                self._newsdesk.add(self._news)
            self.process.carry_on()

    def on_reloaded(self) -> None:
        self.on_applied([], own=False)

    def on_failed(self, refusal: Refusal) -> None:
        if not isinstance(refusal, Unavailable):
            self._timer.cancel()

    def check(self, quiet_seconds: float) -> bool:
        # In a task of its own, so that a shard that is away delays no other tournament's check.
        if self._checking is None or self._checking.done():
            self._checking = self._tasks.start(self._check())
        return bool(self.followers) or self.process.busy

    def close(self) -> None:
        self._timer.cancel()
        self.aggregate.close()

    async def _check(self) -> None:
        history = self.aggregate.history
        if (state := history.state) and state.seq >= history.snapshot_seq + EVENTS_PER_SNAPSHOT:
            history.snapshot_seq = state.seq
            await self._store.snapshots.save(self.aggregate.stream, history.version, state)
        try:
            if self.process.busy:
                await self.wake()
            elif self.followers:
                await self.current()
                await self.process.search()
            if self.followers and self.state:
                await self.followers.names.refresh(self.state)
        except Refusal as refusal:
            # Disconnect the followers. When they reconnect, they reach a newer node or are told
            # that the tournament is gone.
            if isinstance(refusal, Newer) or refusal.code == "no_such_tournament":
                self.followers.disconnect(Close.RESTARTING)
            raise

    def _set_timer(self) -> None:
        self._timer.set(next_deadline(self.state) if self.state else None, self.aggregate.tick)


def _existing(state: Tournament | None) -> Tournament:
    if state is None:
        raise no_such_tournament()
    return state


def _is_done(state: Tournament) -> bool:
    """Whether it has ended, and so has each of its tables."""
    return state.ended is not None and not state.unfinished_tables
