"""The commands of `hotcold admin` that show what is played, and keep it decent."""

import asyncio
import re
import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.wire.codec import encode
from hotcold_server.cli.common import Failure, run, say
from hotcold_server.cli.stores import (
    AllowLossOption,
    ArchiveOption,
    DataDirOption,
    RedisOption,
    chosen_store,
    counted,
    opened,
    walking,
    with_its_folder,
)

if TYPE_CHECKING:
    from hotcold_protocol.wire.summaries import MatchSummary
    from hotcold_server.admin.tail import Tail
    from hotcold_server.status import Status
    from hotcold_server.storage import Store

app = typer.Typer()

FOLLOW_SECONDS = 0.2

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, for another program.")]


@app.command()
def status(
    as_json: JsonOption = False,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    archive: ArchiveOption = None,
    allow_data_loss: AllowLossOption = False,
) -> None:
    """Show activity, the stores' sizes and each projection's lag."""
    from hotcold_server.status import status

    async def work() -> tuple["Status", str | None]:
        async with opened(chosen_store(redis, data_dir, archive)) as store:
            found = await status(store, store.clock, thorough=True)
            durability = store.durability
            return found, await durability.why_unsafe(allow_data_loss) if durability else None

    found, unsafe = run(work())
    if as_json:
        sys.stdout.buffer.write(encode(found) + b"\n")
    else:
        say("\n".join(f"{label:<17}{value}" for label, value in _status_rows(found)))
    if found.archive_fault:
        raise Failure(found.archive_fault)
    if unsafe:
        raise Failure(f"Play is held up: {unsafe.removesuffix('.')}.")


def _status_rows(found: "Status") -> list[tuple[str, str]]:
    from rich.filesize import decimal

    from hotcold_server.eventsourcing.journal import MOST_COUNTED

    def size(matches: int, used: int | None) -> str:
        finished = counted(matches, "finished match", "finished matches")
        return finished if used is None else f"{finished}, {decimal(used)} in all"

    archive = "unavailable" if found.archive or found.archive_fault else "none"
    if found.archive_matches is not None:
        archive = f"{size(found.archive_matches, found.archive_bytes)} ({found.archive})"
    players = counted(found.players_today, "player", "players")
    rows = [
        ("Live", counted(found.live_matches)),
        ("Today (UTC)", f"{counted(found.matches_today)}, {players}"),
        ("Banned", counted(found.banned_players, "player", "players")),
        ("Redis", size(found.redis_matches, found.redis_bytes)),
        ("Archive", archive),
    ]
    if found.rebuild:
        again = ": run `hotcold admin rebuild` again" * (found.rebuild == "stopped")
        rows.append(("Rebuild", found.rebuild + again))
    for name, lag in found.lag.items():
        behind = f"{'at least ' * (lag.matches == MOST_COUNTED)}{counted(lag.matches)}"
        rows.append(
            (f"Lag of {name} ", f"{behind}, {lag.seconds:,.1f} s" if lag.matches else "none")
        )
    return rows


