"""Goes through every stored match, one at a time, for commands that show their progress."""

from collections.abc import AsyncIterator, Callable, Sequence

from hotcold_server.store.errors import Damaged, Newer
from hotcold_server.store.events import EventStore, RawLog
from hotcold_server.store.match_logs import MatchLog, fold_log

Progress = Callable[[int, int], None]
"""Told how much is done, and of how much."""


class Walk:
    def __init__(self, store: EventStore, progress: Progress) -> None:
        self.damaged: list[str] = []
        """The matches that were passed over."""
        self._store, self._progress = store, progress

    async def logs(
        self, codes: Sequence[str] | None = None
    ) -> AsyncIterator[tuple[RawLog, MatchLog | None]]:
        """Each log as stored, and folded. One that needs a newer hotcold is not folded."""
        codes = await self._store.codes() if codes is None else codes
        logs = self._store.logs(codes)
        for done, code in enumerate(codes, start=1):
            raw = await anext(logs)
            if done % 100 == 0 or done == len(codes):
                self._progress(done, len(codes))
            try:
                if isinstance(raw, Damaged):
                    raise raw
                match = await fold_log(raw)
            except Damaged:
                self.damaged.append(code)
            except Newer:
                assert isinstance(raw, RawLog)
                yield raw, None
            else:
                if match:
                    yield raw, match
