"""Finding every key of a store: all of them, or a refusal.

SCAN sees one server, and misses a key that moves to a server that has been scanned already. So a
scan counts only if none of our slots was moving before it or after it, and none changed hands.
"""

import asyncio
import re
import time
from typing import NamedTuple

from redis.crc import key_slot

from hotcold_server.errors import Unavailable
from hotcold_server.redis import keys
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.shards import BROKEN, Shards, as_dict

PATIENCE_SECONDS = 3
"""How long a slot may take to land. A reshard moves most slots in far less."""
SCANS = 3

_SLOTS = {tag: key_slot(tag.encode()) for tag in keys.TAGS}


class Resharding(OSError):
    def __init__(self, why: str) -> None:
        super().__init__(
            f"The cluster is moving keys: {why}. Run this again when the reshard is over; if none "
            "is running, `redis-cli --cluster fix` finishes one that broke off."
        )


class _Master(NamedTuple):
    """What a master says of itself. Its `epoch` rises when it takes a slot."""

    id: str
    epoch: str
    tags: frozenset[str]


async def every_key(shards: Shards, pattern: str) -> set[bytes]:
    """Every key that matches and that exists throughout the call."""
    try:
        if not shards.cluster:
            return await _scan(shards, None, pattern)
        for _ in range(SCANS):
            masters = await _steady_masters(shards)
            found = {address: await _scan(shards, address, pattern) for address in masters}
            if await _steady_masters(shards) == masters:
                return _all_at_home(masters, found)
    except Resharding:
        raise
    except BROKEN as error:
        raise Unavailable(error) from None
    raise Resharding("slots changed hands during every search for the games")


async def require_steady(shards: Shards) -> None:
    """Refuses while one of our slots is moving. Work that changes many keys starts with this."""
    try:
        if shards.cluster:
            await _steady_masters(shards)
    except Resharding:
        raise
    except BROKEN as error:
        raise Unavailable(error) from None


async def _scan(shards: Shards, address: Address, pattern: str) -> set[bytes]:
    found, cursor = set(), None
    while cursor != b"0":
        scan = ("SCAN", cursor or 0, "MATCH", pattern, "COUNT", 1000)
        cursor, page = await shards.ask_server(address, *scan)
        found.update(page)
    return found


def _all_at_home(masters: dict[Address, _Master], found: dict[Address, set[bytes]]) -> set[bytes]:
    at_home = {
        name
        for at, names in found.items()
        for name in names
        if keys.tag_of(name) in masters[at].tags
    }
    for name in set().union(*found.values()) - at_home:
        if (tag := keys.tag_of(name)) in _SLOTS:
            raise Resharding(f"a key of slot {_SLOTS[tag]} is on a master that does not serve it")
    return at_home


async def _steady_masters(shards: Shards) -> dict[Address, _Master]:
    give_up = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return await _masters(shards)
        except Resharding:
            if time.monotonic() > give_up:
                raise
        await asyncio.sleep(0.05)


async def _masters(shards: Shards) -> dict[Address, _Master]:
    """Every master, also those with no slot yet. Each is asked, since the others' news is late."""
    masters = {}
    for shard in await shards.ask_server(None, "CLUSTER", "SHARDS"):
        for node in map(as_dict, as_dict(shard)["nodes"]):
            if node["role"] == b"master" and node["health"] != b"fail":
                port = node.get("tls-port" if shards.endpoint.tls else "port") or node["port"]
                address = shards.endpoint.address(node["endpoint"], node.get("hostname"), port)
                masters[address] = _read_master(
                    await shards.ask_server(address, "CLUSTER", "NODES")
                )
    for tag, slot in _SLOTS.items():
        if (owners := sum(tag in master.tags for master in masters.values())) != 1:
            raise Resharding(f"{owners} masters claim slot {slot}")
    return masters


def _read_master(nodes: bytes) -> _Master:
    """Reads a server's own line of CLUSTER NODES."""
    (line,) = (line for line in nodes.decode().splitlines() if "myself" in line.split()[2])
    id, _, _, _, _, _, epoch, _, *slots = line.split()
    tags: set[str] = set()
    for word in slots:
        if moving := re.match(r"\[(\d+)-", word):
            if int(moving[1]) in _SLOTS.values():
                raise Resharding(f"slot {moving[1]} is on its way to another master")
        else:
            first, _, last = word.partition("-")
            tags.update(
                tag for tag, slot in _SLOTS.items() if int(first) <= slot <= int(last or first)
            )
    return _Master(id, epoch, frozenset(tags))
