"""What a node finds out about a Redis that it was given, before anyone depends on it."""

import re

from redis.exceptions import InvalidResponse, NoPermissionError, ResponseError

from hotcold_server.errors import Unavailable
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import BROKEN, ELSEWHERE, Shards, as_dict

LEAST_ACL = "~hc:* &hc:* +@all -@dangerous +info"

_DENIED = Script(__name__, "denied")
# A command of each kind that play needs. K is one of our keys, and also one of our channels.
_NEEDED = (
    *("XADD K * e 1", "XRANGE K - +", "XREVRANGE K + -", "ZADD K 1 1", "ZREM K 1", "ZSCORE K 1"),
    *("ZRANGEBYSCORE K 0 1", "HSET K 1 1", "HDEL K 1", "HGET K 1", "SADD K 1", "SET K 1"),
    *("PERSIST K", "PING", "SSUBSCRIBE K", "SUNSUBSCRIBE K", "SPUBLISH K 1"),
    *("PUBSUB SHARDNUMSUB K", "TIME", "HGETALL K"),
)


def why_unreachable(error: object, tls: bool) -> str:
    """The likely cause of a first connection's failure, where Redis's own words do not give it."""
    cause = Unavailable(error).cause
    if "Authentication required" in cause or "already authenticated" in cause:
        return "it wants a password. Give it as redis://:PASSWORD@HOST"
    if isinstance(error, InvalidResponse):
        return "what answers there is not Redis"
    if tls and isinstance(error, TimeoutError):
        return f"{cause}. If it has no TLS, write redis:// for rediss://"
    return cause


async def why_unfit(shards: Shards, waits: bool) -> str | None:
    """Why no node could play on this store, if there is a reason."""
    for address, tag in shards.addresses.items():
        try:
            role = as_dict(await shards.ask_server(address, "HELLO", 2))["role"]
        except BROKEN as error:
            # A node waits for a shard that is away, but no wait mends a certificate.
            if "certificate" in str(error).lower():
                return f"{error} Have each server announce its name: cluster-announce-hostname"
            continue
        if role != b"master" and not shards.cluster:
            return "it is a replica, which takes no writes. Give the address of its master"
        try:
            if denied := await _denied(shards, tag, waits):
                return f"its user may not {denied}. This ACL is enough: {LEAST_ACL}"
        except ResponseError as error:
            if not isinstance(error, ELSEWHERE):
                return f"it does not run scripts ({error})"
    return None


async def _denied(shards: Shards, tag: str, waits: bool) -> str | None:
    key = keys.key(tag, "match", "K")
    needed = (*_NEEDED, "WAIT 1 1") if waits else _NEEDED
    # The script touches no key, but some managed services refuse one that names none.
    check = _DENIED([key], *(command.replace(" K", f" {key}") for command in needed))
    try:
        await shards.ask_server(shards.owners[tag], "SCRIPT", "LOAD", _DENIED.source)
        denied = await shards.ask_server(shards.owners[tag], *check)
    except NoPermissionError as error:
        return "write the keys hc:*" if "key" in str(error) else f"run scripts ({error})"
    names = [command.decode().split()[0] for command in denied]
    if names == ["SSUBSCRIBE", "SPUBLISH"]:
        return "use the channels hc:*"
    return f"run {', '.join(names)} on hc:*" if names else None


async def memory_used(shards: Shards) -> int | None:
    """The bytes that all the shards use, if they say."""
    try:
        facts = [await shards.ask_server(address, "INFO", "memory") for address in shards.addresses]
    except BROKEN:
        return None
    return sum(int(size) for info in facts for size in re.findall(rb"used_memory:(\d+)", info))
