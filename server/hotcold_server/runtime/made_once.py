"""A cache of what is slow to make. All who ask for a thing at once share one piece of work."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from cachetools import LRUCache

from hotcold_server import limits
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import too_much_work

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")


@dataclass
class _Making(Generic[_Value]):
    task: asyncio.Task[_Value]
    waiters: int = 0


class MadeOnce(Generic[_Key, _Value]):
    def __init__(self, tasks: Tasks, most_size: int, size_of: Callable[[_Value], int]) -> None:
        self._tasks = tasks
        self._kept = LRUCache[_Key, _Value](most_size, size_of)
        self._making: dict[_Key, _Making[_Value]] = {}

    async def get(
        self,
        key: _Key,
        make: Callable[[], Awaitable[_Value]],
        is_current: Callable[[_Value], Awaitable[bool]] | None = None,
    ) -> _Value:
        """Without `is_current`, a value never goes out of date."""
        # Work that began before this call may lack a change that the caller has seen. So its result
        # is checked like anything else that is kept.
        value = await self._wait(key) if key in self._making else self._kept.get(key)
        if value is not None and (is_current is None or await is_current(value)):
            return value
        if key not in self._making:
            if len(self._making) >= limits.WAITING_JOBS:
                raise too_much_work()
            self._making[key] = _Making(self._tasks.start(self._make(key, make)))
        return await self._wait(key)

    async def _wait(self, key: _Key) -> _Value:
        """When the last waiter is cancelled, so is the work."""
        making = self._making[key]
        making.waiters += 1
        try:
            return await asyncio.shield(making.task)
        finally:
            making.waiters -= 1
            if (making.task.done() or not making.waiters) and self._making.get(key) is making:
                self._making.pop(key).task.cancel()

    async def _make(self, key: _Key, make: Callable[[], Awaitable[_Value]]) -> _Value:
        value = await make()
        if self._kept.getsizeof(value) <= self._kept.maxsize:
            self._kept[key] = value
        return value
