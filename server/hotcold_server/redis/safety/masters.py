"""What a master says of its replicas, and of how it keeps its data."""

import re
from typing import NamedTuple

from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.shards import Shards, as_dict

SILENT_SECONDS = 3
"""A replica reports every second. Redis lists a silent one as online for a minute."""

_ONLINE_REPLICA = r"^slave\d+:ip=(.*?),port=([1-9]\d*),state=online,.*?lag=(-?\d+)"
_SYNC_SETTINGS = {"appendfsync": b"always", "no-appendfsync-on-rewrite": b"no"}


class Flaw(NamedTuple):
    """A way in which a master loses what it has confirmed, and the setting that mends it."""

    words: str
    setting: str


class Master(NamedTuple):
    is_master: bool
    history: str
    """Its replication id, which changes when it takes over or restarts."""
    promoted: bool
    """Whether this process was a replica until its present history began."""
    replicas: list[str]
    """The addresses of those that are in step with it."""
    has_file: bool
    has_config_file: bool
    eviction: Flaw | None


async def read_master(shards: Shards, address: Address) -> Master:
    sections = ("server", "replication", "persistence", "memory", "stats")
    text = (await shards.ask_server(address, "INFO", *sections)).decode(errors="replace")
    info = dict(line.split(":", 1) for line in text.splitlines() if ":" in line)
    policy = info.get("maxmemory_policy", "")
    # The volatile policies take only keys with a TTL, and ours are leases that may lapse anyway.
    evicts = policy.startswith("allkeys") and info.get("maxmemory") != "0"
    # A backup client, such as `redis-cli --rdb`, is listed like a replica but has no port.
    listed = re.findall(_ONLINE_REPLICA, text, re.MULTILINE)
    replicas = {f"{host}:{port}" for host, port, lag in listed if int(lag) < SILENT_SECONDS}
    # A restart from a snapshot also leaves an earlier history, but nothing came from a master.
    replicated = info.get("total_net_repl_input_bytes") != "0"
    return Master(
        is_master=info.get("role", "master") == "master",
        history=info.get("master_replid", ""),
        promoted=replicated and bool(info.get("master_replid2", "").strip("0")),
        replicas=sorted(replicas),
        has_file=info.get("aof_enabled") == "1",
        has_config_file=bool(info.get("config_file")),
        eviction=Flaw(f"evicts games when it is full ({policy})", "maxmemory-policy noeviction")
        if evicts
        else None,
    )


async def read_sync_flaws(shards: Shards, address: Address) -> list[Flaw]:
    """Raises `ResponseError` if the server will not say, as most managed ones will not."""
    settings = as_dict(await shards.ask_server(address, "CONFIG", "GET", *_SYNC_SETTINGS))
    return [
        Flaw(f"has {name} {settings[name].decode()}", f"{name} {safe.decode()}")
        for name, safe in _SYNC_SETTINGS.items()
        if settings.get(name, safe) != safe
    ]


NO_FILE = Flaw("has no append-only file", "appendonly yes")