@app.command()
def matches(
    search: Annotated[
        str, typer.Argument(help="A code or link, a player's id, or part of a name.")
    ] = "",
    live: Annotated[bool, typer.Option("--live", help="Only those that have not ended.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="The most to list.")] = 20,
    as_json: JsonOption = False,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    archive: ArchiveOption = None,
) -> None:
    """List matches, newest first, with their players' ids. Unlisted ones too."""
    from hotcold_server.admin.commands import Admin

    async def work() -> "tuple[list[MatchSummary], list[str]]":
        async with opened(chosen_store(redis, data_dir, archive)) as store:
            admin = Admin(store)
            return await admin.find(_without_link(search), limit, live), admin.shortfalls

    found, shortfalls = run(work())
    if as_json:
        sys.stdout.buffer.writelines(encode(summary) + b"\n" for summary in found)
    else:
        say("\n".join(map(_match_text, found)) or "No match was found.")
    if shortfalls:
        raise Failure(" ".join(shortfalls))


def _match_text(summary: "MatchSummary") -> str:
    from hotcold_server.admin.finding import latest_time

    when = datetime.fromtimestamp(latest_time(summary) // 1000, UTC)
    result, settings = summary.result, summary.settings
    state = result.reason if result else f"in round {summary.round}" if summary.round else "waiting"
    marks = [
        state,
        settings.mode,
        summary.kind,
        summary.tournament,
        "public" if settings.public else None,
    ]
    lines = [f"{summary.match}  {when:%Y-%m-%d %H:%M} UTC  {', '.join(filter(None, marks))}"]
    for seat in summary.players:
        won = result and seat.player in result.winners
        lines.append(f"  {harmless(seat.player)}  {'won' if won else '   '}  {harmless(seat.name)}")
    return "\n".join(lines)


def _without_link(text: str) -> str:
    link = re.search(r"/[mt]/([^/?#]+)", text)
    return link[1] if link else text


@app.command()
def tail(
    after: Annotated[
        str,
        typer.Option(
            metavar="CURSOR",
            show_default=False,
            help="Go on after the line with this cursor, or from `now`. Default: from the first.",
        ),
    ] = "",
    follow: Annotated[bool, typer.Option(help="Wait for more at the end.")] = True,
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    archive: ArchiveOption = None,
) -> None:
    """Print every finished match as JSON Lines, and follow. Each line has a cursor."""
    from hotcold_server.admin.tail import Tail
    from hotcold_server.redis.embedded.process import has_node

    given = after.strip().strip("\"'") or "0-0"
    if not (place := re.fullmatch(r"([0-9]{1,18})-([0-9]{1,18})|now", given)):
        raise typer.BadParameter("--after takes the `cursor` of a line, or `now`.")
    config = with_its_folder(chosen_store(redis, data_dir, archive))
    reader = Tail((int(place[1]), int(place[2])) if place[1] else None, _warn)

    async def work() -> None:
        began, warned = False, False
        while True:
            try:
                async with opened(config) as store:
                    await _require_its_archive(store)
                    began = True
                    await _print_new(reader, store)
                    warned = False
                    while follow and store.shared:
                        await asyncio.sleep(FOLLOW_SECONDS)
                        await _print_new(reader, store)
            except (Failure, OSError) as error:
                # Wait only for a store that has answered, or a folder whose node is starting.
                # Otherwise the URL may be wrong, and will stay so.
                starting = config.data_dir and has_node(config.data_dir)
                if isinstance(error, BrokenPipeError) or not (follow and (began or starting)):
                    raise
                if not warned:
                    _warn("The store is away. This goes on from where it was when it is back.")
                warned = True
            if not follow:
                return
            await asyncio.sleep(FOLLOW_SECONDS)
            # Wait with the folder closed. No match ends without a node, and no node can start
            # while this command has the folder open.
            while config.data_dir and not has_node(config.data_dir):
                await asyncio.sleep(FOLLOW_SECONDS)

    run(work())
    if reader.damaged:
        raise Failure(f"These damaged matches have no line: {', '.join(reader.damaged)}.")


async def _require_its_archive(store: "Store") -> None:
    from hotcold_server.archive.archive import why_out_of_reach

    if fault := await why_out_of_reach(store.archive, store.shards):
        raise Failure(fault)


async def _print_new(reader: "Tail", store: "Store") -> None:

    from hotcold_server.archive.store import ArchivingStore
    from hotcold_server.store.journal import match_journal

    events = ArchivingStore(store.shards, store.archive)
    async for line in reader.lines(match_journal(store.shards), events, store.clock.trusted()):
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()


def _warn(text: str) -> None:
    print(f"hotcold: {text}", file=sys.stderr)


@app.command()
def ban(
    player: Annotated[
        str, typer.Argument(help="An id, as `admin matches` gives it. Without one, lists the bans.")
    ] = "",
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    archive: ArchiveOption = None,
) -> None:
    """Take a player off every public list and out of quick match. `admin unban` undoes it."""
    from hotcold_server.players.bans import Bans
    from hotcold_server.records.queries import RecordQueries

    async def work(id: str) -> None:
        async with opened(chosen_store(redis, data_dir, archive)) as store:
            bans, records = Bans(store.shards), RecordQueries(store.shards, store.clock)
            if not id:
                lines = [f"{one}  {await records.name(one) or ''}" for one in await bans.all()]
                say("\n".join(map(str.rstrip, lines)) or "Nobody is banned.")
                return
            name = await records.name(id)
            if name is None and not re.fullmatch("[0-9a-f]{20}", id):
                raise Failure(f"{player!r} is not a player's id. `hotcold admin matches` has them.")
            who = f"{id} ({name or 'no finished match yet'})"
            say(f"Banned {who}." if await bans.add(id) else f"{who} was banned already.")

    run(work(player.strip().lower()))


@app.command()
def unban(
    player: Annotated[str, typer.Argument(help="An id, as `admin ban` lists it.")],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    archive: ArchiveOption = None,
) -> None:
    """Lift a ban. The player has their places back, with all that they have played since."""
    from hotcold_server.players.bans import Bans

    async def work(id: str) -> None:
        async with opened(chosen_store(redis, data_dir, archive)) as store:
            if not await Bans(store.shards).lift(id):
                raise Failure(f"{player!r} is not banned. `hotcold admin ban` lists who is.")
            say(f"Lifted the ban on {id}.")

    run(work(player.strip().lower()))


@app.command()
def delete(
    codes: Annotated[list[str], typer.Argument(metavar="CODE...", help="Codes or links.")],
    redis: RedisOption = None,
    data_dir: DataDirOption = None,
    archive: ArchiveOption = None,
) -> None:
    """Remove matches or tournaments for good. The records are rebuilt without them."""
    from hotcold_protocol.rules.identity.codes import read_code

    asked = list(dict.fromkeys(read_code(_without_link(code)) for code in codes))

    async def work() -> None:
        async with walking("Counting the rest", chosen_store(redis, data_dir, archive)) as admin:
            before = await admin.deleted_already(asked)
            # Those are deleted again, in case the earlier run broke off.
            found = await admin.delete(asked)
            if not admin.shortfalls:
                if now := [code for code in found if code not in before]:
                    say(f"Deleted {', '.join(now)}.")
                if before:
                    say(f"Already deleted: {', '.join(before)}.")
            elif found:
                admin.shortfalls.insert(0, f"The store no longer has {', '.join(found)}.")
            if unknown := [code for code in asked if code not in found]:
                admin.shortfalls.append(f"Nothing is stored under {', '.join(map(repr, unknown))}.")

    run(work())
