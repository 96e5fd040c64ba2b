"""The command `load`."""

import sys
from math import isnan
from typing import Annotated

import typer

from hotcold_protocol.client.address import read_server
from hotcold_protocol.rules.game.modes import MOST_SEATS
from hotcold_server.cli.common import Failure, run

app = typer.Typer()

_SPARE_FILES = 64


def _servers(texts: list[str]) -> list[str]:
    try:
        return [read_server(text) for text in texts]
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _number(value: float) -> float:
    if isnan(value):
        raise typer.BadParameter("nan is not a number.")
    return value


@app.command()
def load(
    servers: Annotated[
        list[str],
        typer.Option(
            "--server",
            envvar="HOTCOLD_SERVER",
            metavar="URL",
            callback=_servers,
            help="A server of your own. Given several, a match's seats go to each in turn.",
        ),
    ],
    matches: Annotated[int, typer.Option(min=1, max=50_000, help="Matches at once.")] = 50,
    seats: Annotated[int, typer.Option(min=1, max=MOST_SEATS, help="Players in each.")] = 2,
    rate: Annotated[
        float,
        typer.Option(
            min=0, max=10**6, callback=_number, help="Guesses a second in all; 0 is flat out."
        ),
    ] = 500,
    seconds: Annotated[
        float, typer.Option(min=0.1, max=86_400, callback=_number, help="How long to play.")
    ] = 10,
    json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Play many matches against a server, check every reply, and report rate and latency."""
    from hotcold_clients.load import run as generator
    from hotcold_clients.load.report import report_text
    from hotcold_protocol.wire.codec import encode

    _allow_sockets(matches * seats)
    report = run(generator.load(servers, matches=matches, seats=seats, rate=rate, seconds=seconds))
    print(encode(report).decode() if json else report_text(report))
    if report.problems:
        raise Failure(next(iter(report.problems)))


def _allow_sockets(sockets: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    try:
        if 0 <= allowed < sockets + _SPARE_FILES:
            resource.setrlimit(resource.RLIMIT_NOFILE, (sockets + _SPARE_FILES, most))
    except ValueError:
        raise Failure(
            f"{sockets:,} sockets are more than this process may open: raise `ulimit -Hn`."
        ) from None
