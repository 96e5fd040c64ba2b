"""Going through every stored match, for commands that show their progress."""

from collections.abc import AsyncIterator, Callable, Sequence

from hotcold_server.store.log import Damaged, Log, Step

BATCH = 200

Progress = Callable[[int, int], None]
"""Told how much is done, and of how much."""


class Walk:
    """Reads logs some at a time. A damaged one is noted and passed over."""

    def __init__(self, log: Log, progress: Progress) -> None:
        self.damaged: list[str] = []
        self._log, self._progress = log, progress

    async def batches(self, codes: Sequence[str] | None = None) -> AsyncIterator[list[list[Step]]]:
        codes = await self._log.codes() if codes is None else codes
        for start in range(0, len(codes), BATCH):
            batch = codes[start : start + BATCH]
            logs = await self._log.read(batch)
            self.damaged += [
                code for code, steps in zip(batch, logs, strict=True) if isinstance(steps, Damaged)
            ]
            yield [steps for steps in logs if isinstance(steps, list) and steps]
            self._progress(start + len(batch), len(codes))
