"""The list of public matches in play. Each append keeps its own match's listing up to date."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from hotcold_protocol.wire.reports import Listing
from hotcold_server.players.bans import Bans
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Shards

_NEWEST, _LISTINGS = Script(__name__, "newest"), Script(__name__, "listings")


class _People(Struct):
    """Beside the fields of a `Listing`, a stored one has the ids of those in the match."""

    people: tuple[str, ...] = ()


class Listings:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def newest(self, most: int) -> list[Listing]:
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

    async def _in_listings(self, script: Script, tags: Sequence[str], *words: Word) -> list[Any]:
        calls = []
        for group in self._shards.script_groups(tags):
            names = [keys.index(tag, name) for tag in group for name in ("live", "newest")]
            calls.append((group[0], script(names, *words)))
        return [item for reply in await self._shards.ask_all(calls) for item in reply]
