"""The JSON Schema of the messages as they are on the wire, which is narrower than their types.

A field that is None is left out, never null, and some fields are stored but never sent.
"""

from inspect import cleandoc
from typing import Any, get_args

import msgspec

from hotcold_protocol.wire import reports
from hotcold_protocol.wire.commands import Command
from hotcold_protocol.wire.events import Event
from hotcold_protocol.wire.replies import Reply
from hotcold_protocol.wire.tournaments.events import TournamentEvent
from hotcold_protocol.wire.tournaments.reports import Rivals
from hotcold_protocol.wire.vocabulary import PROTOCOL

Schema = dict[str, Any]

GROUPS: dict[str, tuple[type, ...]] = {
    "command": get_args(Command),
    "reply": get_args(Reply),
    "event": get_args(Event),
    "tournament_event": get_args(TournamentEvent),
    "report": (
        reports.Listing,
        reports.Review,
        reports.Profile,
        reports.Leaderboard,
        reports.DailyReport,
        Rivals,
    ),
}
STORED_ONLY = {
    "MatchCreated": ("hidden",),
    "RoundStarted": ("secret", "salt"),
    "ViewShared": ("key",),
    "TournamentCreated": ("origin",),
}


def wire_schema() -> Schema:
    """Takes any socket message. `#/$defs/command`, `reply`, `event` and `report` take one kind."""
    _, structs = msgspec.json.schema_components([kind for of in GROUPS.values() for kind in of])
    for name, fields in STORED_ONLY.items():
        for field in fields:
            del structs[name]["properties"][field]
    definitions: dict[str, Schema] = {
        group: {"anyOf": [_reference(kind.__name__) for kind in kinds]}
        for group, kinds in GROUPS.items()
    }
    # Definitions are listed as they are first used. One that only a hidden field uses is left out.
    wanted = _referenced(list(definitions.values()))
    for name in wanted:
        if name not in definitions:
            definitions[name] = _as_sent(structs[name])
            wanted += _referenced(definitions[name])
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"hotcold protocol {PROTOCOL}",
        "anyOf": [_reference(group) for group in ("command", "reply", "event")],
        "$defs": definitions,
    }


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def referent(schema: Schema) -> str:
    """The name of the definition that a `$ref` points to."""
    return str(schema["$ref"]).removeprefix("#/$defs/")


def _referenced(part: object) -> list[str]:
    if isinstance(part, dict):
        return [referent(part)] if "$ref" in part else _referenced(list(part.values()))
    return [name for item in part for name in _referenced(item)] if isinstance(part, list) else []


def _as_sent(struct: Schema) -> Schema:
    return {
        **struct,
        "description": " ".join(cleandoc(struct["description"]).split()),
        "properties": {name: _never_null(field) for name, field in struct["properties"].items()},
    }


def _never_null(field: Schema) -> Schema:
    field = {key: value for key, value in field.items() if value is not None}
    choices = [choice for choice in field.pop("anyOf", ()) if choice != {"type": "null"}]
    if len(choices) > 1:
        return {"anyOf": choices, **field}
    return {**choices[0], **field} if choices else field
