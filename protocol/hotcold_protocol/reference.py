"""Writes the protocol reference from the types: `python -m hotcold_protocol.reference docs`.

schema.json is written whole. In protocol.md and rules.md, only the parts between the markers are.
The web page has no build step, so its copy of the modes and the game's words is written here too.
"""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import get_args

from hotcold_protocol.rules.game import clues, modes
from hotcold_protocol.wire import vocabulary as v
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.modes import FORMAT_1_RULES, MODES
from hotcold_protocol.wire.replies import CLOSE_MEANINGS, ERROR_MEANINGS
from hotcold_protocol.wire.schema import GROUPS, Schema, referent, wire_schema

PAGE_MODULE = Path("clients/hotcold_clients/page/match/vocabulary.js")

_GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_ON_EVERY = {
    "command": ("type", "id"),
    "reply": ("type",),
    "event": ("type", "match", "seq", "at"),
    "tournament_event": ("type", "tournament", "seq", "at"),
}


def generate(docs: Path) -> dict[Path, str]:
    """The files as they should be. The page's is found from the folder that holds `docs`."""
    schema = wire_schema()
    definitions = schema["$defs"]
    parts = {
        "modes": _modes(),
        "settings": _settings(),
        "errors": _table(["Code", "Meaning"], [(f"`{k}`", m) for k, m in ERROR_MEANINGS.items()]),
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
    return {
        docs.resolve().parent / PAGE_MODULE: _page_module(),
        docs / "schema.json": json.dumps(schema, indent=2, ensure_ascii=False) + "\n",
        **{page: _filled(page, parts) for page in (docs / "protocol.md", docs / "rules.md")},
    }


def _filled(page: Path, parts: dict[str, str]) -> str:
    return _GENERATED.sub(lambda m: f"{m[1]}\n{parts[m[2]]}\n{m[3]}", page.read_text("utf-8"))


def _page_module() -> str:
    scales = {"fixed": clues.FIXED_BANDS, "relative": clues.relative_bands(100)}
    words = {
        "mode": v.Mode,
        "format": v.Format,
        "rivals_see": v.Level,
        "spectators_see": v.Level,
        "kind": v.Kind,
        "status": v.Status,
        "direction": v.Direction,
        "temperature": v.Temperature,
        "trend": v.Trend,
        "outcome": v.Outcome,
        "reason": v.Reason,
        "reaction": v.Reaction,
    }
    return "\n".join(
        [
            "// Written by `python -m hotcold_protocol.reference docs`. Do not edit.\n",
            _constant(
                "MODES",
                "The modes on offer. @type {Record<Mode, ModeRow>}",
                {name: row._asdict() for name, row in MODES.items()},
            ),
            _constant(
                "FORMAT_1_RULES",
                "For matches that stored no rules. @type {Record<Mode, ModeRules>}",
                FORMAT_1_RULES,
            ),
            _constant(
                "SCALES",
                "Coldest first, as a meter fills. @type {Record<string, Temperature[]>}",
                {name: [band for band, _ in reversed(bands)] for name, bands in scales.items()},
            ),
            _constant(
                "WORDS",
                "What each field may hold. @type {Record<string, string[]>}",
                {field: get_args(literal) for field, literal in words.items()},
            ),
        ]
    )


def _constant(name: str, comment: str, entries: Mapping[str, object]) -> str:
    lines = "".join(f'  "{key}": {encode(value).decode()},\n' for key, value in entries.items())
    return f"/** {comment} */\nexport const {name} = {{\n{lines}}};\n"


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


def _modes() -> str:
    rows = []
    for name, (_, _, mode) in MODES.items():
        told = ["direction"] * mode.direction
        told += [f"{mode.temperature} temperature"] * bool(mode.temperature)
        told += ["trend"] * mode.trend
        rows.append(
            (
                f"`{name}`",
                f"1–{mode.high:,}" if mode.fixed_range else "any",
                "" if mode.reverse else mode.attempts or "unlimited",
                "you give them" if mode.reverse else ", ".join(told),
                f"×{mode.score_percent / 100:g}" if mode.score_percent else "none",
            )
        )
    return _table(["Mode", "Range", "Attempts", "Clues", "Score"], rows)


def _settings() -> str:
    ranged = ", ".join(f"`{name}`" for name, row in MODES.items() if not row.rules.fixed_range)
    unlimited = ", ".join(f"`{name}`" for name, row in MODES.items() if row.rules.takes_challenge)
    return _table(
        ["Setting", "Limit"],
        [
            ("`low`, `high`", f"`low < high`, both within ±{modes.FARTHEST:,}. Only in {ranged}."),
            ("`challenge`", f"Only in {unlimited}."),
            ("`seats`", f"1–{modes.MOST_SEATS}"),
            ("`rounds`", f"1–{modes.MOST_ROUNDS}"),
            ("`first_to`", "From 1 to `rounds`. Only in a `sprint`."),
            ("`countdown_seconds`", f"0–{modes.LONGEST_COUNTDOWN}, fractions too"),
            ("`round_seconds`", f"0–{modes.LONGEST_ROUND:,}, fractions too"),
        ],
    )


if __name__ == "__main__":
    (folder,) = sys.argv[1:]
    for path, text in generate(Path(folder)).items():
        path.write_text(text, "utf-8")
