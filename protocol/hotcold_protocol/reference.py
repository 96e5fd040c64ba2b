"""Writes the protocol reference from the types: `python -m hotcold_protocol.reference docs`.

schema.json is written whole. In protocol.md, only the parts between the markers are.
"""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from hotcold_protocol.rules import modes
from hotcold_protocol.wire.replies import CLOSE_MEANINGS, ERROR_MEANINGS
from hotcold_protocol.wire.schema import GROUPS, Schema, referent, wire_schema

_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_ON_EVERY = {"command": ("type", "id"), "reply": ("type",), "event": ("type", "match", "seq", "at")}


def generate(docs: Path) -> dict[Path, str]:
    """The two files as they should be."""
    schema = wire_schema()
    definitions = schema["$defs"]
    parts = {
        "settings": _settings(),
        "errors": _table(["Code", "Meaning"], [(f"`{k}`", v) for k, v in ERROR_MEANINGS.items()]),
        "closes": _table(
            ["Code", "Reconnect", "Meaning"],
            [(int(k), "yes" if again else "no", why) for k, (again, why) in CLOSE_MEANINGS.items()],
        ),
    }
    for group, common in _ON_EVERY.items():
        structs = (definitions[kind.__name__] for kind in GROUPS[group])
        parts[group] = "\n".join(_struct(struct, common) for struct in structs)
    parts["objects"] = "\n".join(
        _struct(struct, ())
        for name, struct in definitions.items()
        if name not in GROUPS and "type" not in struct["properties"]
    )
    page = docs / "protocol.md"
    return {
        docs / "schema.json": json.dumps(schema, indent=2, ensure_ascii=False) + "\n",
        page: _GENERATED.sub(lambda m: f"{m[1]}\n{parts[m[2]]}\n{m[3]}", page.read_text("utf-8")),
    }


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)


def _struct(struct: Schema, common: Sequence[str]) -> str:
    fields = struct["properties"]
    title = f"`{fields['type']['enum'][0]}`" if "type" in fields else struct["title"]
    rows = [
        (f"`{name}`", _type(field), _if_absent(field, name in struct["required"]))
        for name, field in fields.items()
        if name not in common
    ]
    table = "\n" + _table(["Field", "Type", "If left out"], rows) if rows else ""
    return f"### {title}\n\n{struct['description']}\n{table}"


def _if_absent(field: Schema, required: bool) -> str:
    if required:
        return "required"
    return f"`{json.dumps(field['default'])}`" if "default" in field else "optional"


def _type(field: Schema) -> str:
    if "$ref" in field:
        return f"[{referent(field)}](#{referent(field).lower()})"
    if "anyOf" in field:
        return " or ".join(map(_type, field["anyOf"]))
    if "enum" in field:
        return ", ".join(f"`{word}`" for word in field["enum"])
    if "prefixItems" in field:
        return "[" + ", ".join(map(_type, field["prefixItems"])) + "]"
    if "items" in field:
        return f"list of {_type(field['items'])}"
    if "maxLength" in field:
        return f"string of {field.get('minLength', 0)}–{field['maxLength']} characters"
    return "integer from 0" if field.get("minimum") == 0 else str(field["type"])


def _settings() -> str:
    ranged = ", ".join(f"`{name}`" for name, mode in modes.MODES.items() if not mode.fixed_range)
    return _table(
        ["Setting", "Limit"],
        [
            ("`low`, `high`", f"`low < high`, both within ±{modes.FARTHEST:,}. Only in {ranged}."),
            ("`seats`", f"1–{modes.MOST_SEATS}"),
            ("`rounds`", f"1–{modes.MOST_ROUNDS}"),
            ("`countdown_seconds`", f"0–{modes.LONGEST_COUNTDOWN}, fractions too"),
            ("`round_seconds`", f"0–{modes.LONGEST_ROUND:,}, fractions too"),
        ],
    )


if __name__ == "__main__":
    (folder,) = sys.argv[1:]
    for path, text in generate(Path(folder)).items():
        path.write_text(text, "utf-8")
