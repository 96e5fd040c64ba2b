"""Opening the store that a command line asks for: a Redis, a data folder, or memory."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path
from redis.asyncio.connection import UnixDomainSocketConnection

from hotcold_protocol.uptime import uptime_ms
from hotcold_server.archive.archive import Archive, fault_in_words, require_in_reach
from hotcold_server.archive.location import FILE_NAME, Location, read_location
from hotcold_server.archive.ownership import MEMORY, AnotherStoresArchive
from hotcold_server.archive.recovery.recovery import Recovery
from hotcold_server.errors import ArchiveUnavailable, Unavailable
from hotcold_server.redis.clock import StoreClock
from hotcold_server.redis.embedded.programs import OLDEST, Program, how_to_get_one, redis_program
from hotcold_server.redis.endpoint import Endpoint, read_url
from hotcold_server.redis.safety import checks
from hotcold_server.redis.safety.durability import Durability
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
    folder: Path | None = None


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
        if location or store.folder:
            store = await _with_archive(stack, store, config, location, for_node, share)
        elif for_node:
            store = await _warned_of_archive(store, begin=False)
        yield store


async def _with_archive(
    stack: AsyncExitStack,
    store: Store,
    config: StoreConfig,
    given: Location | None,
    for_node: bool,
    share: bool,
) -> Store:
    """Before anything else reads Redis, it is compared with the archive and put right."""
    folder = store.folder or Path()
    owner = str(folder.resolve()) if store.folder else store.description if config.redis else MEMORY
    archive = Archive(given or Location.of_file(folder / FILE_NAME), store.shards, owner)
    stack.push_async_callback(archive.close)
    store = store._replace(archive=archive)
    # A node inside `hotcold play` has no time to load SQLAlchemy just to check its own file.
    if for_node and not (share and (folder / FILE_NAME).exists()):
        store = await _warned_of_archive(store, begin=bool(given))
    recovery = Recovery(archive, store.shards, store.clock)
    await recovery.start()
    for chore in (recovery.keep, archive.health.keep):
        stack.callback(asyncio.create_task(chore()).cancel)
    if recovery.restored:
        news = (
            "Redis was older than the archive, and has been put right from it. Matches restored: "
            f"{recovery.restored:,}."
        )
        store = store._replace(warnings=(*store.warnings, news))
    return store


async def _warned_of_archive(store: Store, begin: bool) -> Store:
    """A node starts without its archive, since live games do not need it. But none starts with
    another store's."""
    try:
        await require_in_reach(store.archive, store.shards, begin)
    except AnotherStoresArchive as error:
        raise OSError(f"Cannot use the archive in {error.cause}.") from None
    except ArchiveUnavailable as error:
        with suppress(Unavailable):
            fault = await fault_in_words(store.archive, store.shards, error)
            news = f"{fault} Archived matches are unavailable, and no more move, until it is back."
            return store._replace(warnings=(*store.warnings, news))
    except Unavailable:
        pass
    return store


async def _make_durable(
    stack: AsyncExitStack, store: Store, config: StoreConfig, for_node: bool
) -> tuple[Store, str | None]:
    durability = Durability(store.shards, config.wait_replicas, config.allow_data_loss, for_node)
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
    return Store(shards, StoreClock(shards, uptime_ms), description, shared)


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
    return store._replace(warnings=warnings, folder=folder.absolute())


def _in_memory() -> Endpoint:
    from fakeredis import FakeAsyncRedisConnection, FakeServer

    return Endpoint(FakeAsyncRedisConnection, server=FakeServer())
