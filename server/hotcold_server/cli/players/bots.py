"""The commands bot and arena."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from hotcold_protocol.client.address import DEFAULT_SERVER, Target, read_target
from hotcold_protocol.rules.identity.names import LONGEST_NAME, harmless
from hotcold_protocol.wire.modes import guessing_modes
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import BotLevel, Settings
from hotcold_server.cli.choices import choice, mode_choice
from hotcold_server.cli.common import Failure, ServerOption, run, say

if TYPE_CHECKING:
    from hotcold_clients.bots.arena import Row
    from hotcold_clients.bots.strategy import Strategy
    from hotcold_protocol.client import Client

app = typer.Typer()

LEVELS: tuple[BotLevel, ...] = get_args(BotLevel)
MOST_GAMES = 100_000


def _say(line: str) -> None:
    say(harmless(line))
    sys.stdout.flush()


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
    name: Annotated[
        str | None,
        typer.Option(help="With a name it is the same player at every run. Default: a new player."),
    ] = None,
    fast: Annotated[
        bool, typer.Option("--fast", help="Guess at once, instead of at a person's pace.")
    ] = False,
) -> None:
    """Take a seat in a match, or enter a tournament, as a bot, and play it to its end."""
    from hotcold_clients.bots.strategy import built_in
    from hotcold_protocol.client import connect
    from hotcold_protocol.client.tournament import tournament_target

    if level and strategy:
        raise typer.BadParameter("Give --level or --strategy, not both.")
    try:
        tournament = tournament_target(match)
        target = tournament or read_target(match)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None
    level = level or "steady"
    plays = _from_file(strategy) if strategy else built_in(level)
    address = target.server or server or DEFAULT_SERVER
    token = _kept_token(address, name) if name else None
    shown = name or (strategy.stem[:LONGEST_NAME] if strategy else f"{level.title()} bot")

    async def play() -> None:
        take_part = _enter_and_play if tournament else _join_and_play
        async with connect(address, name=shown, token=token, bot=True) as client:
            await take_part(client, target, plays, None if fast else level)

    run(play())


def _kept_token(server: str, name: str) -> str | None:
    from hotcold_protocol.terminal.identity import NotKept, load_identity

    try:
        return load_identity(server, name).token
    except NotKept as error:
        print(f"hotcold: {harmless(str(error))} The bot plays as a new player.", file=sys.stderr)
        return None


async def _enter_and_play(
    client: "Client", target: Target, strategy: "Strategy", pace: BotLevel | None
) -> None:
    from hotcold_clients.bots.entrant import play_tournament

    tournament = await client.enter(target.code, board=False)
    _say(f"{client.name} has entered {tournament.code}.")
    forfeits = await play_tournament(client, tournament, strategy, pace, _say)
    if not tournament.place.ended:
        raise Failure("The bot is out of the tournament before its end.")
    if forfeits:
        raise Failure(f"The strategy forfeited {forfeits} round{'s' * (forfeits > 1)}.")


async def _join_and_play(
    client: "Client", target: Target, strategy: "Strategy", pace: BotLevel | None
) -> None:
    from hotcold_clients.bots.live import play_live

    if (await client.watch(target.code)).state.settings.rules.reverse:
        raise Failure("Bots guess, and in reverse the player answers.")
    game = await client.join(target.code, target.invitation)
    _say(f"{game.state.label(client.player)} has a seat in {game.code}.")
    forfeits = await play_live(client, game, strategy, pace, _say)
    state = game.state
    if state.claim and state.claim.absent == client.player:
        raise Failure("The bot lost its connection, and its rival claimed the win.")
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

    from hotcold_clients.bots.arena import Entrant, choose_secrets, compete
    from hotcold_clients.bots.process import StrategyProcess
    from hotcold_clients.bots.strategy import textbook
    from hotcold_protocol.rules.game.modes import resolve_settings
    from hotcold_protocol.wire.commands import Create

    try:
        settings = resolve_settings(Create(mode, low, high, challenge, assist))
    except Refusal as refusal:
        raise typer.BadParameter(refusal.message) from None
    # Seed the strategies differently from the sample of secrets. With the same seed, one that
    # guesses at random would draw those very secrets.
    random.seed(f"strategies {seed}")
    levels: dict[str, Strategy] = {level: textbook(level) for level in LEVELS}
    entrants: list[Entrant] = [
        levels.get(name.lower()) or StrategyProcess(_existing(Path(name)), f"file {place} {seed}")
        for place, name in enumerate(strategies)
    ]
    secrets = choose_secrets(settings, games, seed)
    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Playing", total=len(secrets) * len(entrants))
        rows = compete(entrants, settings, secrets, lambda: bar.advance(task))
    if not any(row.loaded for row in rows):
        raise Failure(f"Nothing could be played. As for {strategies[0]}, {rows[0].first_forfeit}.")
    sample = f"all {len(secrets):,} secrets"
    if len(secrets) < settings.size:
        sample = f"{len(secrets):,} secrets, seed {seed}"
    print(f"{mode} {settings.low:,} to {settings.high:,}: {sample}")
    names = [harmless(name) for name in strategies]
    _print_results(names, rows, settings)
    if len(rows) > 1:
        _print_pairs(names, rows)


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise typer.BadParameter(f"There is no file {path}. The levels are {', '.join(LEVELS)}.")
    return path


def _from_file(path: Path) -> "Strategy":
    from hotcold_clients.bots.strategy import load

    try:
        return load(_existing(path))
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


def _print_pairs(names: list[str], rows: list["Row"]) -> None:
    order = sorted(range(len(rows)), key=lambda one: rows[one].mean)
    table = [["", *map(str, range(1, len(rows) + 1))]]
    for place, one in enumerate(order, start=1):
        cells = (
            "-" if one == other else f"{rows[one].beats[other]}-{rows[other].beats[one]}"
            for other in order
        )
        table.append([f"{place} {names[one]}", *cells])
    first = max(len(line[0]) for line in table)
    rest = max(len(cell) for line in table for cell in line[1:]) + 1
    print("\nPairs: secrets won-lost by each row against each column")
    for label, *line in table:
        print(label.ljust(first), *(cell.rjust(rest) for cell in line))
