"""Opening the store that a command line asks for: a Redis, a data folder, or memory."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path
from redis.asyncio.connection import UnixDomainSocketConnection

from hotcold_server.archive.archive import Archive, why_out_of_reach
from hotcold_server.archive.copies import FILE_NAME, Location, read_location
from hotcold_server.errors import Unavailable
from hotcold_server.redis import checks
from hotcold_server.redis.clock import StoreClock
from hotcold_server.redis.durability import Durability
from hotcold_server.redis.embedded.programs import OLDEST, Program, how_to_get_one, redis_program
from hotcold_server.redis.endpoint import Endpoint, read_url
from hotcold_server.redis.shards import BROKEN, Shards


class StoreConfig(NamedTuple):
    """What was asked for: at most one of the first three, and with none the user's data folder."""

    redis: str | None = None
    data_dir: Path | None = None
    memory: bool = False
    archive: str | None = None
    """A database's URL. A data folder has an archive of its own, and the others have none."""
    wait_replicas: int | None = None
    """How many must have an event before its `ok`. By default, all that its master has had."""
    allow_data_loss: bool = False


class Store(NamedTuple):
    shards: Shards
    clock: StoreClock
    description: str
    shared: bool
    """Whether other nodes may be appending too."""
    warnings: tuple[str, ...] = ()
    archive: Archive | None = None
    durability: Durability | None = None
    """Of a Redis that the user gave. Those that hotcold starts are set up to lose nothing."""


def default_folder() -> Path:
    return user_data_path("hotcold", appauthor=False) / "games"


@asynccontextmanager
async def open_store(
    config: StoreConfig,
    share: bool = False,
    for_node: bool = True,
    meanwhile: Sequence[str] = (),
) -> AsyncIterator[Store]:
    """With `share`, a data folder that another node has is reached through that node's Redis.

    A store that is not `for_node` may be one that can only be read, such as a replica.
    `meanwhile` names modules to import while a data folder loads.
    """
    async with AsyncExitStack() as stack:
        location = read_location(config.archive) if config.archive else None
        store = await _choose(stack, config, share, for_node, meanwhile)
        stack.push_async_callback(store.shards.close)
        if location:
            store = store._replace(archive=Archive(location, store.shards))
        if store.archive:
            stack.push_async_callback(store.archive.close)
        try:
            fault = await _open(store.shards, config, for_node)
            if config.redis and not fault:
                store, fault = await _make_durable(stack, store, config, for_node)
            if not fault:
                await _set_the_clock(stack, store, for_node)
        except (*BROKEN, Unavailable) as error:
            cause = error.error if isinstance(error, Unavailable) else error
            fault = checks.why_unreachable(cause, store.shards.endpoint.tls)
        if fault:
            raise OSError(f"Cannot use {store.description}: {fault.removesuffix('.')}.")
        warnings = store.warnings
        # A node inside `hotcold play` has no time to load SQLAlchemy just to check its own file.
        file = store.archive.location.file if store.archive else None
        if for_node and not (share and file and file.exists()):
            warnings += await _about_the_archive(store, given=bool(location))
        yield store._replace(warnings=warnings)


async def _make_durable(
    stack: AsyncExitStack, store: Store, config: StoreConfig, for_node: bool
) -> tuple[Store, str | None]:
    """An `admin` command waits for replicas too, but works on a Redis however that is set up."""
    allow_loss = config.allow_data_loss or not for_node
    durability = Durability(store.shards, config.wait_replicas, allow_loss, for_node)
    stack.push_async_callback(durability.close)
    fault, warnings = await durability.start()
    stack.callback(asyncio.create_task(durability.keep()).cancel)
    return store._replace(durability=durability, warnings=tuple(warnings)), fault


async def _set_the_clock(stack: AsyncExitStack, store: Store, for_node: bool) -> None:
    """A node waits for a shard that is away, and stands aside until it has the time."""
    stack.push_async_callback(store.clock.close)
    stack.callback(asyncio.create_task(store.clock.keep()).cancel)
    with suppress(Unavailable) if for_node and store.shards.cluster else nullcontext():
        await store.clock.ready()


async def _about_the_archive(store: Store, given: bool) -> tuple[str, ...]:
    """A node without its archive starts all the same, since live games do not need it."""
    with suppress(Unavailable):
        if fault := await why_out_of_reach(store.archive, store.shards, begin=given):
            return (
                f"{fault} Archived matches are unavailable, and no more move, until it is back.",
            )
    return ()


async def _choose(
    stack: AsyncExitStack,
    config: StoreConfig,
    share: bool,
    for_node: bool,
    meanwhile: Sequence[str],
) -> Store:
    if config.redis:
        endpoint = read_url(config.redis)
        return _store(endpoint, f"Redis at {endpoint.description}", shared=True)
    if config.memory:
        return _store(_in_memory(), "memory, until this server stops", shared=False)
    folder = config.data_dir or default_folder()
    if program := redis_program():
        return await _in_folder(stack, program, folder, share, for_node, meanwhile)
    install = how_to_get_one()
    if config.data_dir or any(folder.glob("appendonlydir/*")):
        raise OSError(f"To open the games in {folder}, {install}; or play on with --memory.")
    warning = f"Games will not be kept. To keep them, {install}."
    return _store(_in_memory(), "memory", shared=False)._replace(warnings=(warning,))


def _store(endpoint: Endpoint, description: str, shared: bool) -> Store:
    shards = Shards(endpoint)
    return Store(shards, StoreClock(shards), description, shared)


async def _open(shards: Shards, config: StoreConfig, for_node: bool) -> str | None:
    """Connects. Of a Redis that the user gave, says why it will not do, if it will not."""
    facts = await shards.open()
    if not config.redis:
        return None
    version = facts["version"].decode()
    if facts["mode"] == b"sentinel":
        return "it is a Sentinel. Give an address that always leads to the master"
    if int(version.partition(".")[0]) < OLDEST:
        return f"hotcold needs Redis or Valkey {OLDEST} or later, and this is {version}"
    return await checks.why_unfit(shards, waits=config.wait_replicas != 0) if for_node else None


async def _in_folder(
    stack: AsyncExitStack,
    program: Program,
    folder: Path,
    share: bool,
    for_node: bool,
    meanwhile: Sequence[str],
) -> Store:
    from hotcold_server.redis.embedded.process import FolderInUse, private_redis

    if not share and (folder / FILE_NAME).exists():
        meanwhile = (*meanwhile, "hotcold_server.archive.sql.database")
    try:
        redis = await stack.enter_async_context(private_redis(program, folder, for_node, meanwhile))
        socket, shared, warnings = str(redis.socket), False, redis.warnings
    except FolderInUse as in_use:
        if not share:
            raise
        socket, shared, warnings = in_use.socket, True, ()
    store = _store(Endpoint(UnixDomainSocketConnection, path=socket), str(folder), shared)
    archive = Archive(Location.of_file(folder.absolute() / FILE_NAME), store.shards)
    return store._replace(warnings=warnings, archive=archive)


def _in_memory() -> Endpoint:
    from fakeredis import FakeAsyncRedisConnection, FakeServer

    return Endpoint(FakeAsyncRedisConnection, server=FakeServer())
