"""`play`, `watch` and `replay` from start to finish, in either interface."""

import io
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from hotcold_protocol.analysis.verify import Verification
from hotcold_protocol.client import Client, Game, Refusal
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal import tv
from hotcold_protocol.terminal.connecting import connect_as
from hotcold_protocol.terminal.identity import NotKept, load_identity
from hotcold_protocol.terminal.plain.live import Plain
from hotcold_protocol.terminal.plain.pipes import Lines, is_typed, write
from hotcold_protocol.terminal.plain.replay import print_playback
from hotcold_protocol.terminal.session import joining
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.inbox import Inbox, MoveOn
from hotcold_protocol.terminal.session.joining import Choice
from hotcold_protocol.terminal.session.playback import Playback
from hotcold_protocol.terminal.session.quitting import close
from hotcold_protocol.terminal.session.session import Output, PlayOptions, PlaySession
from hotcold_protocol.terminal.text.briefing import KINDS, name_refused
from hotcold_protocol.wire.commands import GetTv, Quick
from hotcold_protocol.wire.events import AnyEvent


class Interface(Output, Protocol):
    async def look_for_rival(self, notes: list[str], inbox: Inbox) -> Choice:
        """Fills the wait for a stranger, until the player chooses something else."""

    async def idle(self, notes: list[str]) -> None:
        """Fills the wait for a public match, until the viewer gives up."""

    async def run(self, session: PlaySession) -> None: ...


OpenGame = Callable[[Client, Interface], Awaitable[Game | None]]
ShowBoard = Callable[[Client, str, PlayOptions, Lines | None], Awaitable[None]]
"""Takes over when the player goes from a table to its tournament, which has this code."""

_LOST = "The server no longer has this match: it may have restarted without keeping games."
_AS_GUEST = "You play as a new player, whose seat and records end when you quit."
# How long to wait for a lost server. A person can quit at any time, but a script must end.
PATIENCE_SECONDS = {"screen": 3600, "plain": 60}


def is_full_screen(plain: bool) -> bool:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    at_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    return at_terminal and not plain and os.environ.get("TERM") != "dumb"


async def play(
    server: str, open_game: OpenGame, show_board: ShowBoard, options: PlayOptions, plain: bool
) -> None:
    """Enters a match, and stays for it and its rematches until the player quits."""
    interface: Interface
    lines = None
    if full_screen := is_full_screen(plain):
        # Imported here, so that a plain game starts without prompt_toolkit.
        from hotcold_protocol.terminal.screen.live import FullScreen

        interface = FullScreen()
    else:
        interface = Plain(lines := Lines())
    options = options._replace(full_screen=full_screen, interactive=is_typed())
    try:
        # `watch` connects without the saved identity. With it, a host's projector would show
        # every guess.
        identity = None if options.watching else load_identity(server, options.name)
    except NotKept as error:
        identity, warnings = None, (*options.warnings, f"{error} {_AS_GUEST}")
        options = options._replace(guest=True, warnings=warnings)
    for warning in options.warnings:
        print(f"hotcold: {harmless(warning)}", file=sys.stderr)
    patience = PATIENCE_SECONDS["screen" if full_screen else "plain"]
    async with connect_as(server, identity, options.name, patience) as client:
        if client.name_refused:
            write(name_refused(client.name))
        try:
            game = await open_game(client, interface)
        except MoveOn as moving:
            await show_board(client, moving.code, options, lines)
            return
        if game is None:
            return
        if game.state.created.kind == "ghost_offer":
            raise Refusal("not_allowed", KINDS["ghost_offer"])
        board = None
        if not options.view:
            board = await joining.race_in_place_of(client, game, options.invitation)
        if not board:
            session = PlaySession(client, game, interface, options)
            await _run(session, interface)
            game, board = session.game, session.next_board
        if board:
            await client.unwatch(game)
            await show_board(client, board, options, lines)


async def _run(session: PlaySession, interface: Interface) -> None:
    client, options = session.client, session.options
    if options.full_screen and options.warnings:
        # The full screen covers what was printed, until the player quits.
        interface.say("A folder cannot be written, so this game is not saved.")
    elif options.full_screen and client.name_refused:
        interface.say(name_refused(client.name))
    lost = False
    try:
        channels = [tv.change_channels(session)] if options.tv else []
        await first_of(interface.run(session), *channels)
    except Refusal as refusal:
        lost = refusal.code == "no_such_match"
        raise Refusal("no_such_match", _LOST) if lost else refusal from None
    finally:
        if not lost:
            write(*await close(session))


async def quick(
    client: Client, interface: Interface, asked: Quick, options: PlayOptions, notes: list[str]
) -> Game | None:
    """A match against a stranger or a bot, or one that the player was called to meanwhile."""
    # Old news can wait for a screen on which there is time to read it.
    inbox = Inbox(client, options.name, lambda call: call.over)

    async def wait(said: list[str]) -> Choice:
        return await interface.look_for_rival([*notes, *said], inbox)

    return await joining.quick(client, asked, options.bot_level, inbox, wait)


async def tune_in(client: Client, interface: Interface) -> Game | None:
    """The first match for TV, once there is one."""
    if code := (await client.request(GetTv())).match:
        return await client.watch(code)
    return await first_of(tv.first_match(client), interface.idle(tv.NOTHING_ON))


async def replay(
    events: Sequence[AnyEvent], speed: float, plain: bool, at: int | None = None
) -> Verification:
    """Plays a log back from event `at`, and gives what the check of it found."""
    playback = Playback(events)
    playback.seek((at or 1) - 1)
    if is_full_screen(plain) and speed:
        from hotcold_protocol.terminal.screen.replay import Replay

        await Replay(playback, speed, paused=at is not None).run()
    else:
        await print_playback(playback, speed)
    return playback.check
