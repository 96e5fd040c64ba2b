"""Relays finished streams from the partitions' outboxes to the journal.

A stream and the journal are in different slots, so no script can write both. The append that ends
a stream puts it in an outbox instead, and it leaves that only once the journal has it.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence, Set
from typing import Any

from cachetools import TTLCache

from hotcold_server.errors import Damaged, Deleted, Newer
from hotcold_server.eventsourcing.journal import BATCH, Cursor, Journal
from hotcold_server.eventsourcing.store import EventStore, is_durable, read_logs
from hotcold_server.eventsourcing.stream import Category, Log, Version
from hotcold_server.logs import log
from hotcold_server.redis.indexes import Indexes
from hotcold_server.runtime.tasks import Tasks

LEFT_BEHIND_MS = 3000
"""A stream this long in an outbox is not being relayed by the node that ended it."""
RECENT_EVENTS, RECENT_SECONDS = 200_000, 2


class FinishedLogs:
    """Loads finished streams. One that has just been seen on this node is not read again."""

    def __init__(
        self, category: Category[Any, Any, Any], events: EventStore, indexes: Indexes
    ) -> None:
        self.category, self._events, self._indexes = category, events, indexes
        self._recent: TTLCache[str, Log[Any, Any]] = TTLCache(
            RECENT_EVENTS, RECENT_SECONDS, getsizeof=lambda one: len(one.events)
        )
        self.newer: TTLCache[str, bool] = TTLCache(100_000, 60)
        """The streams that were lately found to need a newer node."""

    def remember(self, finished: Log[Any, Any]) -> None:
        self._recent[finished.state.code] = finished

    def forget_old(self) -> None:
        self._recent.expire()

    def forget_all(self) -> None:
        self._recent.clear()

    async def load(self, codes: Sequence[str]) -> AsyncIterator[Log[Any, Any]]:
        """The logs in turn. One that needs a newer node goes to the outbox, for such a node."""
        recent = {code: one for code in codes if (one := self._recent.get(code))}
        stored = read_logs(self._events, self.category, [one for one in codes if one not in recent])
        for code in codes:
            try:
                if not (one := recent.get(code)):
                    raw = await anext(stored)
                    if isinstance(raw, Damaged):
                        raise raw
                    one = await self.category.fold_log(raw)
            except Newer:
                self.newer[code] = True
                await self._indexes.return_to_outbox(code)
            except Deleted:
                continue
            except Damaged as damage:
                log.error("log_damaged", match=code, why=damage.message)
            else:
                if one and one.state.ended:
                    yield one


class OutboxRelay:
    def __init__(
        self,
        events: EventStore,
        indexes: Indexes,
        journal: Journal,
        finished: FinishedLogs,
        tasks: Tasks,
        on_added: Callable[[Cursor], None],
    ) -> None:
        self._events, self._indexes, self._journal = events, indexes, journal
        self._finished, self._tasks, self._on_added = finished, tasks, on_added
        self._waiting: list[tuple[Log[Any, Any], bool]] = []
        self._relaying: asyncio.Task[None] | None = None

    @property
    def idle(self) -> bool:
        return self._relaying is None

    def add(self, finished: Log[Any, Any], final: bool = True) -> None:
        """Relays a stream that this node has just ended. Should that fail, `sweep` does it. Unless
        its end is `final`, another node may amend it, so projections read it from the store."""
        self._waiting.append((finished, final))
        self._relaying = self._relaying or self._tasks.start(self._relay_waiting())

    async def sweep(self, now: int) -> None:
        """Relays what a crash or an outage has left in the outboxes."""
        self._finished.forget_old()
        tried = set(self._finished.newer)
        while codes := sorted({*await self._indexes.due("outbox", now - LEFT_BEHIND_MS)} - tried):
            tried.update(codes)
            for start in range(0, len(codes), BATCH):
                await self._sweep(codes[start : start + BATCH])

    async def relay(self, ends: Sequence[tuple[str, Version]]) -> None:
        """Takes each stream's code, and a version of its stream that has its end."""
        await self._add_to_journal(await self._lasting(ends))

    async def _lasting(self, ends: Sequence[tuple[str, Version]]) -> dict[str, Version]:
        """Those whose ends the replicas have. Otherwise a projection could count an end that a
        failover then loses, and count the stream again when it ends a second time."""
        stream = self._finished.category.stream
        checks = (is_durable(self._events, stream(code), at) for code, at in ends)
        lasting = await asyncio.gather(*checks)
        return dict(end for end, lasts in zip(ends, lasting, strict=True) if lasts)

    async def _add_to_journal(
        self, ends: dict[str, Version], final: Set[str] = frozenset()
    ) -> None:
        if ends:
            self._on_added(await self._journal.add([*ends]))
            await self._indexes.clear_from_outbox(ends.keys() & final)
            stream = self._finished.category.stream
            await self._indexes.clear_unless_grown(
                (code, stream(code).key, ends[code]) for code in ends.keys() - final
            )

    async def _sweep(self, codes: list[str]) -> None:
        ends = {}
        async for one in self._finished.load(codes):
            ends[one.state.code] = one.version
        await self.relay([*ends.items()])
        unreadable = [code for code in codes if code not in ends]
        await self._indexes.clear_from_outbox(set(unreadable) - set(self._finished.newer))

    async def _relay_waiting(self) -> None:
        try:
            while self._waiting:
                ended = {one.state.code: one for one, _ in self._waiting}
                final = {one.state.code for one, is_final in self._waiting if is_final}
                self._waiting = []
                ends = await self._lasting([(code, one.version) for code, one in ended.items()])
                # Remembered only now, so that no projection is given an end that was lost.
                for code in final.intersection(ends):
                    self._finished.remember(ended[code])
                await self._add_to_journal(ends, final)
        finally:
            self._waiting, self._relaying = [], None
