"""Says in words how an event in a log differs from the one that the rules give."""

from typing import Any

import msgspec

from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import AnyEvent, Event, UnknownEvent
from hotcold_protocol.wire.tournaments.events import TournamentEvent
from hotcold_protocol.wire.vocabulary import tag

_LONGEST_VALUE = 80


def type_of(event: AnyEvent | TournamentEvent) -> str:
    return "of an unknown type" if isinstance(event, UnknownEvent) else tag(type(event).__name__)


def difference(logged: Event | TournamentEvent, ruled: Event | TournamentEvent) -> str | None:
    """The first field in which the two differ, with both values; None if they are the same."""
    if logged == ruled:
        return None
    if type(logged) is not type(ruled):
        return f"the rules give {type_of(ruled)} here"
    path, found, wanted = _descend("", msgspec.to_builtins(logged), msgspec.to_builtins(ruled))
    said = "is left out" if found is None else f"is {_shown(found)}"
    return f"{path[1:]} {said}, but the rules give {'none' if wanted is None else _shown(wanted)}"


def _descend(path: str, found: Any, wanted: Any) -> tuple[str, Any, Any]:
    if isinstance(found, dict) and isinstance(wanted, dict):
        for key in wanted | found:
            if found.get(key) != wanted.get(key):
                return _descend(f"{path}.{key}", found.get(key), wanted.get(key))
    rows = isinstance(found, list | tuple) and isinstance(wanted, list | tuple)
    if rows and len(found) == len(wanted):
        for index, (row, right) in enumerate(zip(found, wanted, strict=True)):
            if row != right and isinstance(row, dict):
                return _descend(f"{path}[{index}]", row, right)
    return path, found, wanted


def _shown(value: object) -> str:
    text = encode(value).decode()
    return text if len(text) <= _LONGEST_VALUE else text[:_LONGEST_VALUE] + "…"
