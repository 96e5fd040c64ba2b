"""The commands of `hotcold admin`. They go straight to the store, with nodes running or not."""

import io
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

import typer

from hotcold_server.cli import oversight, replicas
from hotcold_server.cli.common import Failure, run
from hotcold_server.cli.stores import (
    ArchiveOption,
    DataDirOption,
    RedisOption,
    chosen_store,
    counted,
    opened,
    progress_bar,
    walking,
)

if TYPE_CHECKING:
    from hotcold_server.admin.importer import Importer
    from hotcold_server.admin.walk import Progress

app = typer.Typer(help="Watch over, back up and repair a store.", no_args_is_help=True)
app.add_typer(oversight.app)
app.add_typer(replicas.app)

_DASH = Path("-")


def _is_stream(file: Path) -> bool:
    """Whether this is a pipe or a device, which a finished file must not be renamed over."""
    special = file.exists() and not file.is_file()
    return special or file == _DASH or file.parent in (Path("/dev"), Path("/dev/fd"))


def _has_matches(dump: Path) -> bool:
    """Whether its second line is of a match, since those come first."""
    if not dump.exists():
        return False
    with dump.open("rb") as lines:
        return b'"match":' in b"".join(islice(lines, 1, 2))


def _opened_file(file: Path, mode: Literal["rb", "wb"]) -> BinaryIO:
    standard = (sys.stdin if mode == "rb" else sys.stdout).fileno() if file == _DASH else None
    try:
        return file.open(mode) if standard is None else open(standard, mode, closefd=False)
    except OSError as error:
        raise Failure(f"Cannot open {file}: {error.strerror}.") from None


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
    archive: ArchiveOption = None,
) -> None:
    """Write every game to a file. It holds open rounds' secrets, so only you may read it."""

    async def work() -> None:
        async with walking("Dumping", chosen_store(redis, data_dir, archive)) as admin:
            streamed = _is_stream(file)
            with _opened_file(file, "wb") if streamed else _replacing(file) as output:
                matches, tournaments = await admin.dump(output)
                if not (matches or tournaments or streamed) and _has_matches(file):
                    raise Failure(
                        f"This store has no matches, and {file} has some, so it is left as it is. "
                        "Check that this is the right store, or dump to another file."
                    )
            where = "stdout" if file == _DASH else file
            print(
                f"Dumped {_games(matches, tournaments)} to {where}.",
                file=sys.stderr if streamed else None,
            )

    run(work())


@app.command("import")
def import_(
    file: Annotated[
        Path, typer.Argument(dir_okay=False, allow_dash=True, help="From `admin dump`; - is stdin.")
    ],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    archive: ArchiveOption = None,
) -> None:
    """Restore a dump's games into a store. Importing twice changes nothing."""
    from hotcold_server.admin.commands import Admin
    from hotcold_server.admin.dump import read_dump
    from hotcold_server.redis.scan import require_steady

    def lines(progress: "Progress") -> Iterator[str]:
        with io.TextIOWrapper(_opened_file(file, "rb"), "utf-8-sig") as text:
            done, size = 0, 0 if file == _DASH else file.stat().st_size
            for number, line in enumerate(text):
                done += len(line)
                if number % 1000 == 0:
                    progress(done, size)
                yield line
        progress(size, size)

    async def work(progress: "Progress") -> "Importer":
        # The file's first line is checked before a new data folder is made for it.
        logs = read_dump(lines(progress))
        async with opened(chosen_store(redis, data_dir, archive), new=True) as store:
            await require_steady(store.shards)
            admin = Admin(store)
            await admin.reach_archive()
            importer = admin.importer()
            try:
                await importer.add(logs)
            finally:
                print(_imported(importer))
        return importer

    try:
        with progress_bar("Importing") as progress:
            clashes = ", ".join(run(work(progress)).clashes)
    except ValueError as error:
        raise Failure(f"{file}: {error}.") from None
    if clashes:
        raise Failure(f"The store has other games under these codes, and keeps them: {clashes}.")


def _games(matches: int, tournaments: int) -> str:
    also = f" and {counted(tournaments, 'tournament', 'tournaments')}" if tournaments else ""
    return counted(matches) + also


def _imported(importer: "Importer") -> str:
    outcomes = importer.outcomes
    what = _games(outcomes["imported"], outcomes["tournaments imported"])
    there = f"{outcomes['already there']:,}"
    if tournaments := outcomes["tournaments already there"]:
        there = _games(outcomes["already there"], tournaments)
    deleted = f"; {outcomes['deleted']:,} deleted here, and left so" if outcomes["deleted"] else ""
    return f"Imported {what}; {there} already there{deleted}."


@app.command()
def rebuild(
    redis: RedisOption = None, data_dir: DataDirOption = None, archive: ArchiveOption = None
) -> None:
    """Count the records and leaderboards again from the games."""

    async def work() -> None:
        async with walking("Rebuilding", chosen_store(redis, data_dir, archive)) as admin:
            began = time.monotonic()
            count = await admin.rebuild()
            took = time.monotonic() - began
            print(f"Rebuilt the records from {counted(count)} in {took:.1f} s.")

    run(work())


@app.command()
def forget(
    player: Annotated[str, typer.Argument(help="An id, as `admin matches` gives it.")],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    archive: ArchiveOption = None,
) -> None:
    """Erase a player's name from every game and record. The games still verify."""

    async def work() -> None:
        async with walking("Erasing", chosen_store(redis, data_dir, archive)) as admin:
            id = player.strip().lower()
            erased = await admin.forget(id) if id else None
            if erased is None:
                raise Failure(f"No stored game has a name for the player id {player!r}.")
            print(f"Erased the name from {counted(erased)} and from the records.")

    run(work())


@app.command()
def adopt_archive(
    redis: RedisOption = None, data_dir: DataDirOption = None, archive: ArchiveOption = None
) -> None:
    """Go on with the archive as it is, after a loss or a restore.

    Stop the nodes first. The matches that it lacks are given up, until a dump brings them back.
    """

    async def work() -> None:
        async with walking("Adopting", chosen_store(redis, data_dir, archive)) as admin:
            kept, lost = await admin.adopt_archive()
            print(f"Adopted the archive, with {counted(kept)}.")
            if lost:
                print(f"It lacks {counted(len(lost))}, now given up:", *lost)

    run(work())
