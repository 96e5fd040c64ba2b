"""Where to look for a player's unfinished matches, and for recent public ones.

On a cluster these keys are in other slots than the matches' streams, so they cannot be written in
the same step as an append. They are only hints: a reader checks them against the matches.
"""

from collections.abc import Sequence

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.redis import keys
from hotcold_server.redis.expiry import keep_until
from hotcold_server.redis.shards import Call, Shards

MOST_SEATS = 200
MOST_RECENT = 50
SEATS_MS = 7 * DAY_MS
_RECENT = keys.key(keys.LOBBY, "recent")


class DirectoryStore:
    """Changes are gathered, and `write` sends them together."""

    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._unwritten: list[Call] = []

    def add_seat(self, player: str, code: str, now: int) -> None:
        tag, key = _seats(player)
        self._unwritten += [
            *keep_until(tag, key, now + SEATS_MS),
            (tag, ("ZADD", key, now, code)),
            (tag, ("ZREMRANGEBYRANK", key, 0, -MOST_SEATS - 1)),
        ]

    def remove_seat(self, player: str, code: str) -> None:
        tag, key = _seats(player)
        self._unwritten.append((tag, ("ZREM", key, code)))

    def add_recent(self, code: str, now: int) -> None:
        self._unwritten += [
            (keys.LOBBY, ("ZADD", _RECENT, now, code)),
            (keys.LOBBY, ("ZREMRANGEBYRANK", _RECENT, 0, -MOST_RECENT - 1)),
        ]

    @property
    def pending(self) -> bool:
        return bool(self._unwritten)

    async def write(self) -> None:
        """A change that fails is dropped. The next node to load that match writes it again."""
        calls, self._unwritten = self._unwritten, []
        await self._shards.try_all(calls)

    async def unfinished(self, player: str) -> list[str]:
        """The unfinished matches that this player has opened, or been given a seat in."""
        tag, key = _seats(player)
        lists: Sequence[list[bytes]] = await self._shards.ask_all(
            [(tag, ("ZRANGE", name, 0, -1)) for name in (keys.key(tag, "open", player), key)]
        )
        codes = {code.decode(): keys.partition(code.decode()) for found in lists for code in found}
        wake_times = await self._shards.ask_all(
            [(tag, ("ZSCORE", keys.index(tag, "deadlines"), code)) for code, tag in codes.items()]
        )
        return [code for code, at in zip(codes, wake_times, strict=True) if at is not None]

    async def recent(self) -> list[str]:
        """Public matches that have ended, the latest first."""
        codes = await self._shards.ask(keys.LOBBY, ("ZRANGE", _RECENT, 0, -1, "REV"))
        return [code.decode() for code in codes]


def _seats(player: str) -> tuple[str, str]:
    tag = keys.partition(player)
    return tag, keys.key(tag, "seated", player)
