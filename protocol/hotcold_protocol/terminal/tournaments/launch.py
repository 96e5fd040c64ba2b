"""A tournament from start to finish: the board, a table when one is ready, and the board again."""

import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol

from hotcold_protocol.client import Client, Game, Refusal, Tournament
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal import launch
from hotcold_protocol.terminal.connecting import connect_as
from hotcold_protocol.terminal.identity import NotKept, load_identity
from hotcold_protocol.terminal.plain.pipes import Lines, is_typed, write
from hotcold_protocol.terminal.session.delays import explaining_delay
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.inbox import MoveOn
from hotcold_protocol.terminal.session.session import PlayOptions, PlaySession
from hotcold_protocol.terminal.text.briefing import command_line, name_refused
from hotcold_protocol.terminal.tournaments.commands import Quit
from hotcold_protocol.terminal.tournaments.own_pace import closing
from hotcold_protocol.terminal.tournaments.plain import PlainBoard
from hotcold_protocol.terminal.tournaments.text import BoardText

OpenTournament = Callable[[Client], Awaitable[Tournament]]


class Board(Protocol):
    rest_seconds: float
    """How long a table's result stays in view."""

    async def run(self) -> str | None:
        """Shows the board until the player's table is ready, or until they ask to watch a match,
        whose code it then gives. It raises `Quit` when they are done."""

    def table_interface(self) -> launch.Interface: ...


async def follow(server: str, open: OpenTournament, options: PlayOptions, plain: bool) -> None:
    full_screen = launch.is_full_screen(plain)
    options = options._replace(full_screen=full_screen, interactive=is_typed())
    identity = None
    try:
        if not options.watching:
            identity = load_identity(server, options.name)
    except NotKept as error:
        print(f"hotcold: {harmless(str(error))} You cannot come back if you quit.", file=sys.stderr)
    patience = launch.PATIENCE_SECONDS["screen" if full_screen else "plain"]
    async with connect_as(server, identity, options.name, patience) as client:
        if client.name_refused:
            write(name_refused(client.name))
        cup = await explaining_delay(client, open(client))
        await stay(client, cup, options, None if full_screen else Lines())


async def stay(client: Client, cup: Tournament, options: PlayOptions, lines: Lines | None) -> None:
    """Goes between the board and the tables until the player quits. `lines` is plain input."""
    try:
        with suppress(Quit):
            while True:
                try:
                    await _attend(client, cup, _board(client, cup, options, lines), options)
                    return
                except MoveOn as moving:
                    cup = await _move_on(client, cup, moving.code)
    finally:
        write(*_last_words(client, cup, options))


def _board(client: Client, cup: Tournament, options: PlayOptions, lines: Lines | None) -> Board:
    if lines:
        return PlainBoard(client, cup, options, lines)
    # Imported here, so that the plain interface starts without prompt_toolkit.
    from hotcold_protocol.terminal.tournaments.screen import BoardScreen

    screen = BoardScreen(client, cup, options)
    if client.name_refused:
        screen.say(name_refused(client.name))
    return screen


async def _move_on(client: Client, cup: Tournament, code: str) -> Tournament:
    """Whoever played the last race plays the next, if it will have them."""
    await client.unwatch(cup)
    if cup.place.status:
        with suppress(Refusal):
            return await client.enter(code)
    return await client.watch_tournament(code)


async def _attend(client: Client, cup: Tournament, board: Board, options: PlayOptions) -> None:
    """Raises `MoveOn` if the player asks for another race."""
    options = options._replace(rest_after=board.rest_seconds)
    while True:
        if match := await board.run():
            watched = await client.watch(match)
            # A call may have led to a match of the player's own.
            own = watched.state.seated(client.player) or watched.state.host == client.player
            # Ctrl-C there leads back to the board, and so does the player's own table.
            await first_of(
                _at_table(client, watched, board, options._replace(watching=not own)),
                cup.until(lambda _: cup.table_waiting),
            )
            await client.unwatch(watched)
        elif game := await cup.sit():
            if not await _at_table(client, game, board, options):
                return
            await client.unwatch(game)


async def _at_table(client: Client, game: Game, board: Board, options: PlayOptions) -> bool:
    """Says whether the player goes back to the board: they have not quit, or closed the window."""
    interface = board.table_interface()
    session = PlaySession(client, game, interface, options)
    try:
        await interface.run(session)
    except Refusal as refusal:
        # A table that the server has lost is opened again.
        if refusal.code != "no_such_match":
            raise
        return True
    if session.next_board:
        await client.unwatch(session.game)
        raise MoveOn(session.next_board)
    return not session.seated and (session.over or not options.full_screen)


def _last_words(client: Client, cup: Tournament, options: PlayOptions) -> list[str]:
    board, place = cup.board, cup.place
    flags = ["--name", options.name] if options.name else []
    again = command_line("tournament", cup.link, *flags)
    if board.ended:
        ruling = board.organiser == client.player and any(p.disputable for p in board.pairings)
        hint = ["To rule on a table:", f"  {again}"] if ruling and options.interactive else []
        return [*BoardText(board, client.player).standings(), harmless(place.note), *hint]
    if board.own_pace and place.status:
        said = f"{harmless(place.note)} {closing(board.own_pace)} To come back:"
        return [said, f"  {command_line('play', cup.link, *flags)}"]
    if place.status in ("waiting", "playing"):
        stays = "You are still entered."
        if place.table or board.settings.system != "ladder":
            stays += f" A table waits {board.settings.wait_seconds:g} s for you."
        return [f"{stays} To come back:", f"  {command_line('play', cup.link, *flags)}"]
    if board.organiser == client.player:
        return ["The tournament goes on without you. To come back:", f"  {again}"]
    return []
