"""The command serve."""

from typing import Annotated

import typer

from hotcold_protocol.client.address import DEFAULT_PORT
from hotcold_server.cli.common import run
from hotcold_server.cli.stores import DataDirOption, RedisOption, chosen_place

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[
        str, typer.Option(envvar="HOTCOLD_HOST", help="0.0.0.0 opens it to your network.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(envvar="HOTCOLD_PORT", min=0, max=65535, help="0 takes a free one.")
    ] = DEFAULT_PORT,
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
    ] = 50,
    max_sockets: Annotated[
        int, typer.Option(envvar="HOTCOLD_MAX_SOCKETS", min=1, help="For this node.")
    ] = 16_000,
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
    from hotcold_server.node import Config

    place = chosen_place(redis, data_dir, memory)
    if wait_replicas and not redis:
        raise typer.BadParameter("--wait-replicas needs --redis: no other store has replicas.")
    origins = tuple(allow_origin or ())
    config = Config(host, port, commands_per_second, max_sockets, origins, retention_days)
    run(launch.serve(place, config, wait_replicas))
