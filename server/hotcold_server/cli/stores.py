"""The flags that say where the log lives, which `serve` and `admin` share."""

import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hotcold_server.cli.common import Failure

if TYPE_CHECKING:
    from hotcold_server.admin.commands import Admin
    from hotcold_server.admin.walk import Progress
    from hotcold_server.storage import Store, StoreConfig

PATIENCE_SECONDS = 60

RedisOption = Annotated[
    str | None,
    typer.Option(
        "--redis",
        envvar="HOTCOLD_REDIS",
        metavar="URL",
        help="Use this Redis or Valkey: a single server, or any node of a cluster.",
    ),
]
AllowLossOption = Annotated[
    bool,
    typer.Option(
        "--allow-data-loss",
        envvar="HOTCOLD_ALLOW_DATA_LOSS",
        help="Use a Redis that can lose acknowledged games.",
    ),
]
DataDirOption = Annotated[
    Path | None,
    typer.Option(
        "--data-dir",
        envvar="HOTCOLD_DATA_DIR",
        metavar="DIR",
        file_okay=False,
        help="Keep games here, in a private Redis. Default: your user's data folder.",
    ),
]
ArchiveOption = Annotated[
    str | None,
    typer.Option(
        "--archive",
        envvar="HOTCOLD_ARCHIVE",
        metavar="URL",
        help="Keep finished matches in this PostgreSQL or SQLite database. Default: a file in the "
        "data folder, and with --redis none.",
    ),
]


def chosen_store(
    redis: str | None, data_dir: Path | None, archive: str | None, memory: bool = False
) -> "StoreConfig":
    from hotcold_server.storage import StoreConfig

    if sum(map(bool, (redis, data_dir, memory))) > 1:
        raise typer.BadParameter("give only one of --redis, --data-dir and --memory.")
    return StoreConfig(redis, data_dir and data_dir.expanduser(), memory, archive)


def with_its_folder(config: "StoreConfig", new: bool = False) -> "StoreConfig":
    """Names the default folder, so that no admin command falls back on a store in memory. Only
    for a command that adds games may the folder be `new`."""
    from hotcold_server.storage import default_folder

    if config.redis or config.memory:
        return config
    folder = config.data_dir or default_folder()
    if not new and not folder.is_dir():
        if config.data_dir:
            raise Failure(f"There are no games in {folder.absolute()}: there is no such folder.")
        raise Failure(f"There are no games in {folder}. Name a store: --data-dir or --redis.")
    return config._replace(data_dir=folder)


@asynccontextmanager
async def opened(config: "StoreConfig", new: bool = False) -> AsyncIterator["Store"]:
    """The store of an admin command."""
    from hotcold_server.errors import ArchiveUnavailable, Unavailable
    from hotcold_server.logs import log_nothing
    from hotcold_server.storage import open_store

    log_nothing()
    async with open_store(with_its_folder(config, new), share=True, for_node=False) as store:
        for warning in store.warnings if not config.redis else ():
            print(f"hotcold: {warning}", file=sys.stderr)
        # A slot that starts to move once the work has begun is waited for.
        store.shards.timeout = store.shards.move_seconds = PATIENCE_SECONDS
        try:
            yield store
        except Unavailable as error:
            cause = error.cause.removesuffix(".")
            what = "the archive" if isinstance(error, ArchiveUnavailable) else store.description
            raise Failure(
                f"Cannot go on with {what}: {cause}. It is safe to run this again."
            ) from None


@contextmanager
def progress_bar(doing: str) -> Iterator["Progress"]:
    # Even a bar that is turned off prints an empty line in rich 14.0.
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@asynccontextmanager
async def walking(
    doing: str | None, config: "StoreConfig", new: bool = False
) -> AsyncIterator["Admin"]:
    """For a command that goes through every match. It fails if anything was left undone."""
    from hotcold_server.admin.commands import Admin
    from hotcold_server.redis.scan import require_steady

    async with opened(config, new) as store:
        await require_steady(store.shards)
        with progress_bar(doing) if doing else nullcontext(lambda *_: None) as progress:
            admin = Admin(store, progress)
            yield admin
    if admin.shortfalls:
        raise Failure(" ".join(admin.shortfalls))


def counted(count: int, one: str = "match", many: str = "matches") -> str:
    return f"1 {one}" if count == 1 else f"{count:,} {many}"
