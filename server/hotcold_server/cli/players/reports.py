"""The commands export, verify, review, matches, stats and leaderboard."""

import re
import shlex
import shutil
import sys
from contextlib import suppress
from typing import Annotated, Literal, get_args
from urllib.parse import urlencode

import typer

from hotcold_protocol.client.address import read_target
from hotcold_protocol.wire.commands import GetOpen, GetStats, Leave
from hotcold_protocol.wire.modes import KNOWN_MODES, has_leaderboard
from hotcold_protocol.wire.reports import Leaderboard, Period, Profile
from hotcold_protocol.wire.vocabulary import BotLevel
from hotcold_server.cli.choices import choice, mode_choice
from hotcold_server.cli.common import (
    Failure,
    JsonOption,
    NameOption,
    ServerOption,
    run,
    say,
    say_json,
    server_or_own,
)

app = typer.Typer()

Source = Annotated[
    str,
    typer.Argument(metavar="CODE|LINK|FILE", help="A match's code or link, or an exported log."),
]
FileFormat = Literal["jsonl", "csv"]
Table = Literal["guesses", "rounds", "standings", "results"]

_RANKED_MODES = [mode for mode in KNOWN_MODES if has_leaderboard(mode)]
_PLAYER_ID = re.compile(f"[0-9a-f]{{20}}|bot-({'|'.join(get_args(BotLevel))})")


@app.command()
def export(
    source: Source,
    format: Annotated[
        FileFormat | None,
        choice(FileFormat, "The log as JSON Lines (the default), or a table as CSV."),
    ] = None,
    table: Annotated[
        Table | None,
        choice(Table, "CSV. Default: guesses for a match, standings for a tournament."),
    ] = None,
    decimal_comma: Annotated[
        bool, typer.Option("--decimal-comma", help="CSV with 7,5 for 7.5, and semicolons.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", help="Go on writing a match's events until it ends.")
    ] = False,
    server: ServerOption = None,
    json: JsonOption = False,
) -> None:
    """Write the log of a match or a tournament, or a table of it, to stdout."""
    from hotcold_protocol.analysis.export.tables import MATCH_TABLES
    from hotcold_protocol.analysis.tournaments.logfile import is_tournament_log
    from hotcold_server.cli.players.following import follow_log
    from hotcold_server.cli.players.logs import load_bytes, parse_log
    from hotcold_server.cli.players.tournament_logs import export_tournament

    if json and (table or decimal_comma or format == "csv"):
        raise typer.BadParameter("--json gives the log. The tables come as CSV only.")
    if table and format == "jsonl":
        raise typer.BadParameter("--table picks a CSV table, so it needs --format csv.")
    if decimal_comma and format == "jsonl":
        raise typer.BadParameter("--decimal-comma is a kind of CSV, so it needs --format csv.")
    as_csv = table or decimal_comma or format == "csv"
    if follow and as_csv:
        raise typer.BadParameter("--follow gives the log as JSON Lines, and no CSV table.")
    if follow:
        with suppress(KeyboardInterrupt):
            run(follow_log(source, server))
        return
    data = run(load_bytes(source, server))
    if is_tournament_log(data):
        wanted = table or ("standings" if as_csv else None)
        sys.stdout.buffer.write(export_tournament(source, data, wanted, decimal_comma))
        return
    if table == "results":
        raise Failure("Only a tournament has results. A match has guesses, rounds and standings.")
    log = parse_log(source, data)
    if as_csv:
        data = MATCH_TABLES[table or "guesses"](log.events, decimal_comma)
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
    if log.problem:
        raise Failure(log.problem)


@app.command()
def verify(source: Source, server: ServerOption = None, json: JsonOption = False) -> None:
    """Check a match's commitments, clues, scores and ranks, or a whole tournament."""
    from hotcold_protocol.analysis.tournaments.logfile import is_tournament_log
    from hotcold_protocol.analysis.verify import Verification
    from hotcold_protocol.analysis.verify import verify as verify_events
    from hotcold_server.cli.players.logs import is_file, load_bytes, parse_log
    from hotcold_server.cli.players.tournament_logs import verify_tournament

    data = run(load_bytes(source, server))
    if is_tournament_log(data):
        result = run(verify_tournament(source, data, server))
    else:
        log = parse_log(source, data)
        # A server sends all that there is, but a file may have lost its end.
        result = verify_events(log.events, whole=is_file(source) and not log.problem)
        if result.ok and log.problem:
            result = Verification(False, result.rounds, len(log.events) + 1, log.problem)
    if json:
        say_json(result)
    elif result.ok:
        say(result.message)
    if not result.ok:
        raise Failure(result.message)


