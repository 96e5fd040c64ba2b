"""The commands of `hotcold admin`. They go straight to the store, with nodes running or not."""

import io
import os
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

import typer

from hotcold_server.cli.common import Failure, run
from hotcold_server.cli.stores import DataDirOption, RedisOption, chosen_store

if TYPE_CHECKING:
    from hotcold_server.admin.commands import Admin
    from hotcold_server.admin.walk import Progress
    from hotcold_server.store.config import Store

app = typer.Typer(help="Back up, restore and repair a store.", no_args_is_help=True)

PATIENCE_SECONDS = 60
_DASH = Path("-")


def _matches(count: int) -> str:
    return "1 match" if count == 1 else f"{count:,} matches"


@asynccontextmanager
async def _opened(redis: str | None, data_dir: Path | None, new: bool) -> AsyncIterator["Store"]:
    """Only for a command that adds games may the store's folder be `new`."""
    from hotcold_server.logs import log_nothing
    from hotcold_server.store.config import default_folder, open_store
    from hotcold_server.store.errors import Unavailable
    from hotcold_server.store.scan import require_steady

    log_nothing()
    config = chosen_store(redis, data_dir)
    if not redis:
        folder = config.data_dir or default_folder()
        if not new and not folder.is_dir():
            raise Failure(f"There are no games in {folder}. Name a store: --data-dir or --redis.")
        config = config._replace(data_dir=folder)
    async with open_store(config, share=True, for_node=False) as store:
        for warning in store.warnings if not redis else ():
            print(f"hotcold: {warning}", file=sys.stderr)
        # A slot that starts to move once the work has begun is waited for.
        store.shards.timeout = store.shards.move_seconds = PATIENCE_SECONDS
        try:
            await require_steady(store.shards)
            yield store
        except Unavailable as error:
            raise Failure(
                f"Cannot go on with {store.description}: {error.cause.removesuffix('.')}. "
                "It is safe to run this again."
            ) from None


@contextmanager
def _progress_bar(doing: str) -> Iterator["Progress"]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@asynccontextmanager
async def _walking(doing: str, redis: str | None, data_dir: Path | None) -> AsyncIterator["Admin"]:
    from hotcold_server.admin.commands import Admin

    async with _opened(redis, data_dir, new=False) as store:
        with _progress_bar(doing) as progress:
            admin = Admin(store, progress)
            yield admin
    if damaged := admin.walk.damaged:
        raise Failure(f"All was done but for these damaged matches: {', '.join(damaged)}.")


def _is_stream(file: Path) -> bool:
    """Whether this is a pipe or a device, which a finished file must not be renamed over."""
    special = file.exists() and not file.is_file()
    return special or file == _DASH or file.parent in (Path("/dev"), Path("/dev/fd"))


def _opened_file(file: Path, mode: Literal["rb", "wb"]) -> BinaryIO:
    standard = (sys.stdin if mode == "rb" else sys.stdout).fileno() if file == _DASH else None
    return file.open(mode) if standard is None else open(standard, mode, closefd=False)


@contextmanager
def _replacing(file: Path) -> Iterator[BinaryIO]:
    """A file that only its owner can read. An earlier one stands until this one is whole."""
    file = file.resolve()
    try:
        handle, partial = tempfile.mkstemp(".partial", f"{file.name}.", file.parent)
    except OSError as error:
        raise Failure(f"Cannot write in {file.parent}: {error.strerror}.") from None
    try:
        with os.fdopen(handle, "wb") as output:
            yield output
            output.flush()
            os.fsync(output.fileno())
        Path(partial).replace(file)
    finally:
        Path(partial).unlink(missing_ok=True)


@app.command()
def dump(
    file: Annotated[
        Path,
        typer.Argument(dir_okay=False, allow_dash=True, help="Where to write it; - is stdout."),
    ],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Write every game to a file. It holds open rounds' secrets, so only you may read it."""

    async def work() -> None:
        async with _walking("Dumping", redis, data_dir) as admin:
            streamed = _is_stream(file)
            with _opened_file(file, "wb") if streamed else _replacing(file) as output:
                written = await admin.dump(output)
            where = "stdout" if file == _DASH else file
            print(f"Dumped {_matches(written)} to {where}.", file=sys.stderr if streamed else None)

    run(work())


@app.command("import")
def import_(
    file: Annotated[
        Path, typer.Argument(dir_okay=False, allow_dash=True, help="From `admin dump`; - is stdin.")
    ],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Restore a dump's games into a store. Importing twice changes nothing."""
    from hotcold_server.admin.commands import Admin
    from hotcold_server.admin.dump import read_dump
    from hotcold_server.admin.importer import Importer

    def lines(progress: "Progress") -> Iterator[str]:
        done, size = 0, 0 if file == _DASH else file.stat().st_size
        with io.TextIOWrapper(_opened_file(file, "rb"), "utf-8-sig") as text:
            for number, line in enumerate(text):
                done += len(line)
                if number % 1000 == 0:
                    progress(done, size)
                yield line
        progress(size, size)

    async def work(progress: "Progress") -> Importer:
        # The file's first line is checked before a new data folder is made for it.
        logs = read_dump(lines(progress))
        async with _opened(redis, data_dir, new=True) as store:
            importer = Admin(store).importer()
            try:
                await importer.add(logs)
            finally:
                there = f"{importer.outcomes['already there']:,} already there"
                print(f"Imported {_matches(importer.outcomes['imported'])}; {there}.")
        return importer

    try:
        with _progress_bar("Importing") as progress:
            clashes = ", ".join(run(work(progress)).clashes)
    except ValueError as error:
        raise Failure(f"{file}: {error}.") from None
    if clashes:
        raise Failure(f"The store has other games under these codes, and keeps them: {clashes}.")


@app.command()
def rebuild(redis: RedisOption = None, data_dir: DataDirOption = None) -> None:
    """Make the records and leaderboards again from the stored games."""

    async def work() -> None:
        async with _walking("Rebuilding", redis, data_dir) as admin:
            began = time.monotonic()
            counted = await admin.rebuild()
            took = time.monotonic() - began
            print(f"Rebuilt the records from {_matches(counted)} in {took:.1f} s.")

    run(work())


@app.command()
def forget(
    player: Annotated[str, typer.Argument(help="The player's id, as an export gives it.")],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
) -> None:
    """Erase a player's name from every game and record. The games still verify."""

    async def work() -> None:
        async with _walking("Erasing", redis, data_dir) as admin:
            erased = await admin.forget(player.strip().lower())
            if erased is None:
                raise Failure(f"No stored game has a name for the player id {player!r}.")
            print(f"Erased the name from {_matches(erased)} and from the records.")

    run(work())
