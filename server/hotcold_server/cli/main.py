"""The program's entry: its commands, and the one place where a failure becomes a line of text."""

import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.cli import admin, load, serve
from hotcold_server.cli.common import Failure
from hotcold_server.cli.players import bots, identity, playing, reports, tournaments

app = typer.Typer(
    help="Guess the number: race your friends, watch live, replay from the log.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (playing, tournaments, serve, reports, bots, load):
    app.add_typer(commands.app)
app.add_typer(identity.app, name="identity")
app.add_typer(admin.app, name="admin")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"hotcold {version('hotcold')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # What has been imported lives for good, and need not be walked even at the exit.
    gc.freeze()
    # Checked before parsing, since an error about an argument would print the token again.
    if any("#identity=" in word for word in sys.argv):
        print(f"hotcold: {identity.NO_ARGUMENT}", file=sys.stderr)
        sys.exit(2)
    try:
        app(prog_name="hotcold")
    except (Failure, Refusal, OSError) as error:
        print(f"hotcold: {harmless(str(error))}", file=sys.stderr)
        sys.exit(1)
