"""The name that each player has stored with `set_name`.

This is a name's one home. The records and the tournaments look it up when they are read, so no
match that ends later, and no rebuild, can put an earlier name back.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Iterable, Mapping
from typing import Any, Literal

from hotcold_protocol.rules.identity.names import shown_name
from hotcold_server.players.erasures import ERASURES
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Call, Shards

_NAMES = keys.key(keys.RECORDS, "names")
_MARK = ""
"""The field that every change gives a new value. No player has this id."""
_CHANGE = Script(__name__, "names")


class Names:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards
        self._wanted: set[str] = set()
        self._next_read: asyncio.Task[dict[str, str]] | None = None

    async def of(self, player: str) -> str | None:
        """Calls in one turn of the loop share a read, as when a node's clients all reconnect."""
        self._wanted.add(player)
        if self._next_read is None:
            self._next_read = asyncio.create_task(self._read_wanted())
            # Every caller may have given up by the time that it fails.
            self._next_read.add_done_callback(lambda read: read.cancelled() or read.exception())
        return (await asyncio.shield(self._next_read)).get(player)

    async def among(self, players: Iterable[str]) -> dict[str, str]:
        """The names of those of these players who have stored one."""
        return (await self.marked(players))[1]

    async def marked(self, players: Iterable[str]) -> tuple[bytes | None, dict[str, str]]:
        """The same, after a mark that stays the same for as long as nobody's name changes."""
        asked = list(players)
        mark, *entries = await self._shards.ask(keys.RECORDS, ("HMGET", _NAMES, _MARK, *asked))
        found = zip(asked, entries, strict=True)
        return mark, {player: _read(entry, player)[1] for player, entry in found if entry}

    async def given_at(self, player: str) -> int | None:
        entry = await self._shards.ask(keys.RECORDS, ("HGET", _NAMES, player))
        return _read(entry, player)[0] if player and entry else None

    async def all(self) -> AsyncIterator[tuple[str, int, str]]:
        """Each player, with when they gave their name, and the name. One may come twice."""
        cursor = None
        while cursor != b"0":
            scan = ("HSCAN", _NAMES, cursor or 0, "COUNT", 1000)
            cursor, flat = await self._shards.ask(keys.RECORDS, scan)
            for field, entry in zip(flat[::2], flat[1::2], strict=True):
                if player := field.decode():
                    yield player, *_read(entry, player)

    async def set(self, player: str, name: str, now: int, if_unnamed: bool = False) -> str | None:
        """Gives the player's name as it then is. With `if_unnamed`, nothing is stored for a player
        who has a name, or whom an operator has forgotten."""
        (entry,) = await self._write([_change("first" if if_unnamed else "set", player, now, name)])
        return _read(entry, player)[1] if entry else None

    async def restore(self, names: Iterable[tuple[str, int, str]]) -> None:
        """Stores each of a dump's names, unless a later name or erasure is known here."""
        await self._write([_change("restore", *each) for each in names if each[0]])

    async def erase(self, erasing: Mapping[str, int]) -> bool:
        """Removes the names that these players had given by those times. Says if there was one."""
        return any(await self._write([_change("erase", *each) for each in erasing.items()]))

    async def _read_wanted(self) -> dict[str, str]:
        wanted, self._wanted, self._next_read = self._wanted, set(), None
        return await self.among(wanted)

    async def _write(self, calls: list[Call]) -> list[Any]:
        return await self._shards.ask_all(calls, durable=True) if calls else []


def _change(
    how: Literal["set", "first", "restore", "erase"], player: str, at: int, name: str = ""
) -> Call:
    return keys.RECORDS, _CHANGE([_NAMES, ERASURES], how, player, at, name, secrets.token_hex(8))


def _read(entry: bytes, player: str) -> tuple[int, str]:
    at, _, name = entry.decode().partition(" ")
    return int(at), shown_name(name, player)
