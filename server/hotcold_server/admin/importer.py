"""Adds to a store what it lacks of some logs. It never changes an event that the store has."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence

from hotcold_protocol.rules.clock import DAY_MS
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import Event
from hotcold_server.live.listings import index_entry
from hotcold_server.projections.pipeline import Projections
from hotcold_server.store.errors import Damaged, Newer
from hotcold_server.store.events import EventStore, RawLog
from hotcold_server.store.lobby import Lobby
from hotcold_server.store.match_logs import MatchLog, fold_log
from hotcold_server.store.streams import Stream, Version

EVENTS_PER_BATCH = 5_000


class Importer:
    def __init__(self, store: EventStore, lobby: Lobby, projections: Projections, now: int) -> None:
        self.outcomes: Counter[str] = Counter()
        self.clashes: list[str] = []
        """Codes that the store has for another game, or for this one played differently."""
        self._store, self._lobby, self._projections, self._now = store, lobby, projections, now

    async def add(self, logs: Iterator[MatchLog]) -> None:
        while True:
            batch: list[MatchLog] = []
            try:
                batch.extend(_take_events(logs, EVENTS_PER_BATCH))
            finally:
                # The matches before a break in the file are good.
                await self._add_batch(batch)
            if not batch:
                return

    async def _add_batch(self, logs: list[MatchLog]) -> None:
        stored = self._store.logs([log.state.code for log in logs])
        lacking = []
        for log in logs:
            raw = await anext(stored)
            if isinstance(raw, Damaged) or not await _is_same_game(raw, log):
                self.clashes.append(log.state.code)
            elif len(raw.payloads) >= len(log.events):
                self.outcomes["already there"] += 1
            else:
                lacking.append((log, raw.version, log.events[len(raw.payloads) :]))
        added = await asyncio.gather(*(self._append(*each) for each in lacking))
        await self._projections.apply_now([log for log in added if log and log.state.ended])

    async def _append(
        self, log: MatchLog, expected: Version, events: Sequence[Event]
    ) -> MatchLog | None:
        state = log.state
        # An unfinished match is woken at once, and the node that does it sets the true time.
        index = index_entry(state, self._now, just_ended=True)
        result = await self._store.append(Stream.of_match(state.code), expected, events, index)
        if result.outcome != "accepted":
            self.clashes.append(state.code)
            return None
        self.outcomes["imported"] += 1
        await self._keep_daily_number(state)
        return log._replace(version=result.version)

    async def _keep_daily_number(self, state: Match) -> None:
        until, hidden = state.created.sealed_until, state.created.hidden
        if until and until > self._now and hidden and hidden.secret is not None:
            await self._lobby.daily_secret(until // DAY_MS - 1, hidden.secret)


def _take_events(logs: Iterator[MatchLog], most: int) -> Iterator[MatchLog]:
    """The next logs, up to the one that brings them to `most` events."""
    while most > 0 and (log := next(logs, None)):
        most -= len(log.events)
        yield log


async def _is_same_game(raw: RawLog, log: MatchLog) -> bool:
    """Whether one log begins with the other. Names may differ: one may have been erased."""
    try:
        held = await fold_log(raw)
    except (Damaged, Newer):
        return False
    return all(
        type(ours) is type(theirs) and ours.at == theirs.at
        if hasattr(ours, "name")
        else ours == theirs
        for ours, theirs in zip(held.events if held else (), log.events, strict=False)
    )
