"""The dump: every game as one file.

It is JSON Lines: a header, each match's stored events in order, and a footer that shows the file
to be whole. Unlike an export it is not filtered, so it holds the secrets of open rounds.
"""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec
from msgspec import Struct

from hotcold_protocol.rules.codes import is_code
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import UNREADABLE, encode
from hotcold_protocol.wire.events import Event
from hotcold_protocol.wire.vocabulary import LOG_VERSION
from hotcold_server.admin.walk import Walk
from hotcold_server.store.errors import Damaged, Newer
from hotcold_server.store.match_logs import MatchLog, fold_stored
from hotcold_server.store.streams import EMPTY, version_after


class _Line(Struct, omit_defaults=True):
    """Enough of any line to tell what it is."""

    type: str
    version: int | None = None
    matches: int | None = None
    match: str | None = None


async def dump(walk: Walk, file: BinaryIO) -> int:
    """Writes every match that can be read, and says how many."""
    file.write(encode(_Line("hotcold_dump", version=LOG_VERSION)) + b"\n")
    written = 0
    async for raw, _ in walk.logs():
        # As stored, so that whatever a newer hotcold has added is kept.
        file.writelines(payload + b"\n" for payload in raw.payloads)
        written += 1
    file.write(encode(_Line("end_of_dump", matches=written)) + b"\n")
    return written


def read_dump(lines: Iterable[str]) -> Iterator[MatchLog]:
    """Each whole match of a dump. Where the file stops making sense, raises ValueError."""
    numbered = ((number, text) for number, text in enumerate(lines, start=1) if text.strip())
    header = _parse(next(numbered, (1, ""))[1])
    if header is None or header.type != "hotcold_dump":
        raise ValueError("this is not a dump: make one with `hotcold admin dump`")
    if (header.version or 0) > LOG_VERSION:
        raise ValueError(f"this dump is in format {header.version}, of a newer hotcold")
    return _matches_in(numbered)


def _matches_in(numbered: Iterator[tuple[int, str]]) -> Iterator[MatchLog]:
    events: list[Event] = []
    state: Match | None = None
    given = 0
    for number, text in numbered:
        line = _parse(text)
        if line is None:
            raise ValueError(f"line {number} is cut off or is not an event")
        if state and line.match != state.code:
            yield MatchLog(events, state, version_after(EMPTY, events))
            events, state, given = [], None, given + 1
        if line.type == "end_of_dump":
            if line.matches != given:
                raise ValueError(f"the dump was made with {line.matches} matches and has {given}")
            if more := next(numbered, None):
                raise ValueError(f"line {more[0]} comes after the end of the dump")
            return
        try:
            if not is_code(line.match or ""):
                raise Damaged.of("", "it has no code")
            event, state = fold_stored(line.match or "", state, text.encode())
            events.append(event)
        except Newer:
            raise ValueError(f"line {number} is from a newer hotcold") from None
        except Damaged:
            raise ValueError(f"line {number} is not the next event of its match") from None
    raise ValueError("the dump is cut off: its last line is missing")


def _parse(text: str) -> _Line | None:
    try:
        return msgspec.json.decode(text, type=_Line)
    except UNREADABLE:
        return None
