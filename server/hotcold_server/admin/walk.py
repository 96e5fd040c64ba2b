"""Goes through every stored match, one at a time, for commands that show their progress."""

from collections.abc import AsyncIterator, Callable, Sequence

from hotcold_server.archive.store import ArchivingStore
from hotcold_server.errors import Damaged, Newer
from hotcold_server.eventsourcing.stream import RawLog
from hotcold_server.store.deleted import LogDeleted, is_deleted
from hotcold_server.store.match_logs import MATCHES, MatchLog, remains_of

Progress = Callable[[int, int], None]
"""Told how much is done, and of how much."""

Stored = MatchLog | LogDeleted | None
"""A log, the results that the retention left of one, or None if it needs a newer hotcold."""


class Walk:
    def __init__(self, store: ArchivingStore, progress: Progress) -> None:
        self.damaged: list[str] = []
        """The matches that were passed over."""
        self._store, self._progress = store, progress

    async def logs(
        self, codes: Sequence[str] | None = None, mentioning: bytes = b""
    ) -> AsyncIterator[tuple[RawLog, Stored]]:
        """Each log as stored, and read. It passes over those that an operator deleted."""
        codes = await self._store.codes() if codes is None else codes
        logs = self._store.logs(codes)
        for done, code in enumerate(codes, start=1):
            raw = await anext(logs)
            if done % 100 == 0 or done == len(codes):
                self._progress(done, len(codes))
            if isinstance(raw, Damaged):
                self.damaged.append(code)
            elif any(mentioning in payload for payload in raw.payloads):
                try:
                    stored = (
                        remains_of(raw)
                        if is_deleted(raw.payloads[0])
                        else await MATCHES.fold_log(raw)
                    )
                except Damaged:
                    self.damaged.append(code)
                except Newer:
                    yield raw, None
                else:
                    if not isinstance(stored, LogDeleted) or stored.summary:
                        yield raw, stored
