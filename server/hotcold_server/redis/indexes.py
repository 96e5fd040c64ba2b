"""What each partition keeps beside its streams, so that none is read in order to be found.

An append writes these in the same step as its events, so no crash leaves them out of line.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import get_args

from msgspec import Struct

from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Shards, as_dict

DUE_PER_PARTITION = 64
EXPIRED = -1
"""The place in `ended` of a match of which the retention has left only the results."""

_DUE, _COUNT = Script(__name__, "due"), Script(__name__, "count")
_RELAYED = Script(__name__, "relayed")


class IndexEntry(Struct, omit_defaults=True, gc=False):
    """A stream's place in the indexes. With no `wake_at` or `listing` it is taken out of those."""

    wake_at: int | None = None
    listing: str | None = None
    created_at: int | None = None
    ended_at: int | None = None
    """Given by an append that ends the stream or amends its end. It puts it in the outbox."""
    news: tuple[int, str] | None = None
    """A time and a mark, which stays until the players' directory has what this append means."""


@cache
def index_keys(partition: str) -> tuple[str, ...]:
    return tuple(keys.index(partition, name) for name in get_args(keys.Index))


class Indexes:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    def partitions_by_shard(self) -> list[tuple[str, ...]]:
        return [tuple(tags) for tags in self._shards.partitions.values()]

    async def due(
        self,
        index: keys.Index,
        by: int,
        partitions: Sequence[str] = keys.PARTITIONS,
        since: int = EXPIRED,
    ) -> list[str]:
        """Some streams whose time in an index is `by` or earlier, from the shards that answer."""
        words = (since, by, DUE_PER_PARTITION)
        calls = [
            (group[0], _DUE([keys.index(tag, index) for tag in group], *words))
            for group in self._shards.script_groups(partitions)
        ]
        replies = await self._shards.try_all(calls)
        return [code.decode() for codes in replies if isinstance(codes, list) for code in codes]

    async def times(self, index: keys.Index) -> dict[str, float]:
        """All that an index has, each with its time."""
        calls = [
            (tag, ("ZRANGE", keys.index(tag, index), 0, -1, "WITHSCORES"))
            for tag in keys.PARTITIONS
        ]
        replies = await self._shards.ask_all(calls)
        return {code: float(at) for reply in replies for code, at in as_dict(reply).items()}

    async def count(self, index: keys.Index, code_length: int | None = None) -> int:
        """How many streams an index has, or how many of them have a code of this length."""
        length = [code_length] if code_length else []
        calls = [
            (group[0], _COUNT([keys.index(tag, index) for tag in group], *length))
            for group in self._shards.script_groups(keys.PARTITIONS)
        ]
        return sum(await self._shards.ask_all(calls))

    async def set_aside(self, code: str, until: int) -> None:
        """Stops waking and listing a stream that cannot be read."""
        tag = keys.partition(code)
        commands = [
            ("ZADD", keys.index(tag, "deadlines"), "XX", until, code),
            ("HDEL", keys.index(tag, "live"), code),
            ("ZREM", keys.index(tag, "newest"), code),
        ]
        await self._shards.ask_all([(tag, command) for command in commands])

    async def clear_from_outbox(self, codes: Iterable[str]) -> None:
        tags = {code: keys.partition(code) for code in codes}
        await self._shards.ask_all(
            [(tag, ("ZREM", keys.index(tag, "outbox"), code)) for code, tag in tags.items()]
        )

    async def clear_unless_grown(self, relayed: Iterable[tuple[str, str, str]]) -> None:
        """Takes each stream's code, its key and the version that was relayed. One that has grown
        since stays in the outbox, since the later event may have amended its end."""
        calls = []
        for code, stream, version in relayed:
            tag = keys.partition(code)
            calls.append((tag, _RELAYED([keys.index(tag, "outbox"), stream], code, version)))
        await self._shards.ask_all(calls)

    async def return_to_outbox(self, code: str) -> None:
        tag = keys.partition(code)
        await self._shards.ask_all([(tag, ("ZADD", keys.index(tag, "outbox"), 0, code))], True)

    async def outside(self, index: keys.Index, codes: Sequence[str]) -> list[str]:
        """Those of these streams that an index does not have."""
        tags = map(keys.partition, codes)
        calls = [
            (tag, ("ZSCORE", keys.index(tag, index), code))
            for code, tag in zip(codes, tags, strict=True)
        ]
        scores = await self._shards.ask_all(calls)
        return [code for code, score in zip(codes, scores, strict=True) if score is None]
