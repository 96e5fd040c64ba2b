"""Takes what an append means to its players into the directory: an outbox, like that of records.

On a cluster a player's keys are in another slot than the stream, so that is a second write. The
append therefore leaves a mark in its partition's `news`, in the same step as its events. The mark
is taken out after the second write. One that stays is found by `yours/mending.py` on any node.
"""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from hotcold_server.errors import Unavailable
from hotcold_server.players.directory import Entry, writing
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Call, Shards
from hotcold_server.runtime.soon import Soon
from hotcold_server.runtime.tasks import Tasks

GATHER_SECONDS = 0.05


class News(NamedTuple):
    entries: Sequence[Entry]
    mark: str | None = None
    """None if nobody would miss anything were these lost."""

    def marking(self, at: int) -> tuple[int, str] | None:
        return (at, self.mark) if self.mark else None


def mark_of(code: str, seq: int) -> str:
    """Each append has its own, so that no node takes out the mark of another that has died."""
    return f"{code}:{seq}"


def marked_code(mark: str) -> str:
    return mark.partition(":")[0]


def unmarking(mark: str) -> Call:
    tag = keys.partition(marked_code(mark))
    return tag, ("ZREM", keys.index(tag, "news"), mark)


class Newsdesk:
    """Gathers the news of this node's appends, and writes it together."""

    def __init__(self, shards: Shards, tasks: Tasks) -> None:
        self._shards, self._soon = shards, Soon(self.written, tasks)
        self._unwritten: list[News] = []
        self._writing = asyncio.Lock()

    def add(self, news: News) -> None:
        self._unwritten.append(news)
        self._soon.within(GATHER_SECONDS)

    async def written(self) -> None:
        """Returns when the store has what this node has been given so far, or has refused it."""
        if self._unwritten or self._writing.locked():
            # Shielded, or a reader who is cancelled would take everybody's news with them.
            await asyncio.shield(self._write())

    async def _write(self) -> None:
        async with self._writing:
            batch, self._unwritten = self._unwritten, []
            if not batch:
                return
            calls = [writing(entry) for news in batch for entry in news.entries]
            marked = any(news.mark for news in batch)
            replies, done = iter(await self._shards.try_all(calls, durable=marked)), []
            for entries, mark in batch:
                failed = [isinstance(next(replies), Unavailable) for _ in entries]
                done += [unmarking(mark)] if mark and not any(failed) else []
            if done:
                await self._shards.try_all(done)
