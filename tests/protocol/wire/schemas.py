"""Validators for the published schema."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

PUBLISHED = Path(__file__).parents[3] / "docs" / "schema.json"


@cache
def validator(definition=None):
    """The published schema lets a server add fields. This one does not, so none goes unlisted."""
    schema = json.loads(PUBLISHED.read_text("utf-8"))
    for struct in schema["$defs"].values():
        if "properties" in struct:
            struct["additionalProperties"] = False
    if definition:
        schema["anyOf"] = [{"$ref": f"#/$defs/{definition}"}]
    return Draft202012Validator(schema)
