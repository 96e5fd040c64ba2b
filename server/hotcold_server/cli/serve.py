"""The command serve."""

from typing import Annotated

import typer

from hotcold_server.cli.common import run
from hotcold_server.cli.stores import DataDirOption, RedisOption, chosen_store
from hotcold_server.config import Config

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
            help="Let pages from this origin connect, or * for any. May be repeated.",
        ),
    ] = None,
    wait_replicas: Annotated[
        int,
        typer.Option(
            envvar="HOTCOLD_WAIT_REPLICAS",
            min=0,
            help="Say ok only when this many Redis replicas have the event.",
        ),
    ] = 0,
    retention_days: Annotated[
        int | None,
        typer.Option(
            envvar="HOTCOLD_RETENTION_DAYS",
            min=1,
            help="Delete finished matches after this many days. Default: keep them.",
        ),
    ] = None,
) -> None:
    """Run a node, and print the addresses to open."""
    from hotcold_server import launch

    store = chosen_store(redis, data_dir, memory)
    if wait_replicas and not redis:
        raise typer.BadParameter("--wait-replicas needs --redis: no other store has replicas.")
    origins = tuple(allow_origin or ())
    config = Config(host, port, commands_per_second, max_sockets, origins, retention_days)
    run(launch.serve(store, config, wait_replicas))
