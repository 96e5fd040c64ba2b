"""What a node finds out about a Redis that it was given, before anyone depends on it."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

from redis.exceptions import InvalidResponse, ResponseError

from hotcold_server.errors import Unavailable
from hotcold_server.logs import log
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import BROKEN, Shards, as_dict

LEAST_ACL = "~hc:* &hc:* +@all -@dangerous +info"
CLOCK_TOLERANCE_MS = 500

_DENIED = Script(__name__, "denied")
# A command of each kind that play needs. K is one of our keys, and also one of our channels.
_NEEDED = (
    *("XADD K * e 1", "XRANGE K - +", "XREVRANGE K + -", "ZADD K 1 1", "ZREM K 1", "ZSCORE K 1"),
    *("ZRANGEBYSCORE K 0 1", "HSET K 1 1", "HDEL K 1", "HGET K 1", "SADD K 1", "SET K 1"),
    *("PEXPIRE K 1", "PING", "SSUBSCRIBE K", "SUNSUBSCRIBE K", "SPUBLISH K 1"),
    "PUBSUB SHARDNUMSUB K",
)


def why_unreachable(error: Exception, tls: bool) -> str:
    """The likely cause of a first connection's failure, where Redis's own words do not give it."""
    cause = Unavailable(error).cause
    if "already authenticated" in cause:
        return "it wants a password. Give it as redis://:PASSWORD@HOST"
    if isinstance(error, InvalidResponse):
        return "what answers there is not Redis"
    if tls and isinstance(error, TimeoutError):
        return f"{cause}. If it has no TLS, write redis:// for rediss://"
    return cause


async def why_unfit(shards: Shards) -> str | None:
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
        if denied := await _denied(shards, tag):
            return f"its user may not {denied}. This ACL is enough: {LEAST_ACL}"
    return None


async def _denied(shards: Shards, tag: str) -> str | None:
    key = keys.key(tag, "match", "K")
    needed = (*_NEEDED, "WAIT 1 1") if shards.replicas else _NEEDED
    check = _DENIED([], *(command.replace(" K", f" {key}") for command in needed))
    try:
        await shards.ask_server(shards.owners[tag], "SCRIPT", "LOAD", _DENIED.source)
        denied = await shards.ask_server(shards.owners[tag], *check)
    except ResponseError as error:
        return f"run scripts ({error})"
    names = [command.decode().split()[0] for command in denied]
    if names == ["SSUBSCRIBE", "SPUBLISH"]:
        return "use the channels hc:*"
    return f"run {', '.join(names)} on hc:*" if names else None


async def risks(shards: Shards) -> tuple[str, ...]:
    """How this Redis is set up to lose games. INFO is allowed where CONFIG often is not."""
    found = set()
    for address in shards.addresses:
        with suppress(*BROKEN):
            info = await shards.ask_server(address, "INFO", "memory", "persistence")
            lines = set(info.decode().split())
            if "aof_enabled:0" in lines:
                found.add(
                    "Redis has no append-only file, so a crash loses games: set appendonly yes."
                )
            if not {"maxmemory_policy:noeviction", "maxmemory:0"} & lines:
                found.add("Redis may evict games when it is full: set maxmemory-policy noeviction.")
    return tuple(sorted(found))


async def memory_used(shards: Shards) -> int | None:
    """The bytes that all the shards use, if they say."""
    try:
        facts = [await shards.ask_server(address, "INFO", "memory") for address in shards.addresses]
    except BROKEN:
        return None
    return sum(int(size) for info in facts for size in re.findall(rb"used_memory:(\d+)", info))


class ClockCheck:
    """Says in the log when this node's clock leaves the store's, and when it is back."""

    def __init__(self, shards: Shards, clock: Callable[[], int]) -> None:
        self._shards, self._clock = shards, clock
        self._off = False

    async def run(self) -> None:
        began = time.monotonic()
        try:
            seconds, micros = await self._shards.ask_server(self._shards.owners[keys.LOBBY], "TIME")
        except BROKEN:
            return
        # The store read its clock at some moment of the round trip.
        half_trip = (time.monotonic() - began) * 500
        ahead = round(self._clock() - half_trip - int(seconds) * 1000 - int(micros) / 1000)
        if abs(ahead) > CLOCK_TOLERANCE_MS + half_trip and not self._off:
            self._off = True
            log.warning(
                "clock_off", ahead_of_store_ms=ahead, advice="run NTP here and on the store"
            )
        elif abs(ahead) + half_trip < CLOCK_TOLERANCE_MS / 2 and self._off:
            self._off = False
            log.info("clock_right")
