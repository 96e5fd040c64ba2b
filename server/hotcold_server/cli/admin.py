"""The commands of `hotcold admin`. They go straight to the store, with nodes running or not."""

import io
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hotcold_server.cli import oversight, replicas
from hotcold_server.cli.common import Failure, run
from hotcold_server.cli.stores import (
    ArchiveOption,
    DataDirOption,
    RedisOption,
    chosen_store,
    counted,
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


def _opened_file(file: Path, mode: str) -> io.FileIO:
    standard = (sys.stdin if mode == "r" else sys.stdout).fileno() if file == _DASH else None
    try:
        return io.FileIO(file if standard is None else standard, mode, closefd=standard is None)
    except OSError as error:
        raise Failure(f"Cannot open {file}: {error.strerror}.") from None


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
    """Back up the whole store, while play goes on. The file holds open rounds' secrets."""
    from hotcold_server.admin.dump_file import NewDump

    async def work() -> None:
        async with walking("Dumping", chosen_store(redis, data_dir, archive)) as admin:
            new = (
                None if _is_stream(file) else NewDump(file, await admin.tournaments_expired_until())
            )
            with new.writing() if new else io.BufferedWriter(_opened_file(file, "w")) as output:
                games = _games(*await admin.dump(output))
            where = "stdout" if file == _DASH else file
            print(f"Dumped {games} to {where}.", file=None if new else sys.stderr)
            if new and new.earlier:
                lost = counted(len(new.lacks), "game", "games")
                print(
                    f"The earlier dump has {lost} that this one lacks in whole or in part, so it "
                    f"is kept as {new.earlier}."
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
    """Restore a backup: add to a store what it lacks of a dump. It is safe to run twice."""
    from hotcold_server.admin.dump_file import read_lines
    from hotcold_server.admin.dump_reader import read_dump

    async def work(source: io.BufferedReader, progress: "Progress") -> None:
        size = 0 if file == _DASH else file.stat().st_size
        # The file's first line is checked before a new data folder is made for it.
        parts = read_dump(read_lines(source, lambda done: progress(done, size)))
        async with walking(None, chosen_store(redis, data_dir, archive), new=True) as admin:
            await admin.reach_archive()
            importer = admin.importer()
            try:
                await importer.add(parts)
            except ValueError as error:
                admin.shortfalls.append(f"{file}: {error}.")
            finally:
                progress(size, size)
                print(_imported(importer))
            if clashes := ", ".join(importer.clashes):
                admin.shortfalls.append(
                    f"The store has other or unreadable games under these codes: {clashes}. "
                    "It keeps them."
                )

    try:
        with _opened_file(file, "r") as source, progress_bar("Importing") as bar:
            run(work(io.BufferedReader(source), bar))
    except ValueError as error:
        raise Failure(f"{file}: {error}.") from None


def _games(matches: int, tournaments: int) -> str:
    also = f" and {counted(tournaments, 'tournament', 'tournaments')}" if tournaments else ""
    return counted(matches) + also


def _imported(importer: "Importer") -> str:
    outcomes = importer.outcomes
    what = _games(outcomes["imported"], outcomes["tournaments imported"])
    there = f"{outcomes['already there']:,}"
    if tournaments := outcomes["tournaments already there"]:
        there = _games(outcomes["already there"], tournaments)
    said = f"Imported {what}; {there} already there"
    if deleted := outcomes["deleted"] + outcomes["tournaments deleted"]:
        said += f"; {deleted:,} deleted here, and left so"
    if importer.banned:
        said += f"; banned {counted(len(importer.banned), 'player', 'players')}"
    return f"{said}."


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
            if admin.shortfalls:
                # `walking` fails with them.
                return
            if erased is None:
                raise Failure(
                    f"No stored game has a name for the player id {player!r}. "
                    "`hotcold admin matches NAME` gives a player's id."
                )
            games = _games(erased, admin.erased_tournaments)
            print(f"Erased the name from {games} and from the records.")

    run(work())


@app.command()
def adopt_archive(
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    memory: Annotated[
        bool, typer.Option("--memory", help="Take it for a server that runs with --memory.")
    ] = False,
    archive: ArchiveOption = None,
) -> None:
    """Take an archive over as it is, after a loss of either store.

    Stop the nodes first. Any other store that has used it is locked out. The matches that it lacks
    are given up, until a dump brings them back.
    """

    async def work() -> None:
        store = chosen_store(redis, data_dir, archive, memory)
        async with walking("Adopting", store, new=bool(data_dir and archive)) as admin:
            kept, lost = await admin.adopt_archive()
            print(f"Adopted the archive, with {counted(kept)}. No other store can use it now.")
            if lost:
                print(f"It lacks {counted(len(lost))}, now given up:", *lost)
                print("Import a dump if you have one, then run `hotcold admin rebuild`.")

    run(work())
