"""Goes through stored matches and tournaments one at a time, for commands that show progress."""

from collections.abc import AsyncIterator, Callable, Collection, Sequence

from hotcold_server.admin.logs import decoded, raw_logs
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.errors import Damaged, Newer
from hotcold_server.eventsourcing.stream import RawLog
from hotcold_server.store.erasing import Stored
from hotcold_server.store.tournament_logs import TOURNAMENTS

Progress = Callable[[int, int], None]
"""Told how much is done, and of how much."""


def mentions(raw: RawLog, texts: Collection[bytes]) -> bool:
    whole = b"".join(raw.payloads)
    return bool(whole) and any(text in whole for text in texts)


class Walk:
    def __init__(self, store: ArchivingStore, progress: Progress) -> None:
        self.damaged: set[str] = set()
        """The codes of the logs that were passed over."""
        self._store, self._progress = store, progress

    async def matches(self) -> list[str]:
        return await self._store.codes()

    async def tournaments(self) -> list[str]:
        return await self._store.redis.codes(TOURNAMENTS)

    async def logs(
        self, codes: Sequence[str], mentioning: Collection[bytes] = (b"",)
    ) -> AsyncIterator[tuple[RawLog, Stored | None]]:
        """Each log that has any of these texts: as stored, and decoded. One that needs a newer
        hotcold is decoded as None."""
        logs = raw_logs(self._store, codes)
        for done, code in enumerate(codes, start=1):
            raw = await anext(logs)
            if done % 100 == 0 or done == len(codes):
                self._progress(done, len(codes))
            if isinstance(raw, Damaged):
                self.damaged.add(code)
            elif mentions(raw, mentioning):
                try:
                    stored = await decoded(raw)
                except Damaged:
                    self.damaged.add(code)
                except Newer:
                    yield raw, None
                else:
                    yield raw, stored
