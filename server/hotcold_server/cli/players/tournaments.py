"""The command tournament, and what play and watch do with a tournament's code."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_args

import typer

from hotcold_protocol.client import Client, Refusal, Tournament
from hotcold_protocol.client.address import DEFAULT_SERVER, Target
from hotcold_protocol.client.tournament import tournament_target
from hotcold_protocol.rules.identity.names import harmless, read_name, typed_title
from hotcold_protocol.wire.modes import guessing_modes
from hotcold_protocol.wire.tournaments.commands import CreateTournament, TableGame
from hotcold_protocol.wire.tournaments.vocabulary import System
from hotcold_server.cli.choices import choice, mode_choice
from hotcold_server.cli.common import ServerOption, run

if TYPE_CHECKING:
    from hotcold_protocol.terminal.tournaments.launch import OpenTournament

app = typer.Typer()

Game = Literal["rush", "duel"]
_SYSTEMS: tuple[System, ...] = get_args(System)
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}


def read_tournament(text: str | None) -> Target | None:
    """The tournament that an argument names, if it names one."""
    try:
        return tournament_target(text) if text else None
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def attend(
    target: Target,
    server: str | None,
    name: str | None,
    plain: bool,
    role: Literal["entrant", "self", "spectator"],
) -> None:
    """Shows a tournament. As `self`, you keep whatever part you have in it, and do not enter."""

    async def open(client: Client) -> Tournament:
        if role == "entrant":
            try:
                return await client.enter(target.code)
            except Refusal as refusal:
                # One who is too late is shown the board, whose note says why.
                if refusal.code != "match_full":
                    raise
                typer.echo(f"hotcold: {harmless(refusal.message)}", err=True)
        return await client.watch_tournament(target.code)

    _follow(target.server or server, open, name, plain, watching=role == "spectator")


@app.command()
def tournament(
    what: Annotated[
        str,
        typer.Argument(
            metavar="SYSTEM | CODE | LINK",
            help=f"One of {', '.join(_SYSTEMS)}; or a tournament to go back to.",
            show_default=False,
        ),
    ],
    entrants: Annotated[
        int | None, typer.Option(metavar="N", help="Start by itself when so many have entered.")
    ] = None,
    play: Annotated[bool, typer.Option("--play", help="Enter it yourself, too.")] = False,
    game: Annotated[
        Game | None, choice(Game, "Default: a Rush, and between two bots a duel.")
    ] = None,
    mode: Annotated[str | None, mode_choice(guessing_modes(), "Default: classic.")] = None,
    low: Annotated[int | None, typer.Option(metavar="N", help="The lowest number.")] = None,
    high: Annotated[int | None, typer.Option(metavar="N", help="The highest number.")] = None,
    rounds: Annotated[int | None, typer.Option(metavar="N", help="In a duel. Default: 5.")] = None,
    first_to: Annotated[
        int | None, typer.Option(metavar="N", help="In a Rush. Default: 5.")
    ] = None,
    round_seconds: Annotated[float | None, typer.Option(metavar="S", help="The clock.")] = None,
    wait_seconds: Annotated[
        float | None, typer.Option(metavar="S", help="How long a table waits. Default: 60.")
    ] = None,
    closes_in: Annotated[
        str | None, typer.Option(metavar="TIME", help="For own_pace: 90s, 45m, 12h. Default: 7d.")
    ] = None,
    made_up_names: Annotated[
        bool, typer.Option("--made-up-names", help="Nobody picks a name.")
    ] = False,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="Its name.")] = None,
    watch: Annotated[bool, typer.Option(help="Stay and watch, or only print the link.")] = True,
    server: ServerOption = None,
    name: Annotated[str | None, typer.Option(help="Your name. Each is its own player.")] = None,
    plain: Annotated[bool, typer.Option("--plain", help="Lines in and out.")] = False,
) -> None:
    """Organise a knockout, a round robin, a Swiss, a ladder, or a race to play any time."""
    name = harmless((name or "").encode(errors="replace").decode()) or None
    given: dict[str, Any] = {"mode": mode, "low": low, "high": high, "rounds": rounds}
    given |= {"first_to": first_to, "round_seconds": round_seconds}
    given |= {"made_up_names": made_up_names or None}
    given = {field: value for field, value in given.items() if value is not None}
    if target := read_tournament(what):
        numbers = entrants is not None or wait_seconds is not None
        if given or game or title or closes_in or numbers or not watch:
            raise typer.BadParameter("A tournament's settings are fixed when it is opened.")
        attend(target, server, name, plain, "entrant" if play else "self")
        return
    if play and not watch:
        raise typer.BadParameter("--play does not go with --no-watch.")
    system = _system(what)
    settings: dict[str, Any] = {"entrants": entrants, "game": _game(game, given)}
    if system == "own_pace" and game != "rush":
        settings["game"] = TableGame(**given)
    settings |= {} if closes_in is None else {"closes_in_seconds": _seconds(closes_in)}
    settings |= {} if wait_seconds is None else {"wait_seconds": wait_seconds}
    settings |= {"name": title.encode(errors="replace").decode()} if title else {}
    _check(CreateTournament(system, **settings), name)

    async def open(client: Client) -> Tournament:
        created = await client.create_tournament(system, **settings)
        if play:
            await created.enter()
        return created

    if watch:
        _follow(server, open, name, plain, watching=False)
    else:
        print(run(_link(server or DEFAULT_SERVER, open, name)))


def _system(typed: str) -> System:
    word = "_".join(typed.lower().replace("-", " ").split())
    for system in _SYSTEMS:
        if word in (system, system.replace("_", "")):
            return system
    raise typer.BadParameter(
        f"{harmless(typed)!r} is no tournament's code, and none of {', '.join(_SYSTEMS)}."
    )


def _seconds(typed: str) -> float:
    """A number with no unit is seconds."""
    read = re.fullmatch(r"(\d{1,9}(?:[.,]\d{1,2})?) *([a-z]*?)s?", typed.strip().lower())
    for unit, seconds in _SECONDS.items():
        if read and unit.startswith(read[2]):
            return float(read[1].replace(",", ".")) * seconds
    raise typer.BadParameter(f"--closes-in takes a time such as 12h, not {harmless(typed)!r}.")


def _game(game: Game | None, given: dict[str, Any]) -> TableGame | None:
    """With no setting at all, the server chooses for each table."""
    from msgspec.structs import replace

    from hotcold_protocol.rules.tournaments.settings import BOTS_DUEL, RUSH

    if game is None and not given:
        return None
    duel = game == "duel" or (game is None and "rounds" in given and "first_to" not in given)
    return replace(replace(BOTS_DUEL, countdown_seconds=None) if duel else RUSH, **given)


def _check(command: CreateTournament, name: str | None) -> None:
    """What the server would refuse fails here, as a mistake in the command line."""
    from hotcold_protocol.rules.tournaments.settings import resolve_tournament

    try:
        read_name(name, "")
        typed_title(command.name)
        resolve_tournament(command)
    except Refusal as refusal:
        raise typer.BadParameter(refusal.message) from None


async def _link(server: str, open: "OpenTournament", name: str | None) -> str:
    from hotcold_protocol.terminal.connecting import connect_as
    from hotcold_protocol.terminal.identity import load_identity

    async with connect_as(server, load_identity(server, name), name) as client:
        return (await open(client)).link


def _follow(
    server: str | None, open: "OpenTournament", name: str | None, plain: bool, watching: bool
) -> None:
    from hotcold_protocol.terminal.session.session import PlayOptions
    from hotcold_protocol.terminal.tournaments.launch import follow

    with suppress(KeyboardInterrupt):
        run(follow(server or DEFAULT_SERVER, open, PlayOptions(name, watching=watching), plain))
