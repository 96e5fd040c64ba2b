"""Keys that are deleted when their time is up, by the nodes and not by a TTL.

A Redis with a `volatile-*` policy evicts any key that has a TTL, and a jump of its clock deletes
them all. So only a lease, which may lapse at any moment, has one.
"""

from collections.abc import Awaitable, Callable

from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Call, Shards

SWEEP_SECONDS = 600
QUIET_START_SECONDS = 30
_AT_ONCE = 200
_EXPIRE = Script(__name__, "expire")


def keep_until(tag: str, key: str, at: int) -> list[Call]:
    """Calls to send just before those that write the key."""
    # A key that hotcold 0.2 wrote has a TTL.
    return [(tag, ("ZADD", _index(tag), "GT", at, key)), (tag, ("PERSIST", key))]


async def delete_expired(
    shards: Shards, now: int, renew: Callable[[str, list[str], int], Awaitable[None]] | None = None
) -> None:
    """`now` is a time that has surely come: `Clock.trusted`. `renew` is given a tag, its keys
    that are about to go and `now`, and saves any of them with `keep_until`."""
    tags = list(keys.TAGS)
    while tags:
        due = ("-inf", now, "LIMIT", 0, _AT_ONCE)
        found = await shards.ask_all([(tag, ("ZRANGEBYSCORE", _index(tag), *due)) for tag in tags])
        expired = {tag: names for tag, names in zip(tags, found, strict=True) if names}
        for tag, names in expired.items():
            going = [name.decode() for name in names]
            if renew:
                await renew(tag, going, now)
            await shards.ask(tag, _EXPIRE([_index(tag), *going], now))
        tags = [tag for tag, names in expired.items() if len(names) == _AT_ONCE]


def _index(tag: str) -> str:
    return keys.key(tag, "expiring")
