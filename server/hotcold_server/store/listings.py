"""The list of public matches. Its cost follows how many are shown, not how many there are."""

from typing import Any

import msgspec

from hotcold_protocol.wire.reports import Listing
from hotcold_server.store import keys
from hotcold_server.store.scripts import Script, Word
from hotcold_server.store.shards import Shards

_NEWEST, _LISTINGS = Script("newest"), Script("listings")


async def newest_listings(shards: Shards, most: int) -> list[Listing]:
    """The `most` newest public matches that have not ended, newest first."""
    newest = await _in_partitions(shards, _NEWEST, list(keys.PARTITIONS))
    tops = sorted(((float(at), keys.tag_of(key)) for key, at in newest), reverse=True)[:most]
    # If `most` partitions each have a match this new, nothing older can be among the newest.
    since = int(tops[-1][0]) if len(tops) == most else 0
    stored = await _in_partitions(shards, _LISTINGS, [tag for _, tag in tops], since, most)
    found = msgspec.json.decode(b"[" + b",".join(stored) + b"]", type=list[Listing])
    return sorted(found, key=lambda listing: (-listing.created_at, listing.match))[:most]


async def _in_partitions(
    shards: Shards, script: Script, tags: list[str], *arguments: Word
) -> list[Any]:
    calls = []
    for group in shards.script_groups(tags):
        names = [keys.index(tag, name) for tag in group for name in ("live", "newest")]
        calls.append((group[0], script(names, *arguments)))
    return [item for reply in await shards.ask_all(calls) for item in reply]
