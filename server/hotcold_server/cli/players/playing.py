"""The commands play, watch and replay."""

import sys
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hotcold_protocol.client import Client, Game, Refusal
from hotcold_protocol.client.address import DEFAULT_SERVER, Target, read_target
from hotcold_protocol.rules.game.modes import MOST_SEATS, resolve_settings
from hotcold_protocol.rules.identity.names import harmless, read_name
from hotcold_protocol.rules.room.lobby import RUSH_GOAL
from hotcold_protocol.terminal.commands.numbers import read_number
from hotcold_protocol.wire.commands import Create, Quick
from hotcold_protocol.wire.modes import MODES, guessing_modes
from hotcold_protocol.wire.vocabulary import BotLevel, Format, Level
from hotcold_server.cli.choices import choice, mode_choice
from hotcold_server.cli.common import Failure, ServerOption, run, say_json, server_or_own
from hotcold_server.cli.players.tournaments import attend, read_tournament

if TYPE_CHECKING:
    from hotcold_protocol.terminal.plain.pipes import Lines
    from hotcold_protocol.terminal.session.session import PlayOptions

app = typer.Typer()

_FASTEST = 1000
_LONGEST_KEY = 128


def _whole(text: str) -> int:
    try:
        return read_number(text)
    except ValueError as hint:
        raise typer.BadParameter(str(hint)) from None


def _target(text: str) -> Target:
    try:
        return read_target(text)
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


def _number(help: str) -> Any:
    return typer.Option(parser=_whole, metavar="N", help=help)


def _seconds(help: str) -> Any:
    return typer.Option(metavar="S", help=help)


def _switch(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help)


PlainOption = Annotated[bool, _switch("--plain", "Lines in and out, for pipes and screen readers.")]


async def _show_board(
    client: Client, code: str, options: "PlayOptions", lines: "Lines | None"
) -> None:
    from hotcold_protocol.terminal.tournaments.launch import stay

    await stay(client, await client.watch_tournament(code), options, lines)


def _until_interrupted(work: Coroutine[Any, Any, None]) -> None:
    with suppress(KeyboardInterrupt):
        run(work)


def _flag(field: str, value: object) -> str:
    return f"--{'no-' * (value is False)}{field.replace('_', '-')}"


def _creation(fields: dict[str, Any], bots: int, rush: bool) -> Create:
    """The command for a new match. Settings that the server would refuse fail here."""
    needed = bots + fields.get("seat", True)
    if not 0 <= bots <= needed <= MOST_SEATS:
        raise typer.BadParameter(f"--bots must fit in a match's {MOST_SEATS} seats.")
    defaults: dict[str, Any] = {"seats": max(needed, 2 if rush else 1)}
    if rush or "first_to" in fields:
        defaults |= {"format": "sprint", "first_to": RUSH_GOAL}
    command = Create(**defaults | fields)
    if bots and command.mode not in guessing_modes():
        raise typer.BadParameter("Reverse has no bots: the computer guesses, and you answer.")
    if bots and command.seats < needed:
        raise typer.BadParameter(f"--bots {bots} needs {needed} seats.")
    if len(command.key or "") > _LONGEST_KEY:
        raise typer.BadParameter(f"--key has at most {_LONGEST_KEY} characters.")
    resolve_settings(command)
    return command


