"""What the commands share: finding the server, and failing in one line."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from typing import Annotated, Any, TypeVar

import msgspec
import typer

from hotcold_protocol.client.address import DEFAULT_PORT, DEFAULT_SERVER, read_server

_T = TypeVar("_T")


class Failure(Exception):
    """An expected failure: its message goes to stderr as one line, and the exit status is 1."""


def _server(text: str | None) -> str | None:
    try:
        return read_server(text) if text else None
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


ServerOption = Annotated[
    str | None,
    typer.Option(
        "--server",
        envvar="HOTCOLD_SERVER",
        metavar="URL",
        callback=_server,
        help=f"An http(s) or ws(s) URL, or host:port. Default: this machine, port {DEFAULT_PORT}.",
    ),
]


NameOption = Annotated[
    str | None, typer.Option("--name", metavar="N", help="The --name that you played under.")
]

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]


def address_option(flag: str, help: str) -> Any:
    """An option for a server's address that HOTCOLD_SERVER does not fill in."""
    return typer.Option(flag, metavar="URL", callback=_server, help=help)


def say(text: str) -> None:
    """Prints, even where the output's encoding lacks a letter of somebody's name."""
    encoding = sys.stdout.encoding
    print(text.encode(encoding, errors="replace").decode(encoding))


def say_json(report: object) -> None:
    """Prints a wire type as one line of ASCII, which any terminal and any encoding can carry."""
    print(json.dumps(msgspec.to_builtins(report), separators=(",", ":")))


def run(work: Coroutine[Any, Any, _T]) -> _T:
    """Runs a command's coroutine, on uvloop where there is one."""
    if sys.platform == "win32":
        return asyncio.run(work)
    import uvloop

    return uvloop.run(work)


@asynccontextmanager
async def server_or_own(
    server: str | None, warn: Callable[[str], None] | None = None
) -> AsyncIterator[tuple[str, bool]]:
    """The server's URL, and whether it runs in this process: it does where none was named and
    nothing listens on the default port. It then keeps games where `hotcold serve` would.
    `warn` is that of `own_server`."""
    if server is not None or await _listening():
        yield server or DEFAULT_SERVER, False
        return
    from hotcold_server.launch import own_server

    async with own_server(warn) as url:
        yield url, True


async def _listening() -> bool:
    try:
        _, writer = await asyncio.open_connection("127.0.0.1", DEFAULT_PORT)
    except OSError:
        return False
    writer.close()
    return True
