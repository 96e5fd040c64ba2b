"""Opening the store that a command line asks for: a Redis, a data folder, or memory."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path
from redis.asyncio.connection import UnixDomainSocketConnection

from hotcold_server.archive.archive import Archive, why_out_of_reach
from hotcold_server.archive.copies import FILE_NAME, Location, read_location
from hotcold_server.errors import Unavailable
from hotcold_server.redis import checks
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


class Store(NamedTuple):
    shards: Shards
    description: str
    shared: bool
    """Whether other nodes may be appending too."""
    warnings: tuple[str, ...] = ()
    archive: Archive | None = None


def default_folder() -> Path:
    return user_data_path("hotcold", appauthor=False) / "games"


@asynccontextmanager
async def open_store(
    config: StoreConfig,
    replicas: int = 0,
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
        store = await _choose(stack, config, replicas, share, for_node, meanwhile)
        stack.push_async_callback(store.shards.close)
        if location:
            store = store._replace(archive=Archive(location, store.shards))
        if store.archive:
            stack.push_async_callback(store.archive.close)
        try:
            fault = await _open(store.shards, given=bool(config.redis), for_node=for_node)
        except BROKEN as error:
            fault = checks.why_unreachable(error, store.shards.endpoint.tls)
        if fault:
            raise OSError(f"Cannot use {store.description}: {fault.removesuffix('.')}.")
        warnings = await checks.risks(store.shards) if config.redis else store.warnings
        # A node inside `hotcold play` has no time to load SQLAlchemy just to check its own file.
        file = store.archive.location.file if store.archive else None
        if for_node and not (share and file and file.exists()):
            warnings += await _about_the_archive(store, given=bool(location))
        yield store._replace(warnings=warnings)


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
    replicas: int,
    share: bool,
    for_node: bool,
    meanwhile: Sequence[str],
) -> Store:
    if config.redis:
        endpoint = read_url(config.redis)
        return Store(Shards(endpoint, replicas), f"Redis at {endpoint.description}", shared=True)
    if config.memory:
        return Store(_in_memory(), "memory, until this server stops", shared=False)
    folder = config.data_dir or default_folder()
    if program := redis_program():
        return await _in_folder(stack, program, folder, share, for_node, meanwhile)
    install = how_to_get_one()
    if config.data_dir or any(folder.glob("appendonlydir/*")):
        raise OSError(f"To open the games in {folder}, {install}; or play on with --memory.")
    warning = f"Games will not be kept. To keep them, {install}."
    return Store(_in_memory(), "memory", shared=False, warnings=(warning,))


async def _open(shards: Shards, given: bool, for_node: bool) -> str | None:
    """Connects. Of a Redis that the user has `given`, says why it will not do, if it will not."""
    facts = await shards.open()
    if not given:
        return None
    version = facts["version"].decode()
    if facts["mode"] == b"sentinel":
        return "it is a Sentinel. Give an address that always leads to the master"
    if int(version.partition(".")[0]) < OLDEST:
        return f"hotcold needs Redis or Valkey {OLDEST} or later, and this is {version}"
    return await checks.why_unfit(shards) if for_node else None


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
    shards = Shards(Endpoint(UnixDomainSocketConnection, path=socket))
    archive = Archive(Location.of_file(folder.absolute() / FILE_NAME), shards)
    return Store(shards, str(folder), shared, warnings, archive)


def _in_memory() -> Shards:
    from fakeredis import FakeAsyncRedisConnection, FakeServer

    return Shards(Endpoint(FakeAsyncRedisConnection, server=FakeServer()))
