"""Whether the archive works. A failure is over only when the very call that failed succeeds, so
reads that work never hide a disk that is full or a page that is corrupt."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar

from hotcold_server.archive.ownership import AnotherStoresArchive
from hotcold_server.errors import ArchiveUnavailable, Unavailable
from hotcold_server.logs import log
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards

_T = TypeVar("_T")

RETRY_SECONDS = 1
SHARED_MS = 10_000

REACH = "reach"
"""The kind of call that only finds the archive. Each process can try that for itself."""

_SHARED = keys.key(keys.LOBBY, "archive_fault")


class _Failure(NamedTuple):
    cause: str
    call: Callable[[], Awaitable[object]]


class Health:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._failures: dict[str, _Failure] = {}
        """The first failure of each kind of call that has not succeeded since."""
        self._shared = self._running = False

    @property
    def failing(self) -> bool:
        return bool(self._failures)

    async def watching(self, kind: str, call: Callable[[], Awaitable[_T]]) -> _T:
        """Makes the call. It must be safe to repeat at any later time."""
        try:
            return await call()
        except ArchiveUnavailable as error:
            if isinstance(error, AnotherStoresArchive) and not self._running:
                # The node is about to refuse to start, and says why itself.
                raise
            if not self._failures:
                log.warning("archive_unavailable", cause=error.cause)
            self._failures.setdefault(kind, _Failure(error.cause, call))
            raise

    async def fault(self) -> str | None:
        """A failure that lasts, in this process or on any node."""
        for kind, failure in self._failures.items():
            if kind != REACH:
                return failure.cause
        shared = await self._shards.ask(keys.LOBBY, ("GET", _SHARED))
        return shared.decode() if shared else None

    async def keep(self) -> None:
        """Runs for as long as the store is open."""
        self._running = True
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            with suppress(Unavailable):
                await self.retry()

    async def retry(self) -> None:
        """Repeats the calls that failed, and tells other processes of one that still does."""
        for kind, failure in sorted(self._failures.items(), key=lambda each: each[0] != REACH):
            try:
                await failure.call()
            except ArchiveUnavailable as error:
                if kind != REACH:
                    self._shared = True
                    await self._shards.ask(
                        keys.LOBBY, ("SET", _SHARED, error.cause, "PX", SHARED_MS)
                    )
                return
            if self._failures.pop(kind, None) and not self._failures:
                log.info("archive_available")
        if self._shared:
            await self.withdraw_shared()

    async def withdraw_shared(self) -> None:
        """A process that still has the failure shares it again within a second."""
        await self._shards.ask(keys.LOBBY, ("DEL", _SHARED))
        self._shared = False
