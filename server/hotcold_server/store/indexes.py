"""What each partition keeps beside its streams, so that no stream is read to find a match.

An append writes these in the same step as its events, so no crash leaves them out of line.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, get_args

import msgspec
from msgspec import Struct

from hotcold_protocol.rules.identity.codes import CODE_LENGTH
from hotcold_protocol.wire.reports import Listing
from hotcold_server.players.bans import Bans
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Shards, as_dict

DUE_PER_PARTITION = 64
EXPIRED = -1
"""The place in `ended` of a match of which the retention has left only the results."""

_DUE, _COUNT = Script(__name__, "due"), Script(__name__, "count")
_NEWEST, _LISTINGS = Script(__name__, "newest"), Script(__name__, "listings")


class IndexEntry(Struct, omit_defaults=True, gc=False):
    """A match's place in the indexes. With no `wake_at` or `listing` it is taken out of those."""

    wake_at: int | None = None
    listing: str | None = None
    created_at: int | None = None
    ended_at: int | None = None
    """Given once, by the append that ends the match. It puts the match in the outbox."""


class _People(Struct):
    """Beside the fields of a `Listing`, a stored one has the ids of those in the match."""

    people: tuple[str, ...] = ()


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
        """Some matches whose time in an index is `by` or earlier, from the shards that answer."""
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

    async def count(self, index: keys.Index) -> int:
        """How many matches an index has. Tournaments have deadlines too, under longer codes."""
        length = [CODE_LENGTH] if index == "deadlines" else []
        calls = [
            (group[0], _COUNT([keys.index(tag, index) for tag in group], *length))
            for group in self._shards.script_groups(keys.PARTITIONS)
        ]
        return sum(await self._shards.ask_all(calls))

    async def listings(self, most: int) -> list[Listing]:
        """The newest public matches that have not ended, less any with a banned player. The cost
        follows `most`, not how many there are."""
        newest = await self._in_listings(_NEWEST, keys.PARTITIONS)
        tops = sorted(((float(at), keys.tag_of(key)) for key, at in newest), reverse=True)[:most]
        # If `most` partitions each have a match this new, nothing older can be among the newest.
        since = int(tops[-1][0]) if len(tops) == most else 0
        stored = await self._in_listings(_LISTINGS, [tag for _, tag in tops], since, most)
        people = [msgspec.json.decode(listing, type=_People).people for listing in stored]
        banned = await Bans(self._shards).among({player for some in people for player in some})
        found = []
        for listing, players in zip(stored, people, strict=True):
            # One that a newer node wrote may name a mode that is unknown here.
            with suppress(msgspec.ValidationError):
                if banned.isdisjoint(players):
                    found.append(msgspec.json.decode(listing, type=Listing))
        return sorted(found, key=lambda listing: (-listing.created_at, listing.match))[:most]

    async def set_aside(self, code: str, until: int) -> None:
        """Stops waking and listing a match that cannot be read."""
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

    async def return_to_outbox(self, code: str) -> None:
        tag = keys.partition(code)
        await self._shards.ask_all([(tag, ("ZADD", keys.index(tag, "outbox"), 0, code))], True)

    async def outside_outbox(self, codes: Sequence[str]) -> list[str]:
        tags = map(keys.partition, codes)
        calls = [
            (tag, ("ZSCORE", keys.index(tag, "outbox"), code))
            for code, tag in zip(codes, tags, strict=True)
        ]
        scores = await self._shards.ask_all(calls)
        return [code for code, score in zip(codes, scores, strict=True) if score is None]

    async def _in_listings(self, script: Script, tags: Sequence[str], *words: Word) -> list[Any]:
        calls = []
        for group in self._shards.script_groups(tags):
            names = [keys.index(tag, name) for tag in group for name in ("live", "newest")]
            calls.append((group[0], script(names, *words)))
        return [item for reply in await self._shards.ask_all(calls) for item in reply]