@app.command()
def play(
    match: Annotated[
        str | None, typer.Argument(metavar="[CODE | LINK]", help="A match, ghost or tournament.")
    ] = None,
    server: ServerOption = None,
    name: Annotated[str | None, typer.Option(help="Your name. Each is its own player.")] = None,
    plain: PlainOption = False,
    rush: Annotated[bool, _switch("--rush", "A race for two: first to five numbers.")] = False,
    quick: Annotated[bool, _switch("--quick", "Race a stranger, or a bot if none comes.")] = False,
    daily: Annotated[bool, _switch("--daily", "Play today's number: one try.")] = False,
    bots: Annotated[int | None, _number("Race this many bots.")] = None,
    level: Annotated[BotLevel | None, choice(BotLevel, "The bots' skill. Default: steady.")] = None,
    mode: Annotated[str | None, mode_choice(MODES, "The game. Default: classic.")] = None,
    low: Annotated[int | None, _number("The lowest number, where the mode allows.")] = None,
    high: Annotated[int | None, _number("The highest number, where the mode allows.")] = None,
    challenge: Annotated[bool, _switch("--challenge", "Only as many attempts as halving.")] = False,
    assist: Annotated[bool | None, typer.Option(help="Narrow the range by every clue.")] = None,
    seats: Annotated[int | None, _number("Players. Default: you and the bots.")] = None,
    rounds: Annotated[int | None, _number("Rounds. Default: 1, or 25 in a Rush.")] = None,
    format: Annotated[Format | None, choice(Format, "Fewest guesses, or first to find.")] = None,
    first_to: Annotated[int | None, _number("A sprint that ends at this many wins.")] = None,
    rivals_see: Annotated[Level | None, choice(Level, "Default: progress.")] = None,
    spectators_see: Annotated[Level | None, choice(Level, "Default: as rivals.")] = None,
    public: Annotated[bool, _switch("--public", "List the match, for the page and TV.")] = False,
    countdown_seconds: Annotated[float | None, _seconds("Default: 3, or 0 alone.")] = None,
    round_seconds: Annotated[float | None, _seconds("0: no clock. Default: 120, 0 alone.")] = None,
    invite_only: Annotated[bool, _switch("--invite-only", "A seat needs your link.")] = False,
    made_up_names: Annotated[bool, _switch("--made-up-names", "Nobody picks a name.")] = False,
    late_join: Annotated[bool, _switch("--late-join", "Let latecomers in next round.")] = False,
    manual_start: Annotated[bool, _switch("--manual-start", "You start each round.")] = False,
    hold_start: Annotated[bool, _switch("--hold-start", "You start the first round.")] = False,
    reactions: Annotated[bool, typer.Option(help="Whether anybody may react.")] = True,
    seat: Annotated[bool, typer.Option(help="Play, or only host.")] = True,
    key: Annotated[str | None, typer.Option(help="The same key gives the same match.")] = None,
) -> None:
    """Play a new game, or join one by its code or link."""
    # Each field of `create` has a parameter of the same name. Collect those that were given.
    flags, default = locals(), Create()
    fields = {
        field: int(value) if isinstance(value, float) and value.is_integer() else value
        for field in Create.__struct_fields__
        if (value := flags.get(field)) is not None
        and not (isinstance(value, bool) and value is getattr(default, field))
    }
    tournament = read_tournament(match)
    target = tournament or (_target(match) if match is not None else None)
    if target and target.view:
        raise typer.BadParameter("That is a view link, which gives no seat. Use hotcold watch.")
    ways = {"A code or link": target, "--quick": quick, "--daily": daily}
    chosen = [way for way, given in ways.items() if given]
    for_any_match = ("seat", "public") if quick else ("seat",)
    chosen += [_flag(field, fields[field]) for field in fields if field not in for_any_match][:1]
    chosen += ["--rush"] * (rush and not quick)
    chosen += ["--bots"] * bool(bots) + ["--no-seat"] * (not seat and not target)
    if len(chosen) > 1 and chosen[0] in ways:
        raise typer.BadParameter(f"{chosen[0]} does not go with {chosen[1]}.")
    if level and bots is None and not quick:
        raise typer.BadParameter("--level is how well bots play, so it needs --bots or --quick.")
    skill = level or "steady"
    name = harmless((name or "").encode(errors="replace").decode()) or None
    try:
        read_name(name, "")
        command = Create() if target or quick or daily else _creation(fields, bots or 0, rush)
    except Refusal as refusal:
        raise typer.BadParameter(refusal.message) from None
    if tournament:
        attend(tournament, server, name, plain, "entrant" if seat else "self")
        return

    from hotcold_protocol.terminal import launch
    from hotcold_protocol.terminal.session import joining
    from hotcold_protocol.terminal.session.delays import explaining_delay
    from hotcold_protocol.terminal.session.session import PlayOptions
    from hotcold_protocol.terminal.text import briefing

    async def enter(
        options: PlayOptions, client: Client, interface: launch.Interface
    ) -> Game | None:
        if target:
            return await explaining_delay(client, joining.join(client, target, seat, interface))
        if quick:
            notes = briefing.loopback_warning(client.server, True) if options.own_server else []
            notes += [] if rush else ["This is a duel. For a Rush, the quicker race, add --rush."]
            asked = Quick(rush=rush, listed=public)
            return await launch.quick(client, interface, asked, options, notes)
        opening = client.daily() if daily else joining.create(client, command, bots or 0, skill)
        return await explaining_delay(client, opening)

    async def session() -> None:
        unkept: list[str] = []
        async with server_or_own((target and target.server) or server, unkept.append) as (url, own):
            in_memory = own and (bool(unkept) or not _keeps_games())
            options = PlayOptions(
                name,
                own,
                skill,
                in_memory=in_memory,
                warnings=tuple(unkept),
                invitation=target.invitation if target else None,
            )
            await launch.play(url, partial(enter, options), _show_board, options, plain)

    _until_interrupted(session())