@app.command()
def review(
    source: Source,
    round: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The round to review. Default: each finished one."),
    ] = None,
    server: ServerOption = None,
    json: JsonOption = False,
) -> None:
    """Judge each guess of a match beside the best one."""
    from hotcold_protocol.analysis.review.review import review as review_round
    from hotcold_protocol.analysis.verify import verify as verify_events
    from hotcold_protocol.terminal.text.reports import class_text, review_text
    from hotcold_protocol.wire.events import RoundEnded
    from hotcold_server.cli.players.logs import load_log

    log = run(load_log(source, server))
    finished = [event.round for event in log.events if isinstance(event, RoundEnded)]
    # With no finished round, asking for the first gives the refusal that says why.
    numbers = [round] if round else list(dict.fromkeys(finished)) or [1]
    check = verify_events(log.events)
    for number in numbers:
        if not check.ok and number > check.rounds:
            raise Failure(check.message)
        if log.problem and number not in finished:
            break
        report = review_round(log.events, number)
        if json:
            say_json(report)
            continue
        parts = [review_text(report, shutil.get_terminal_size().columns)]
        if len(report.players) > 2:
            parts.append(class_text(report))
        say("\n\n".join(parts) + ("" if number == numbers[-1] else "\n"))
    if log.problem:
        raise Failure(log.problem)


@app.command()
def matches(
    name: NameOption = None,
    leave: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE", help="First give up your place in this match, for good."),
    ] = None,
    server: ServerOption = None,
    json: JsonOption = False,
    tournaments: Annotated[
        bool, typer.Option("--tournaments", help="Only your tournaments, also with --json.")
    ] = False,
) -> None:
    """List what waits for you, your unfinished matches and tournaments, and the way to each."""
    from hotcold_protocol.client import connect
    from hotcold_protocol.terminal.identity import load_token
    from hotcold_protocol.terminal.text import open_matches

    try:
        codes = [read_target(match).code for match in leave or ()]
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None

    async def report() -> None:
        async with (
            server_or_own(server) as (url, _),
            connect(url, name=name, token=load_token(url, name), patience=5) as client,
        ):
            for code in codes:
                await client.request(Leave(code))
            lists = await client.request(GetOpen())
            open, cups = lists.open or (), lists.tournaments or ()
            if json:
                for row in cups if tournaments else open:
                    say_json(row)
            else:
                calls = (await client.follow_calls()).current
                rows: list[open_matches.Row] = [*cups] if tournaments else [*calls, *open, *cups]
                lines = open_matches.lines(rows, url, name, client.now())
                what = "tournament" if tournaments else "match"
                nothing = f"You, {client.name}, have no unfinished {what}"
                where = f"at {url}." if server else "here. For another server, give --server."
                say("\n".join(lines) or f"{nothing} {where}")

    run(report())


@app.command()
def stats(
    player: Annotated[
        str | None, typer.Argument(help="A player id, as on a leaderboard. Default: you.")
    ] = None,
    name: NameOption = None,
    before: Annotated[
        str | None,
        typer.Option(metavar="PAGE", help="Older matches. Each page ends with the value to give."),
    ] = None,
    server: ServerOption = None,
    json: JsonOption = False,
) -> None:
    """Show your records and past matches, or another player's."""
    from hotcold_protocol.rules.identity.names import harmless
    from hotcold_protocol.terminal.text.reports import profile_text

    if player and name:
        raise typer.BadParameter("Give a player id or --name, not both.")
    player_id = player.strip().lower() if player else None
    if player and not _PLAYER_ID.fullmatch(player_id or ""):
        typed = shlex.quote(harmless(player))
        raise typer.BadParameter(
            f"{typed} is no player id, which is 20 hex digits or bot-LEVEL, as on a leaderboard. "
            f"For a name that you played under, use --name {typed}"
        )
    profile, url = run(_profile(player_id, name, before, server))
    if json:
        say_json(profile)
        return
    say(profile_text(profile, url))
    if profile.more:
        say(f"\nFor older matches, add: --before {harmless(profile.more)}")


async def _profile(
    player: str | None, name: str | None, before: str | None, server: str | None
) -> tuple[Profile, str]:
    from hotcold_protocol.client import connect
    from hotcold_protocol.client.fetch import fetch_report
    from hotcold_protocol.terminal.identity import load_token

    async with server_or_own(server) as (url, _):
        if player:
            query = f"?{urlencode({'before': before})}" if before else ""
            return await fetch_report(url, f"/api/players/{player}{query}", Profile), url
        async with connect(url, name=name, token=load_token(url, name), patience=5) as client:
            profile = (await client.request(GetStats(before))).profile
    if profile is None:
        raise Failure(f"{url} sent no records.")
    return profile, url


@app.command()
def leaderboard(
    mode: Annotated[str, mode_choice(_RANKED_MODES, "Each mode has its own.")] = "classic",
    period: Annotated[Period, choice(Period, "Today (UTC) or all time.")] = "all",
    bots: Annotated[bool, typer.Option("--bots", help="List bots instead of people.")] = False,
    server: ServerOption = None,
    name: NameOption = None,
    json: JsonOption = False,
) -> None:
    """Show the best players of a mode, and your own place."""
    from hotcold_protocol.client.fetch import fetch_report
    from hotcold_protocol.rules.identity.codes import player_id
    from hotcold_protocol.terminal.identity import load_token
    from hotcold_protocol.terminal.text.reports import leaderboard_text

    async def board() -> Leaderboard:
        query = {"mode": mode, "period": period, "bots": str(bots).lower()}
        async with server_or_own(server) as (url, _):
            # The board is worth showing to someone who has no identity to find on it.
            with suppress(OSError):
                query["player"] = player_id(load_token(url, name))
            return await fetch_report(url, f"/api/leaderboard?{urlencode(query)}", Leaderboard)

    if json:
        say_json(run(board()))
    else:
        say(leaderboard_text(run(board())))
