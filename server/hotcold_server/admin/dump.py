"""The dump: every game as one file.

It is JSON Lines: a header, each match's stored events in order, each tournament's, the bans, and a
footer that shows the file to be whole. Unlike an export it is not filtered, so it holds the secrets
of open rounds.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import BinaryIO, NamedTuple

import msgspec
from msgspec import Struct

from hotcold_protocol.rules.identity.codes import is_code
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import UNREADABLE, encode
from hotcold_protocol.wire.events import Event
from hotcold_protocol.wire.vocabulary import LOG_VERSION
from hotcold_server.admin.tournaments import TournamentAdmin
from hotcold_server.admin.walk import Walk
from hotcold_server.errors import Damaged, Deleted, Newer
from hotcold_server.eventsourcing.stream import EMPTY, RawLog, version_after
from hotcold_server.players.bans import Bans
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.match_logs import MATCHES, MatchLog, remains_of


class Ban(NamedTuple):
    player: str


class TournamentLines(NamedTuple):
    code: str
    lines: list[bytes]


Dumped = MatchLog | LogDeleted | TournamentLines | Ban


class _Line(Struct, omit_defaults=True):
    """Enough of any line to tell what it is."""

    type: str
    version: int | None = None
    matches: int | None = None
    tournaments: int = 0
    match: str | None = None
    tournament: str | None = None
    player: str | None = None


class _Numbered(NamedTuple):
    number: int
    text: str
    line: _Line


async def dump(
    walk: Walk, tournaments: TournamentAdmin, bans: Bans, file: BinaryIO
) -> tuple[int, int]:
    """Writes every match and tournament that can be read, and says how many of each."""
    file.write(encode(_Line("hotcold_dump", version=LOG_VERSION)) + b"\n")
    written = 0
    async for raw, _ in walk.logs():
        # As stored, so that whatever a newer hotcold has added is kept.
        file.writelines(payload + b"\n" for payload in raw.payloads)
        written += 1
    footer = _Line("end_of_dump", matches=written, tournaments=await tournaments.dump(file))
    file.writelines(encode(_Line("banned", player=player)) + b"\n" for player in await bans.all())
    file.write(encode(footer) + b"\n")
    return written, footer.tournaments


def read_dump(lines: Iterable[str]) -> Iterator[Dumped]:
    """Each whole part of a dump. Where the file stops making sense, raises ValueError."""
    numbered = ((number, text) for number, text in enumerate(lines, start=1) if text.strip())
    header = _parse(next(numbered, (1, ""))[1])
    if header is None or header.type != "hotcold_dump":
        raise ValueError("this is not a dump: make one with `hotcold admin dump`")
    if (header.version or 0) > LOG_VERSION:
        raise ValueError(f"this dump is in format {header.version}, of a newer hotcold")
    return _parts_of(_up_to_the_footer(numbered))


def _up_to_the_footer(numbered: Iterator[tuple[int, str]]) -> Iterator[_Numbered]:
    """It raises in the place of a line that is not whole, so the part before it is not taken for
    a whole one."""
    for number, text in numbered:
        if (line := _parse(text)) is None:
            raise ValueError(f"line {number} is cut off or is not an event")
        yield _Numbered(number, text, line)
        if line.type == "end_of_dump":
            if more := next(numbered, None):
                raise ValueError(f"line {more[0]} comes after the end of the dump")
            return
    raise ValueError("the dump is cut off: its last line is missing")


def _parts_of(lines: Iterator[_Numbered]) -> Iterator[Dumped]:
    matches = tournaments = 0
    for (kind, code), group in groupby(lines, _part):
        if kind == "match":
            yield _match(code, group)
            matches += 1
        elif kind == "tournament":
            yield TournamentLines(code, [each.text.strip().encode() for each in group])
            tournaments += 1
        elif kind == "banned":
            yield Ban(code)
        elif kind != "end_of_dump":
            raise ValueError(f"line {next(group).number} is of no match, or from a newer hotcold")
        else:
            footer = next(group).line
            for what, had, has in (
                ("matches", footer.matches, matches),
                ("tournaments", footer.tournaments, tournaments),
            ):
                if had != has:
                    raise ValueError(f"the dump was made with {had} {what} and has {has}")


def _part(numbered: _Numbered) -> tuple[str, str]:
    """What a line belongs to."""
    line = numbered.line
    if line.tournament:
        return "tournament", line.tournament
    if line.match:
        return "match", line.match
    return line.type, line.player or ""


def _match(code: str, lines: Iterator[_Numbered]) -> MatchLog | LogDeleted:
    events: list[Event] = []
    state: Match | None = None
    remains = None
    for number, text, line in lines:
        try:
            if remains or not is_code(code):
                raise Damaged.of(code, "it has no such event")
            if state is None and line.type == "log_deleted":
                remains = _results(code, text)
            else:
                ((event, state),) = MATCHES.fold(code, state, [text.encode()])
                events.append(event)
        except Newer:
            raise ValueError(f"line {number} is from a newer hotcold") from None
        except (Damaged, Deleted):
            raise ValueError(f"line {number} is not the next event of its match") from None
    if remains:
        return remains
    assert state
    return MatchLog(events, state, version_after(EMPTY, events[-1]))


def _results(code: str, text: str) -> LogDeleted:
    remains = remains_of(RawLog(code, [text.encode()], EMPTY))
    summary = remains.summary
    if not (summary and summary.result and summary.match == code and remains.seq == 1):
        raise Damaged.of(code, "it has no results")
    return remains


def _parse(text: str) -> _Line | None:
    try:
        return msgspec.json.decode(text, type=_Line)
    except UNREADABLE:
        return None
