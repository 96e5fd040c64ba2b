"""The OpenAPI document, generated from the routes and their types."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from inspect import cleandoc
from typing import Any

import msgspec

from hotcold_protocol.wire.schema import STORED_ONLY, Schema
from hotcold_server.web.responses import Problem
from hotcold_server.web.routes import ApiRoute

_REFERENCE = "#/components/schemas/{name}"
_TOKEN = "Any secret of 16 to 128 characters. It is the `token` of `hello`, and the same player."


def openapi(routes: Sequence[ApiRoute]) -> Schema:
    """It lacks `servers`, which depends on how each caller reached the node."""
    parts = [part for route in routes for part in (route.gives, route.query, route.takes)]
    kinds = [Problem, *(part for part in parts if isinstance(part, type))]
    _, structs = msgspec.json.schema_components(kinds, ref_template=_REFERENCE)
    for name, struct in structs.items():
        _as_sent(struct, STORED_ONLY.get(name, ()))
    paths: dict[str, Schema] = {}
    for route in routes:
        method = "post" if route.takes else "get"
        paths.setdefault(route.path, {})[method] = _operation(route, structs)
    queries = {route.query.__name__ for route in routes if route.query}
    return {
        "openapi": "3.1.0",
        "info": {"title": "hotcold", "version": version("hotcold")},
        "paths": paths,
        "components": {
            "schemas": {name: struct for name, struct in structs.items() if name not in queries},
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer", "description": _TOKEN}
            },
        },
    }


def _operation(route: ApiRoute, structs: dict[str, Schema]) -> Schema:
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", route.path)
    ]
    if route.query:
        fields = structs[route.query.__name__]["properties"]
        parameters += [{"name": name, "in": "query", "schema": fields[name]} for name in fields]
    operation: Schema = {
        "operationId": route.name,
        "description": _in_one_line(route.endpoint.__doc__ or ""),
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done.", "content": _content(route.gives)},
            "default": {"description": "Refused.", "content": _content(Problem)},
        },
    }
    if route.takes:
        # A body may share its type with a command, whose envelope it does not need.
        body = structs[route.takes.__name__]
        body["required"] = [field for field in body["required"] if field != "type"]
        for field in ("type", "id"):
            body["properties"].pop(field, None)
        # Generated clients send each stated default, and these depend on the body's other fields.
        for field in getattr(route.takes, "NO_FIXED_DEFAULT", ()):
            del body["properties"][field]["default"]
        operation["requestBody"] = {"content": _content(route.takes)}
    if route.needs_token:
        operation["security"] = [{"token": []}]
    return operation


def _content(kind: type | str) -> Schema:
    if isinstance(kind, str):
        return {kind: {}}
    return {"application/json": {"schema": {"$ref": _REFERENCE.format(name=kind.__name__)}}}


def _as_sent(struct: Schema, never_sent: Sequence[str]) -> None:
    """Describes a struct as it is sent: a field that is None is left out, never null."""
    struct["description"] = _in_one_line(struct.get("description", ""))
    fields = struct["properties"]
    struct["properties"] = {
        name: _never_null(field) for name, field in fields.items() if name not in never_sent
    }


def _never_null(field: dict[str, Any]) -> Schema:
    field = {key: value for key, value in field.items() if value is not None}
    choices = [choice for choice in field.pop("anyOf", ()) if choice != {"type": "null"}]
    return {"anyOf": choices, **field} if len(choices) > 1 else {**(choices or [{}])[0], **field}


def _in_one_line(text: str) -> str:
    return " ".join(cleandoc(text).split())
