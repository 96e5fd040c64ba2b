"""The command serve."""

import math
from pathlib import Path
from typing import Annotated

import typer

from hotcold_server.cli.common import Failure, run
from hotcold_server.cli.stores import (
    AllowLossOption,
    ArchiveOption,
    DataDirOption,
    RedisOption,
    chosen_store,
)
from hotcold_server.config import Config
from hotcold_server.players.blocked_words import BlockedWords

app = typer.Typer()

_DEFAULT = Config()


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(envvar="HOTCOLD_HOST", help="0.0.0.0 opens it to your network.")
    ] = _DEFAULT.host,
    port: Annotated[
        int, typer.Option(envvar="HOTCOLD_PORT", min=0, max=65535, help="0 takes a free one.")
    ] = _DEFAULT.port,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    memory: Annotated[
        bool, typer.Option("--memory", envvar="HOTCOLD_MEMORY", help="Keep nothing.")
    ] = False,
    archive: ArchiveOption = None,
    archive_after: Annotated[
        float,
        typer.Option(
            envvar="HOTCOLD_ARCHIVE_AFTER",
            min=0,
            max=10**10,
            metavar="SECONDS",
            help="Move a match out of Redis this long after its end.",
        ),
    ] = _DEFAULT.archive_after,
    blocked_words: Annotated[
        Path | None,
        typer.Option(
            envvar="HOTCOLD_BLOCKED_WORDS",
            metavar="FILE",
            help="Make up a name for anybody whose own has one of this file's words.",
        ),
    ] = None,
    commands_per_second: Annotated[
        float,
        typer.Option(
            envvar="HOTCOLD_COMMANDS_PER_SECOND", min=0, help="For each socket; 0 turns it off."
        ),
    ] = _DEFAULT.commands_per_second,
    max_sockets: Annotated[
        int, typer.Option(envvar="HOTCOLD_MAX_SOCKETS", min=1, help="For this node.")
    ] = _DEFAULT.max_sockets,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(
            envvar="HOTCOLD_ALLOW_ORIGIN",
            metavar="ORIGIN",
            help="Let pages from this origin, or *, use sockets and the API. May be repeated.",
        ),
    ] = None,
    wait_replicas: Annotated[
        int | None,
        typer.Option(
            envvar="HOTCOLD_WAIT_REPLICAS",
            min=0,
            help="Say ok only when this many Redis replicas have the event. Default: all that "
            "the master has had.",
        ),
    ] = None,
    allow_data_loss: AllowLossOption = False,
    retention_days: Annotated[
        int | None,
        typer.Option(
            envvar="HOTCOLD_RETENTION_DAYS",
            min=1,
            help="Delete a match's log this many days after its end, and keep its results.",
        ),
    ] = None,
) -> None:
    """Run a node, and print the addresses to open."""
    from hotcold_server import launch

    store = chosen_store(redis, data_dir, archive, memory)
    if wait_replicas and not redis:
        raise typer.BadParameter("--wait-replicas needs --redis: no other store has replicas.")
    if math.isnan(archive_after):
        raise typer.BadParameter("--archive-after takes a number of seconds.")
    origins, words = tuple(allow_origin or ()), _read_words(blocked_words)
    config = Config(
        host, port, commands_per_second, max_sockets, origins, retention_days, archive_after, words
    )
    store = store._replace(wait_replicas=wait_replicas, allow_data_loss=allow_data_loss)
    run(launch.serve(store, config))


def _read_words(file: Path | None) -> BlockedWords:
    try:
        words = BlockedWords.read(file.expanduser().read_bytes() if file else b"")
    except OSError as error:
        raise Failure(f"Cannot read the blocked words in {file}: {error.strerror}.") from None
    except ValueError as error:
        raise Failure(f"Cannot read the blocked words in {file}: {error}.") from None
    if file and not words:
        typer.echo(f"hotcold: {file} has no words in it, so no name is blocked.", err=True)
    return words
