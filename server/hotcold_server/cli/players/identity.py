"""The command identity: shows, exports and imports who you are at a server."""

import asyncio
import getpass
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from hotcold_protocol.client.address import (
    DEFAULT_SERVER,
    IdentityLink,
    identity_link,
    read_identity_link,
)
from hotcold_protocol.client.network import is_this_machine
from hotcold_protocol.rules.identity.names import harmless, read_name
from hotcold_protocol.terminal import identity as saved
from hotcold_protocol.terminal.identity import Identity
from hotcold_server.cli.common import Failure, NameOption, ServerOption, address_option, say

app = typer.Typer(help="Show who you are at a server, or move that to another device or address.")

NO_ARGUMENT = (
    "An identity does not belong on a command line, where your shell's history and other users "
    "can read it. Run `hotcold identity import` alone, and paste the link when it asks."
)


@app.callback(invoke_without_command=True)
def show(context: typer.Context, server: ServerOption = None, name: NameOption = None) -> None:
    if context.invoked_subcommand:
        # Options mean the same before the subcommand as after it.
        typed = {"name": name} | ({"server": server} if _on_command_line(context) else {})
        context.default_map = {context.invoked_subcommand: typed}
        return
    server = server or DEFAULT_SERVER
    if own := saved.select_identity(server, name):
        say(f"You are {_who(own)} at {server}.\nThe secret that proves it is in {own.path}")
    else:
        say(_none_saved(server, name))
    if others := [other for other in saved.saved_identities() if other != own]:
        say("\nAlso saved here:")
        for other in others:
            say(f"  {_who(other)}: {_flags(other.server, other.name)}")
    say("\nTo play as this player elsewhere:    hotcold identity export")
    say("To play here as one from elsewhere:  hotcold identity import")


def _on_command_line(context: typer.Context) -> bool:
    source = context.get_parameter_source("server")
    return source is not None and source.name == "COMMANDLINE"


@app.command()
def export(
    server: ServerOption = None,
    name: NameOption = None,
    address: Annotated[
        str | None, address_option("--address", "Put this address of the server in the link.")
    ] = None,
    qr: Annotated[bool, typer.Option("--qr", help="Draw the link as a QR code too.")] = False,
) -> None:
    """Print the secret link that makes a browser or another terminal you."""
    server = server or DEFAULT_SERVER
    own = saved.select_identity(server, name)
    if own is None:
        raise Failure(f"{_none_saved(server, name)} `hotcold identity` lists those you have.")
    link = identity_link(IdentityLink(address or server, own.token, own.chosen_name))
    if qr:
        import segno

        segno.make_qr(link).terminal(compact=True, border=2)
    print(link)
    _note(f"Whoever has this link can play as {own.shown_name}. Keep it private.")
    if is_this_machine(address or server):
        _note("Its address works on this machine only. For another device, add --address URL.")


@app.command("import", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def import_(
    context: typer.Context,
    server: Annotated[
        str | None, address_option("--server", "Use it at this address, and not at the link's.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(metavar="N", help="Save it under this --name, not as the default.")
    ] = None,
) -> None:
    """Become the player of an identity link, which is read from a prompt or stdin."""
    if context.args:
        raise typer.BadParameter(f"This takes only --server and --name. {NO_ARGUMENT}")
    try:
        link = read_identity_link(_read_link())
    except ValueError as error:
        raise Failure(str(error)) from None
    server = server or link.server
    plays_as = read_name(name or link.name, "") if name or link.name else None
    new = saved.new_identity(server, name, link.token, plays_as)
    current = saved.find_identity(server, name)
    if current == new:
        say(f"You are already {_who(new)} at {server}.")
        return
    replaced = saved.backup_of(current) if current and current.token != new.token else None

    _note(f"This link is the player {_who(new)} at {link.server}.")
    if server != link.server:
        _note(f"Its secret would be sent to {server}, so go on only if that is the same server.")
    if replaced:
        _note(f"It takes the place of {_who(replaced)}, who stays saved as --name {replaced.name}")
    if not _confirm(f"Play as {new.shown_name} at {server} from now on? [y/N] "):
        raise Failure("Nothing was imported, since the answer was not yes.")

    if link.may_be_cut and not asyncio.run(_has_played(server, link.token)):
        raise Failure(
            f"That identity link looks cut short, and {server} does not confirm its player. "
            "Nothing was imported. Copy all of it again."
        )
    saved.adopt(new)
    say(f"You are {new.shown_name} now: hotcold play {_flags(server, new.name)}")
    # Someone who was `--name Ana` on the other machine will type that here too.
    if plays_as and not name:
        named = saved.save_if_free(saved.new_identity(server, plays_as, link.token))
        if named.token != new.token:
            say(f"With --name {shlex.quote(named.name)} you are still {_who(named)}.")


async def _has_played(server: str, token: str) -> bool:
    from hotcold_protocol.client import Disconnected, Refusal, connect
    from hotcold_protocol.wire.commands import GetOpen, GetStats

    with suppress(Disconnected, Refusal):
        async with connect(server, token=token, patience=5) as client:
            profile, open = (
                (await client.request(GetStats())).profile,
                await client.request(GetOpen()),
            )
            return bool((profile and profile.name) or open.open or open.tournaments)
    return False


def _read_link() -> str:
    if sys.stdin and sys.stdin.isatty():
        return getpass.getpass("Paste the identity link (it stays hidden): ")
    return _next_line() or ""


def _next_line() -> str | None:
    """The next line of stdin that is not blank."""
    lines = sys.stdin.buffer if sys.stdin else ()
    return next(filter(None, (line.decode("utf-8-sig", "replace").strip() for line in lines)), None)


def _confirm(question: str) -> bool:
    print(question, end="", file=sys.stderr, flush=True)
    if sys.stdin.isatty():
        answer: str | None = sys.stdin.readline()
    elif (answer := _next_line()) is None:
        # The link came through a pipe, so the person's answer comes from their terminal.
        with suppress(OSError), Path("/dev/tty").open(errors="replace") as terminal:
            return _is_yes(terminal.readline())
        print(file=sys.stderr)
        raise Failure(
            "There is no terminal to ask. In a pipe, send a line with yes after the link."
        )
    else:
        print(file=sys.stderr)
    return _is_yes(answer or "")


def _is_yes(answer: str) -> bool:
    return answer.strip().lower() in ("y", "yes")


def _who(identity: Identity) -> str:
    return f"{identity.shown_name} (id {identity.player})"


def _flags(server: str, name: str | None) -> str:
    return harmless(shlex.join(["--server", server, *(["--name", name] if name else [])]))


def _none_saved(server: str, name: str | None) -> str:
    return f"No identity is saved for {_flags(server, name)}: your first game there makes one."


def _note(sentence: str) -> None:
    print(harmless(sentence), file=sys.stderr)
