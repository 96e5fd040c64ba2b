"""A tournament on this node: the loop of `live/aggregate.py`, with a tournament's rules.

Unlike a match, it starts from a snapshot and keeps no events in memory, because a ladder's log
grows for months and nobody is sent it event by event.
"""

from collections.abc import Callable

from hotcold_protocol.rules.decide import NOBODY
from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments.advance import next_deadline
from hotcold_protocol.rules.tournaments.decide import Decidable, Decision, Tick, decide
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems.swiss import field_to_pair
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments.events import TournamentEvent
from hotcold_server.clock import Clock
from hotcold_server.eventsourcing.aggregate import Aggregate, Queued, Steps
from hotcold_server.eventsourcing.store import EventStore
from hotcold_server.eventsourcing.stream import EMPTY
from hotcold_server.logs import log
from hotcold_server.metrics import Metrics
from hotcold_server.store.indexes import IndexEntry
from hotcold_server.store.tournament_logs import (
    TournamentStore,
    damaged,
    fold_stored,
    tournament_stream,
)

TAKE_OVER_MS = 3000
"""While a tournament has work to be done, it is due to be woken this soon. A node that does the
work keeps putting that off. If it dies, the time comes, and another node's sweep takes over."""
EVENTS_PER_SNAPSHOT = 1000

_REINDEX, _RETIRE = Tick(), Tick()
"""Ticks that also write the time to wake, and that take it out of the index for good."""


class LiveTournament(Aggregate[Tournament, Decidable, TournamentEvent]):
    tick = Tick()

    def __init__(
        self,
        code: str,
        events: EventStore,
        store: TournamentStore,
        on_change: Callable[["LiveTournament", bool], None],
        clock: Clock,
        draw: Draw,
        metrics: Metrics,
    ) -> None:
        """`on_change` is also told whether the change was this node's own append."""
        super().__init__(tournament_stream(code), events, metrics)
        self._tournaments, self._on_change = store, on_change
        self._clock, self._draw = clock, draw
        self._snapshot_seq = 0

    @property
    def state(self) -> Tournament | None:
        return self.history.state

    def decide(self, state: Tournament | None, sender: Player, command: Decidable) -> Decision:
        try:
            return decide(state, sender, command, self._clock(), self._draw)
        except Exception:
            # Caught here, so that the other commands of the same append are not refused with it.
            log.exception("decision_failed", tournament=self.code)
            return damaged(self.code, "it breaks the rules")

    def evolve(self, state: Tournament | None, event: TournamentEvent) -> Tournament:
        return evolve(state, event)

    def fold_stored(
        self, state: Tournament | None, payload: bytes
    ) -> tuple[TournamentEvent, Tournament]:
        return fold_stored(self.code, state, payload)

    def index_entry(
        self, commands: list[Queued[Decidable]], steps: Steps[TournamentEvent, Tournament]
    ) -> IndexEntry | None:
        """Written in the same step as the events, so a table that is called is never forgotten."""
        if any(command is _RETIRE for _, command, _ in commands) and _is_done(self.state):
            return IndexEntry()
        if not steps and not any(command is _REINDEX for _, command, _ in commands):
            return None
        state = steps[-1][1] if steps else self.state
        if state is None:
            return IndexEntry()
        soon = state.ended or state.unfinished_tables or field_to_pair(state)
        return IndexEntry(self._clock() + TAKE_OVER_MS if soon else next_deadline(state))

    def on_applied(self, steps: Steps[TournamentEvent, Tournament], own: bool) -> None:
        self.history.events.clear()
        self._on_change(self, own)

    def on_reloaded(self) -> None:
        self._snapshot_seq = 0
        self.on_applied([], own=False)

    def on_failed(self, refusal: Refusal) -> None:
        """Whoever asked has been told, and the process manager comes round again."""

    async def wake(self) -> None:
        """Does what has fallen due, and writes when to be woken next."""
        state = await self.ask(NOBODY, _REINDEX)
        if state.ended and _is_done(state):
            # In this order, so that a crash in between leaves it to be woken again.
            await self._tournaments.note_ended(self.code, state.ended.at)
            await self.ask(NOBODY, _RETIRE)

    async def save_snapshot_if_due(self) -> None:
        state, version = self.history.state, self.history.version
        if state and state.seq >= self._snapshot_seq + EVENTS_PER_SNAPSHOT:
            self._snapshot_seq = state.seq
            await self._tournaments.save_snapshot(self.stream, version, state)

    async def _commit(self, commands: list[Queued[Decidable]]) -> list[object]:
        # The snapshot need not be current, or even right: the append checks its version.
        if self.history.version == EMPTY and (
            saved := await self._tournaments.snapshot(self.stream)
        ):
            self.history.state, self.history.version = saved.state, saved.version
            self._snapshot_seq = saved.state.seq
        return await super()._commit(commands)


def _is_done(state: Tournament | None) -> bool:
    """Whether it has ended, and so has each of its tables. Nothing is appended after that."""
    return state is not None and state.ended is not None and not state.unfinished_tables
