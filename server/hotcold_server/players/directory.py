"""Where to look for what is a player's: their matches, their tournaments and their calls.

The directory holds codes and no names. What a player is shown is read from the streams that it
points to, so an entry that is out of date does no harm. `news.py` sees to it that none is missing.
"""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from hotcold_protocol.rules.calls import KEPT_MS
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.wire import calls as wire
from hotcold_protocol.wire.codec import encode
from hotcold_server.errors import Unavailable
from hotcold_server.eventsourcing.stream import Stream
from hotcold_server.redis import keys
from hotcold_server.redis.expiry import keep_until
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Call, Shards

MOST_SEATS = 200
MOST_DISMISSED = 200
DISMISSED_MS = 30 * DAY_MS
UNFINISHED = 10**13
"""The place of an unfinished tournament in a player's list, which is after every time."""

_ENTRY = Script(__name__, "entry")


class Entry(Struct, omit_defaults=True, gc=False):
    """What a stream, as of its event `seq` and that event's time, means to one player. With neither
    `listed_at` nor `unlisted`, their list stays as it is."""

    player: str
    code: str
    seq: int
    at: int = 0
    keep_until: int = 0
    called: bool = False
    listed_at: int | None = None
    unlisted: bool = False
    place: str | None = None
    """In a finished tournament, their rank and the number of the ranked."""


def new_entry(player: str, code: str, seq: int, at: int, calls: Sequence[wire.Call]) -> Entry:
    latest = max([at, *(call.until or 0 for call in calls)])
    return Entry(player, code, seq, at, latest + KEPT_MS, bool(calls))


class Waiting(NamedTuple):
    codes: dict[str, int]
    """The streams that may have a call for a player, each with the `seq` of its entry."""
    dismissed: set[str]


class Finished(NamedTuple):
    code: str
    at: int
    rank: int | None = None
    ranked: int | None = None


def channel(player: str) -> Stream:
    """A player has no log, but nodes subscribe to their channel as they do to a stream's."""
    tag = keys.partition(player)
    return Stream(player, keys.key(tag, "calls", player), tag)


def writing(entry: Entry, tell: bool = True) -> Call:
    player, tag = entry.player, keys.partition(entry.player)
    lists = ("entered", "places") if is_tournament_code(entry.code) else ("seated",)
    names = [keys.key(tag, name, player) for name in ("called", *lists)]
    told = keys.key(tag, "calls", player) if tell else ""
    return tag, _ENTRY([keys.key(tag, "expiring"), *names], encode(entry), told, MOST_SEATS)


class Directory:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def write(self, entries: Sequence[Entry], tell: bool = True) -> None:
        for start in range(0, len(entries), 250):
            calls = [writing(entry, tell) for entry in entries[start : start + 250]]
            await self._shards.ask_all(calls, durable=tell)

    async def unfinished(self, player: str) -> list[str]:
        """The unfinished matches and tournaments that this player has opened or has a place in."""
        tag = keys.partition(player)
        lists: Sequence[list[bytes]] = await self._shards.ask_all(
            [
                (tag, ("ZRANGE", keys.key(tag, "open", player), 0, -1)),
                (tag, ("ZRANGE", keys.key(tag, "seated", player), 0, -1)),
                (tag, ("ZRANGEBYSCORE", keys.key(tag, "entered", player), UNFINISHED, "+inf")),
            ]
        )
        return await self._unfinished_in(lists)

    async def renew_lists(self, tag: str, expiring: list[str], now: int) -> None:
        """Keeps a list of matches for another day while one of them is unfinished. A guess does
        not renew it, and a game with no clock can last for as long as somebody guesses daily."""
        kinds = tuple(keys.key(tag, kind, "") for kind in ("open", "seated"))
        names = [name for name in expiring if name.startswith(kinds)]
        lists = await self._shards.ask_all([(tag, ("ZRANGE", name, 0, -1)) for name in names])
        unfinished = {code.encode() for code in await self._unfinished_in(lists)}
        for name, codes in zip(names, lists, strict=True):
            if unfinished.intersection(codes):
                await self._shards.ask_all(keep_until(tag, name, now + DAY_MS))

    async def _unfinished_in(self, lists: Sequence[list[bytes]]) -> list[str]:
        codes = {code.decode(): keys.partition(code.decode()) for found in lists for code in found}
        wake_times = await self._shards.ask_all(
            [(tag, ("ZSCORE", keys.index(tag, "deadlines"), code)) for code, tag in codes.items()]
        )
        return [code for code, at in zip(codes, wake_times, strict=True) if at is not None]

    async def finished(self, player: str, since: int, before: int, most: int) -> list[Finished]:
        """The player's tournaments that ended in that time, the latest first."""
        tag = keys.partition(player)
        span = f"({min(before, UNFINISHED)}", since, "WITHSCORES", "LIMIT", 0, most
        entered = keys.key(tag, "entered", player)
        flat = await self._shards.ask(tag, ("ZREVRANGEBYSCORE", entered, *span))
        if not flat:
            return []
        places = await self._shards.ask(tag, ("HMGET", keys.key(tag, "places", player), *flat[::2]))
        return [
            Finished(code.decode(), int(float(at)), *map(int, (place or b"").split()[1:]))
            for code, at, place in zip(flat[::2], flat[1::2], places, strict=True)
        ]

    async def waiting(self, players: Sequence[str]) -> list[Waiting | None]:
        """For each player in turn, or None if their shard does not answer."""
        calls: list[Call] = []
        for player, tag in zip(players, map(keys.partition, players), strict=True):
            calls.append((tag, ("ZRANGE", keys.key(tag, "called", player), 0, -1, "WITHSCORES")))
            calls.append((tag, ("ZRANGE", keys.key(tag, "dismissed", player), 0, -1)))
        replies = await self._shards.try_all(calls)
        return [
            None
            if isinstance(flat, Unavailable) or isinstance(ids, Unavailable)
            else Waiting(
                {code.decode(): int(seq) for code, seq in zip(flat[::2], flat[1::2], strict=True)},
                {id.decode() for id in ids} if flat else set(),
            )
            for flat, ids in zip(replies[::2], replies[1::2], strict=True)
        ]

    async def follows_calls(self, player: str) -> bool:
        """Whether a socket of this player's does so, on any node."""
        stream = channel(player)
        _, nodes = await self._shards.ask(stream.partition, ("PUBSUB", "SHARDNUMSUB", stream.key))
        return bool(nodes)

    async def dismiss(self, player: str, call: str, now: int) -> None:
        tag = keys.partition(player)
        key = keys.key(tag, "dismissed", player)
        calls: list[Call] = [
            *keep_until(tag, key, now + DISMISSED_MS),
            (tag, ("ZADD", key, now, call)),
            (tag, ("ZREMRANGEBYRANK", key, 0, -MOST_DISMISSED - 1)),
            (tag, ("SPUBLISH", channel(player).key, "")),
        ]
        await self._shards.ask_all(calls, durable=True)
