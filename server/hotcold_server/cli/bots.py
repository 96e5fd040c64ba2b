"""The commands bot and arena."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from hotcold_protocol.client.address import DEFAULT_SERVER, Target, read_target
from hotcold_protocol.rules.names import LONGEST_NAME, harmless
from hotcold_protocol.wire.modes import guessing_modes
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import BotLevel, Settings
from hotcold_server.cli.choices import choice, mode_choice
from hotcold_server.cli.common import Failure, ServerOption, run

if TYPE_CHECKING:
    from hotcold_clients.bots.arena import Row
    from hotcold_clients.bots.strategy import Strategy

app = typer.Typer()

LEVELS: tuple[BotLevel, ...] = get_args(BotLevel)
MOST_GAMES = 100_000

_say = partial(print, flush=True)


@app.command()
def bot(
    match: Annotated[str, typer.Argument(metavar="CODE | LINK", show_default=False)],
    server: ServerOption = None,
    level: Annotated[
        BotLevel | None, choice(BotLevel, "A built-in way to play. Default: steady.")
    ] = None,
    strategy: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A Python file with a function guess(turn).")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Default: after the level or the file.")] = None,
    fast: Annotated[
        bool, typer.Option("--fast", help="Guess at once, instead of at a person's pace.")
    ] = False,
) -> None:
    """Take a seat in a match as a bot, and play it to its end."""
    from hotcold_clients.bots.strategy import built_in

    if level and strategy:
        raise typer.BadParameter("Give --level or --strategy, not both.")
    try:
        target = read_target(match)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    level = level or "steady"
    plays = _from_file(strategy) if strategy else built_in(level)
    name = name or (strategy.stem[:LONGEST_NAME] if strategy else f"{level.title()} bot")
    address = target.server or server or DEFAULT_SERVER
    run(_join_and_play(address, target, name, plays, None if fast else level))


async def _join_and_play(
    server: str, target: Target, name: str, strategy: "Strategy", pace: BotLevel | None
) -> None:
    from hotcold_clients.bots.live import play_live
    from hotcold_protocol.client import connect

    async with connect(server, name=name, bot=True) as client:
        if (await client.watch(target.code)).state.settings.rules.reverse:
            raise Failure("Bots guess, and in reverse the player answers.")
        game = await client.join(target.code, target.invitation)
        _say(f"{harmless(game.state.label(client.player))} has a seat in {game.code}.")
        forfeits = await play_live(client, game, strategy, pace, lambda line: _say(harmless(line)))
        state = game.state
    if state.ended is None or not state.seated(client.player):
        raise Failure("The host removed the bot from the match.")
    table = state.ended.standings
    (own,) = (row for row in table if row.player == client.player)
    found = f"{own.rounds_found} of {len(state.rounds)} found"
    _say(f"Match {state.ended.reason}: place {own.rank} of {len(table)}, {found}.")
    if forfeits:
        raise Failure(f"The strategy forfeited {forfeits} of {len(state.rounds)} rounds.")


@app.command()
def arena(
    strategies: Annotated[
        list[str],
        typer.Argument(
            metavar="STRATEGY...",
            help="Each is easy, steady, perfect or a Python file with a function guess(turn).",
            show_default=False,
        ),
    ],
    mode: Annotated[str, mode_choice(guessing_modes(), "The mode to play.")] = "classic",
    low: Annotated[int | None, typer.Option(help="The least number. Default: 1.")] = None,
    high: Annotated[int | None, typer.Option(help="The greatest. Default: the mode's.")] = None,
    challenge: Annotated[
        bool, typer.Option("--challenge", help="Allow only the attempts that halving needs.")
    ] = False,
    assist: Annotated[
        bool | None, typer.Option(help="Narrow turn.possible by every clue. Default: by mode.")
    ] = None,
    games: Annotated[
        int,
        typer.Option(min=1, max=MOST_GAMES, help="The most secrets: a larger range is sampled."),
    ] = 1000,
    seed: Annotated[int, typer.Option(help="Fixes the sample, and Python's random.")] = 0,
) -> None:
    """Play strategies against the same secrets, with no server."""
    import random

    from rich.console import Console
    from rich.progress import Progress

    from hotcold_clients.bots.arena import choose_secrets, compete
    from hotcold_clients.bots.strategy import textbook
    from hotcold_protocol.rules.modes import resolve_settings
    from hotcold_protocol.wire.commands import Create

    try:
        settings = resolve_settings(Create(mode, low, high, challenge, assist))
    except Refusal as refusal:
        raise typer.BadParameter(refusal.message) from None
    # Not the sample's own seed: a strategy that guesses at random would draw the secrets again.
    random.seed(f"strategies {seed}")
    levels: dict[str, Strategy] = {level: textbook(level) for level in LEVELS}
    entrants = [levels.get(name.lower()) or _from_file(Path(name)) for name in strategies]
    secrets = choose_secrets(settings, games, seed)
    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Playing", total=len(secrets) * len(entrants))
        rows = compete(entrants, settings, secrets, lambda: bar.advance(task))
    sample = f"all {len(secrets):,} secrets"
    if len(secrets) < settings.size:
        sample = f"{len(secrets):,} secrets, seed {seed}"
    print(f"{mode} {settings.low:,} to {settings.high:,}: {sample}")
    _print_results([harmless(name) for name in strategies], rows, settings)


def _from_file(path: Path) -> "Strategy":
    from hotcold_clients.bots.strategy import load

    if not path.is_file():
        raise typer.BadParameter(f"There is no file {path}. The levels are {', '.join(LEVELS)}.")
    try:
        return load(path)
    except ValueError as error:
        raise Failure(str(error)) from None


def _print_results(names: list[str], rows: list["Row"], settings: Settings) -> None:
    from hotcold_clients.bots.arena import penalty

    width = max(map(len, ["Strategy", *names]))

    def line(name: str, *cells: object) -> None:
        print(name.ljust(width), *(f"{cell!s:>8}" for cell in cells))

    ranked = sorted(zip(names, rows, strict=True), key=lambda entry: entry[1].mean)
    line("Strategy", "Mean", "Worst", "Wins", "Ties", "Missed", "Forfeits")
    for name, row in ranked:
        line(name, f"{row.mean:.2f}", row.worst, row.wins, row.ties, row.missed, row.forfeits)
    if any(row.missed or row.forfeits for row in rows):
        print(f"A miss or a forfeit counts as {penalty(settings):,} guesses.")
    for name, row in ranked:
        if row.first_forfeit:
            print(f"First forfeit of {name}: {harmless(row.first_forfeit)}.")
