"""The journal: the codes of finished streams in one order, and each projection's cursor in it.

It shares a slot with the records, so that a failover loses a cursor together with what was
counted up to it.
"""

import secrets
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Shards

BATCH = 50
LEASE_MS = 3000
MOST_COUNTED = 10_000
"""A lag is counted no further, since that takes Redis a few milliseconds."""

Cursor = tuple[int, int]
"""A place in the journal: the id of its entry, as (milliseconds, number)."""

START: Cursor = (0, 0)

JOURNAL, CURSORS = (keys.key(keys.RECORDS, name) for name in ("journal", "cursors"))
_CLAIM, _LAG = Script(__name__, "claim"), Script(__name__, "lag")


class Claim(NamedTuple):
    """The `codes` that follow a projection's `cursor`, up to `end`. There are none if it is at the
    journal's end, or if another node has `leased` the projection."""

    cursor: Cursor
    end: Cursor
    codes: list[str]
    leased: bool


class Lag(NamedTuple):
    """The finished `matches` that a projection has yet to get, and the first one's wait so far."""

    matches: int
    seconds: float


class Journal:
    def __init__(
        self, shards: Shards, prepare: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        """`prepare` is run once, before the journal is first used."""
        self._shards, self._prepare = shards, prepare
        self._holder = secrets.token_hex(8)

    async def add(self, codes: Sequence[str]) -> Cursor:
        """Gives the place of the last of them."""
        await self._ready()
        calls = [(keys.RECORDS, ("XADD", JOURNAL, "*", "match", code)) for code in codes]
        return _cursor((await self._shards.ask_all(calls, durable=True))[-1])

    async def claim(self, projection: str, done: Claim | None = None) -> Claim:
        """Moves the cursor past the claim that is `done`, and leases the next codes."""
        await self._ready()
        lease = keys.key(keys.RECORDS, "lease", projection)
        moved = (write_cursor(done.cursor), write_cursor(done.end)) if done else ()
        words: tuple[Word, ...] = (projection, self._holder, LEASE_MS, BATCH, *moved)
        cursor, entries = await self._shards.ask(
            keys.RECORDS, _CLAIM([JOURNAL, CURSORS, lease], *words)
        )
        codes = [fields[1].decode() for _, fields in entries or ()]
        end = entries[-1][0] if entries else cursor
        return Claim(_cursor(cursor), _cursor(end), codes, leased=entries is None)

    async def end(self) -> Cursor:
        await self._ready()
        last = await self._shards.ask(keys.RECORDS, ("XREVRANGE", JOURNAL, "+", "-", "COUNT", 1))
        return _cursor(last[0][0]) if last else START

    async def cursor(self, projection: str) -> Cursor:
        return _cursor(
            await self._shards.ask(keys.RECORDS, ("HGET", CURSORS, projection)) or b"0-0"
        )

    async def after(self, cursor: Cursor) -> list[tuple[Cursor, str]]:
        """The next entries, for a reader that keeps its own cursor."""
        await self._ready()
        command = ("XRANGE", JOURNAL, f"({write_cursor(cursor)}", "+", "COUNT", BATCH)
        entries = await self._shards.ask(keys.RECORDS, command)
        return [(_cursor(id), fields[1].decode()) for id, fields in entries]

    async def lag(self, projection: str) -> Lag:
        command = _LAG([JOURNAL, CURSORS], projection, MOST_COUNTED)
        matches, milliseconds = await self._shards.ask(keys.RECORDS, command)
        return Lag(matches, milliseconds / 1000)

    async def _ready(self) -> None:
        if self._prepare:
            await self._prepare()
            self._prepare = None


def _cursor(id: bytes) -> Cursor:
    milliseconds, _, number = id.partition(b"-")
    return int(milliseconds), int(number)


def write_cursor(cursor: Cursor) -> str:
    return f"{cursor[0]}-{cursor[1]}"