def _keeps_games() -> bool:
    from hotcold_server.redis.embedded.programs import redis_program

    return redis_program() is not None


@app.command()
def watch(
    match: Annotated[
        str | None, typer.Argument(metavar="[CODE | LINK]", help="Default: the best public match.")
    ] = None,
    server: ServerOption = None,
    plain: PlainOption = False,
) -> None:
    """Watch a match or a tournament, or with no code one public match after another."""
    from hotcold_protocol.terminal import launch
    from hotcold_protocol.terminal.session import rematches, session
    from hotcold_protocol.terminal.session.delays import explaining_delay

    if match is None:
        options = session.PlayOptions(watching=True, tv=True)
        _until_interrupted(
            launch.play(server or DEFAULT_SERVER, launch.tune_in, _show_board, options, plain)
        )
        return
    if tournament := read_tournament(match):
        attend(tournament, server, None, plain, "spectator")
        return
    code, url, _, view = _target(match)

    async def enter(client: Client, interface: launch.Interface) -> Game:
        return await explaining_delay(client, rematches.watch(client, code, view, interface))

    options = session.PlayOptions(watching=True, view=view)
    _until_interrupted(
        launch.play(url or server or DEFAULT_SERVER, enter, _show_board, options, plain)
    )


@app.command()
def replay(
    source: Annotated[str, typer.Argument(metavar="CODE | LINK | FILE")],
    server: ServerOption = None,
    speed: Annotated[float, typer.Option(metavar="X", help="0 prints it all at once.")] = 1,
    plain: PlainOption = False,
    at: Annotated[
        int | None, typer.Option(min=1, metavar="SEQ", help="Start at this event.")
    ] = None,
    json: Annotated[
        bool, typer.Option("--json", help="Only print the state after --at, or at the end.")
    ] = False,
) -> None:
    """Play a match back from its log."""
    if not 0 <= speed <= _FASTEST:
        raise typer.BadParameter(f"--speed must be from 0 to {_FASTEST}.")
    from hotcold_protocol.terminal import launch
    from hotcold_protocol.terminal.text import outcomes
    from hotcold_server.cli.players.following import linked_moment, state_after
    from hotcold_server.cli.players.logs import load_log

    async def play_back() -> None:
        log = await load_log(source, server)
        seq, last = at or linked_moment(source), len(log.events)
        if seq and seq > last:
            raise Failure(log.problem or f"There is no event {seq}: this log has {last}.")
        if json and log.problem and not seq:
            raise Failure(log.problem)
        if json:
            say_json(state_after(log.events[:seq]))
            return
        check = await launch.replay(log.events, speed, plain, seq)
        for warning in filter(None, [log.problem, outcomes.failed_check(check)]):
            print(f"hotcold: {harmless(warning)}", file=sys.stderr)

    _until_interrupted(play_back())
