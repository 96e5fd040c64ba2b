"""Reads a dump, which may be damaged, cut off or made by hand. Only whole logs come out of it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from hotcold_protocol.rules.game.modes import settings_fault
from hotcold_protocol.rules.identity.codes import is_code
from hotcold_protocol.rules.identity.names import LONGEST_TYPED, harmless
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.rules.tournaments.settings import tournament_fault
from hotcold_protocol.wire.codec import UNREADABLE
from hotcold_protocol.wire.events import MatchCreated
from hotcold_protocol.wire.tournaments.events import TournamentCreated
from hotcold_protocol.wire.vocabulary import LOG_VERSION
from hotcold_server import errors
from hotcold_server.admin.dump import Deleted, EndOfDump, HotcoldDump, Note
from hotcold_server.admin.logs import category_of
from hotcold_server.eventsourcing.stream import EMPTY, Log, RawLog, version_after
from hotcold_server.store.deleted import LogDeleted
from hotcold_server.store.erasing import Stored
from hotcold_server.store.match_logs import remains_of

LONGEST_TEXT = 1000
"""No id, code or history line that hotcold stores comes near this."""

Dumped = Stored | Note


class _Whose(Struct):
    """Enough of any line to tell what it belongs to."""

    type: str
    match: str = ""
    tournament: str = ""
    at: int = 0


class _Line(NamedTuple):
    number: int
    text: str
    part: tuple[str, str]
    """("match", code), ("tournament", code) or ("note", its line's number)."""
    fault: str | None = None


def read_dump(lines: Iterable[str]) -> Iterator[Dumped]:
    """Each whole part of a dump. If any is not whole, it raises ValueError after the last."""
    numbered = ((number, text.strip()) for number, text in enumerate(lines, 1) if text.strip())
    header = _decode(next(numbered, (1, ""))[1], HotcoldDump, needs_type=True)
    if header is None:
        raise ValueError("this is not a dump: make one with `hotcold admin dump`")
    if header.version > LOG_VERSION:
        raise ValueError(f"this dump is in format {header.version}, of a newer hotcold")
    return _parts_of(_lines_of(numbered))


def _lines_of(numbered: Iterator[tuple[int, str]]) -> Iterator[_Line]:
    """A line that is broken or missing may be the end of the log before it, so it is given as a
    line of that log. Otherwise a finished match could be taken for an open one."""
    part, ended = ("note", ""), False
    for number, text in numbered:
        if ended:
            yield _Line(number, "", ("note", ""), "comes after the end of the dump")
            return
        if (whose := _decode(text, _Whose)) is None or not 0 <= whose.at <= 2**53:
            yield _Line(number, "", part, "is cut off or is not an event")
            continue
        if whose.match or whose.tournament:
            part = ("match", whose.match) if whose.match else ("tournament", whose.tournament)
        else:
            part = ("note", str(number))
        ended = whose.type == "end_of_dump"
        yield _Line(number, text, part, _too_long(text))
    if not ended:
        yield _Line(0, "", part, "the dump is cut off: its last line is missing")


def _parts_of(lines: Iterator[_Line]) -> Iterator[Dumped]:
    seen: Counter[str] = Counter()
    first_fault, faults = "", 0
    for (kind, code), group in groupby(lines, lambda line: line.part):
        seen[kind] += 1
        try:
            part = _part(kind, code, group)
            if not isinstance(part, EndOfDump):
                yield part
            elif (had := (part.matches, part.tournaments)) != (seen["match"], seen["tournament"]):
                made = f"{had[0]} matches and {had[1]} tournaments"
                has = f"{seen['match']} and {seen['tournament']}"
                raise ValueError(f"the dump was made with {made}, and has {has}")
        except ValueError as fault:
            first_fault, faults = first_fault or harmless(str(fault))[:300], faults + 1
    if faults:
        more = f", and {faults - 1:,} more parts of it are broken" if faults > 1 else ""
        raise ValueError(first_fault + more)


def _part(kind: str, code: str, lines: Iterator[_Line]) -> Dumped | EndOfDump:
    return _note(lines) if kind == "note" else _log(kind, code, lines)


def _note(lines: Iterator[_Line]) -> Note | EndOfDump:
    line = _checked(next(lines))
    for broken in lines:
        _checked(broken)
    note: Note | EndOfDump | None = _decode(line.text, Note | EndOfDump)
    if note is None or (
        isinstance(note, Deleted) and not (is_code(note.code) or is_tournament_code(note.code))
    ):
        raise ValueError(f"line {line.number} is of no match, or from a newer hotcold")
    return note


def _log(kind: str, code: str, lines: Iterator[_Line]) -> Stored:
    category, events, state, remains = category_of(code), list[Any](), None, None
    named = is_code(code) if kind == "match" else is_tournament_code(code)
    for number, text, *_ in map(_checked, lines):
        try:
            if remains or not named:
                raise errors.Damaged.of(code, "it has no such event")
            try:
                ((event, state),) = category.fold(code, state, [text.encode()])
            except errors.Deleted:
                if events:
                    raise
                remains = _results(code, text)
                continue
        except errors.Newer:
            raise ValueError(f"line {number} is from a newer hotcold") from None
        except (errors.Damaged, errors.Deleted):
            raise ValueError(f"line {number} is not the next event of its {kind}") from None
        if not events and (fault := _settings_fault(event)):
            raise ValueError(f"line {number} has settings that no server allows: {fault[:-1]}")
        events.append(event)
    return remains or Log(events, state, version_after(EMPTY, events[-1]))


def _results(code: str, text: str) -> LogDeleted:
    remains = remains_of(RawLog(code, [text.encode()], EMPTY))
    summary = remains.summary
    if not (summary and summary.result and summary.match == code and remains.seq == 1):
        raise errors.Damaged.of(code, "it has no results")
    return remains


def _settings_fault(first: object) -> str | None:
    if isinstance(first, TournamentCreated):
        return tournament_fault(first.settings)
    return settings_fault(first.settings) if isinstance(first, MatchCreated) else None


def _too_long(text: str) -> str | None:
    if len(text) <= LONGEST_TEXT and '"name"' not in text:
        return None
    values: list[tuple[str, Any]] = [("", _decode(text, Any))]
    while values:
        field, value = values.pop()
        if isinstance(value, dict):
            values += value.items()
        elif isinstance(value, list):
            values += ((field, each) for each in value)
        elif isinstance(value, str) and len(value) > (
            LONGEST_TYPED if field == "name" else LONGEST_TEXT
        ):
            return f"has a {field[:20]} of {len(value):,} characters"
    return None


def _checked(line: _Line) -> _Line:
    if line.fault:
        raise ValueError(f"line {line.number} {line.fault}" if line.number else line.fault)
    return line


def _decode(text: str, kind: Any, needs_type: bool = False) -> Any:
    try:
        # msgspec does not ask for the tag of a struct that stands alone.
        if needs_type:
            msgspec.json.decode(text, type=_Whose)
        return msgspec.json.decode(text, type=kind)
    except (*UNREADABLE, UnicodeError):
        return None
