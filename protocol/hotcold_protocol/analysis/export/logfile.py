"""Reads an exported log: JSON Lines, one event a line. A damaged one is read as far as it goes."""

import json
import re
from typing import get_args

import msgspec

from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.modes import settings_fault
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import UNREADABLE, decode_event
from hotcold_protocol.wire.events import AnyEvent, Event, MatchCreated, UnknownEvent
from hotcold_protocol.wire.vocabulary import LOG_VERSION, tag

_KNOWN_TYPES = {tag(kind.__name__) for kind in get_args(Event)}
_MANY_DIGITS = re.compile("[0-9]{16}")


class Log(msgspec.Struct, frozen=True):
    """The events as far as they fold, never none, and why they stop early if they do."""

    events: list[AnyEvent]
    problem: str | None = None


class _Typed(msgspec.Struct):
    type: str


class _Heading(_Typed):
    """What the first line holds in every format, so that a newer one is told from a broken one."""

    seq: int
    version: int = 0


def read_log(text: str) -> Log:
    """The log in this text. Raises ValueError if it is no log at all, or of a newer format."""
    # Not `splitlines`, which also breaks at characters that JSON allows inside a string.
    numbered = enumerate(re.split(r"\r\n?|\n", text), start=1)
    lines = [(number, line) for number, raw in numbered if (line := raw.strip())]
    if not lines:
        raise ValueError("This is not a hotcold log: it is empty.")
    _check_heading(*lines[0])
    events: list[AnyEvent] = []
    state = None
    for number, line in lines:
        try:
            event = _decode(line)
            state = _follow(state, event)
        except ValueError as error:
            unfinished = number == lines[-1][0] and not line.endswith("}")
            how, why = ("is cut off", "") if unfinished else ("breaks", f": {error}")
            problem = harmless(f"The log {how} at event {len(events) + 1} (line {number}){why}")
            problem = problem[:300].removesuffix(".") + "."
            if not events:
                raise ValueError(problem) from None
            return Log(events, problem)
        events.append(event)
    return Log(events)


def _check_heading(number: int, line: str) -> None:
    try:
        dump = msgspec.json.decode(line, type=_Typed).type == "hotcold_dump"
        heading = None if dump else msgspec.json.decode(line, type=_Heading)
    except UNREADABLE as error:
        raise ValueError(
            f"This is not a hotcold log ({error}). Line {number} should be event 1, as one line "
            "of JSON in UTF-8, the way that `hotcold export` writes it."
        ) from None
    if heading is None:
        raise ValueError(
            "This is a dump of a whole store, not the log of one match. Restore it with "
            "`hotcold admin import`, and then give a match's code."
        )
    if heading.type == "match_created" and heading.version > LOG_VERSION:
        raise ValueError(
            f"Event 1 says that this log is in format {heading.version}, which is newer than "
            f"this hotcold (format {LOG_VERSION}). Upgrade hotcold to read it."
        )


def _decode(line: str) -> AnyEvent:
    try:
        if _MANY_DIGITS.search(line):
            json.loads(line, parse_int=_check_integer)
        try:
            return decode_event(line)
        except msgspec.ValidationError:
            # A newer server's event is passed over, but a spoiled one of ours is not.
            unknown = msgspec.json.decode(line, type=UnknownEvent)
            if unknown.type in _KNOWN_TYPES or not re.fullmatch("[a-z0-9_]+", unknown.type):
                raise
            return unknown
    except UNREADABLE as error:
        raise ValueError(str(error)) from None


def _check_integer(digits: str) -> None:
    if len(digits) > 20 or abs(int(digits)) > 2**53:
        raise ValueError("it holds a number beyond ±2^53")


def _follow(state: Match | None, event: AnyEvent) -> Match:
    due = state.seq + 1 if state else 1
    if event.seq != due:
        raise ValueError(f"event {event.seq} stands in its place")
    if isinstance(event, MatchCreated) and (fault := settings_fault(event.settings)):
        raise ValueError(fault)
    return evolve(state, event)
