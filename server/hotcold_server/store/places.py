"""The three places where the log can live, and which one a command line means."""

import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from platformdirs import user_data_path
from redis.asyncio.connection import AbstractConnection, Connection, parse_url

from hotcold_server.store.shards import BROKEN, Address, Shards

INSTALL = "install redis-server (or valkey-server) from your system's packages"

# Timeouts are kept by `Shards`, around a whole exchange.
_OPTIONS: dict[str, Any] = {"protocol": 2, "socket_timeout": None, "socket_connect_timeout": None}


class Place(NamedTuple):
    """What was asked for: at most one of these, and with none the user's data folder."""

    redis: str | None = None
    data_dir: Path | None = None
    memory: bool = False


class Store(NamedTuple):
    shards: Shards
    description: str
    shared: bool
    """Whether other nodes may be appending too."""
    warnings: tuple[str, ...] = ()


def redis_program() -> str | None:
    return shutil.which("redis-server") or shutil.which("valkey-server")


def default_folder() -> Path:
    return user_data_path("hotcold", appauthor=False) / "games"


@asynccontextmanager
async def open_store(place: Place, replicas: int = 0, share: bool = False) -> AsyncIterator[Store]:
    """With `share`, a data folder that another node has is reached through that node's Redis."""
    async with AsyncExitStack() as stack:
        folder = place.data_dir or default_folder()
        program = redis_program()
        if place.redis:
            parts = urlsplit(place.redis)
            where = f"Redis at {parts.netloc.rpartition('@')[2] or parts.path}"
            store = Store(Shards(_connections(place.redis), replicas), where, shared=True)
        elif place.memory:
            store = Store(_in_memory(), "memory, until this server stops", shared=False)
        elif program:
            store = await _in_folder(stack, program, folder, share)
        elif place.data_dir or any(folder.glob("appendonlydir/*")):
            raise OSError(f"To open the games in {folder}, {INSTALL}; or play on with --memory.")
        else:
            warning = f"Games will not be kept. To keep them, {INSTALL}."
            store = Store(_in_memory(), "memory", shared=False, warnings=(warning,))
        stack.push_async_callback(store.shards.close)
        try:
            version = await store.shards.open()
        except BROKEN as error:
            raise OSError(f"Cannot use {store.description}: {error or 'no answer'}") from None
        # fakeredis gives its own version, not that of the Redis that it plays.
        if (place.redis or program) and not place.memory and int(version.split(".")[0]) < 7:
            raise OSError(f"hotcold needs Redis or Valkey 7 or later, and this is {version}.")
        yield store._replace(warnings=await _risks(store.shards)) if place.redis else store


async def _in_folder(stack: AsyncExitStack, program: str, folder: Path, share: bool) -> Store:
    from hotcold_server.store.private import FolderInUse, private_redis

    try:
        socket, shared = await stack.enter_async_context(private_redis(program, folder)), False
    except FolderInUse as in_use:
        if not share:
            raise
        socket, shared = in_use.socket, True
    return Store(Shards(_connections(f"unix://{socket}")), str(folder), shared)


def _connections(url: str) -> Callable[[Address], AbstractConnection]:
    try:
        options: dict[str, Any] = {**parse_url(url), **_OPTIONS}
    except ValueError as error:
        raise OSError(f"That is not a Redis URL: {error}") from None
    kind: Callable[..., AbstractConnection] = options.pop("connection_class", Connection)

    def connection(address: Address) -> AbstractConnection:
        if address is None:
            return kind(**options)
        return kind(**{**options, "host": address[0] or options["host"], "port": address[1]})

    return connection


def _in_memory() -> Shards:
    from fakeredis import FakeAsyncRedisConnection, FakeServer

    server = FakeServer()
    return Shards(lambda _: FakeAsyncRedisConnection(server=server, **_OPTIONS))


async def _risks(shards: Shards) -> tuple[str, ...]:
    """How this Redis is set up to lose games. INFO is allowed where CONFIG often is not."""
    calls = [(tag, ("INFO", "memory", "persistence")) for tag in shards.addresses.values()]
    risks = set()
    for info in await shards.try_all(calls):
        lines = info.decode().split() if isinstance(info, bytes) else []
        if "aof_enabled:0" in lines:
            risks.add("Redis has no append-only file, so a crash loses games: set appendonly yes.")
        if lines and not {"maxmemory_policy:noeviction", "maxmemory:0"} & set(lines):
            risks.add("Redis may evict games when it is full: set maxmemory-policy noeviction.")
    return tuple(sorted(risks))
