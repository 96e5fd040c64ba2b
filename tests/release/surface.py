"""The public surface as a list of facts, one a line.

`python -m tests.release.surface` adds today's facts to `surface.txt`. No line is ever taken out.
"""

import inspect
import json
from pathlib import Path

import msgspec
import typer

from hotcold_protocol import client
from hotcold_protocol.analysis import verify
from hotcold_protocol.wire import commands, event_parts, events, replies, reports, vocabulary
from hotcold_server.cli.main import app
from tests.docs.pages import DOCS

RELEASED = Path(__file__).with_name("surface.txt")
PASSES_ON = {events: event_parts.__name__, replies: replies.Refusal.__module__}
"""The modules that also offer the classes of another."""


def surface():
    facts = set(_program("hotcold", typer.main.get_command(app)))
    public = [getattr(client, name) for name in client.__all__]
    for thing in (*public, verify.verify, verify.Verification):
        facts |= set(_python(f"python {thing.__name__}", thing))
    for module in (commands, events, replies, reports, vocabulary):
        for name, thing in vars(module).items():
            home = getattr(thing, "__module__", None)
            ours = home in (module.__name__, PASSES_ON.get(module))
            if ours and inspect.isclass(thing) and name[0] != "_":
                facts |= set(_python(f"python {module.__name__.split('.')[-1]}.{name}", thing))
    for name, definition in json.loads((DOCS / "schema.json").read_text())["$defs"].items():
        facts |= set(_schema(f"wire {name}", definition))
    facts |= {f"error {code}" for code in replies.ERROR_MEANINGS}
    facts |= {f"close {code.value} {again}" for code, (again, _) in replies.CLOSE_MEANINGS.items()}
    return facts


def _program(name, command):
    yield f"program {name}"
    for parameter in command.params:
        for flag in (*parameter.opts, *parameter.secondary_opts):
            if flag.startswith("-"):
                yield f"program {name} {flag} {parameter.envvar or ''}".rstrip()
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _program(f"{name} {word}", subcommand)


def _python(name, thing):
    if inspect.isfunction(thing) or isinstance(thing, type(msgspec.Struct)):
        parameters = inspect.signature(thing).parameters.values()
        words = [
            ("*" if one.kind is one.KEYWORD_ONLY else "") + one.name
            for one in parameters
            if one.name != "self"
        ]
        # With its place, so that an argument may be added at the end and nowhere else.
        for place, word in enumerate(words, start=1):
            yield f"{name}({word})" if word[0] == "*" else f"{name}({place:02d} {word})"
    elif inspect.isclass(thing):
        for member, value in vars(thing).items():
            if member[0] != "_":
                yield from _python(f"{name}.{member}", value)
    yield name


def _schema(name, definition):
    for choice in definition.get("enum", ()):
        yield f"{name} may be {choice}"
    for alternative in definition.get("anyOf", ()):
        yield from _schema(name, alternative)
    if kind := definition.get("type") or definition.get("$ref"):
        yield f"{name} is {kind.split('/')[-1]}"
    if isinstance(definition.get("items"), dict):
        yield from _schema(f"{name}[]", definition["items"])
    for field, inner in definition.get("properties", {}).items():
        yield from _schema(f"{name}.{field}", inner)
        if field not in definition.get("required", ()):
            if definition.get("additionalProperties") is False:
                yield f"{name}.{field} may be left out"
        elif definition.get("additionalProperties") is not False:
            yield f"{name}.{field} is always sent"


if __name__ == "__main__":
    released = set(RELEASED.read_text().splitlines()) if RELEASED.exists() else set()
    RELEASED.write_text("".join(f"{fact}\n" for fact in sorted(released | surface())))
