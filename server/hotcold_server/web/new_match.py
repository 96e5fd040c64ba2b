"""Reads a request to open a match: who asks, with what settings, and for which players."""

import re
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated, ClassVar

import msgspec
from msgspec import Meta
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request

from hotcold_protocol.rules.game.modes import MOST_SEATS
from hotcold_protocol.rules.identity.letters import caseless_look, look
from hotcold_protocol.rules.identity.names import typed_name
from hotcold_protocol.wire.codec import UNREADABLE
from hotcold_protocol.wire.commands import Create, Token
from hotcold_protocol.wire.replies import Refusal

BODY_BYTES = 2**15


class NewMatch(Create, frozen=True, tag="create"):
    """The fields of the `create` command, and `players`: the names of those for whom seats are
    held. With `players`, `seat` defaults to false, and `seats` to just enough."""

    players: Annotated[tuple[str, ...], Meta(max_length=1000)] = ()

    NO_FIXED_DEFAULT: ClassVar = ("seat", "seats")


def read_token(request: Request) -> str:
    scheme, _, given = request.headers.get("Authorization", "").strip().partition(" ")
    with suppress(msgspec.ValidationError, UnicodeError):
        if scheme.lower() == "bearer":
            # A header arrives as Latin-1, and the same token in a `hello` as UTF-8.
            return msgspec.convert(given.encode("latin-1").decode().strip(), Token)
    message = "Send `Authorization: Bearer TOKEN`, where TOKEN is a secret of 16 to 128 characters."
    raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})


async def read_body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_BYTES:
            too_long = f"A body has at most {BODY_BYTES:,} bytes."
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_long)
    return body


def read_new_match(body: bytes) -> NewMatch:
    """Whatever its Content-Type says, since `curl -d` calls JSON a form."""
    try:
        text = body.decode("utf-8-sig").strip() or "{}"
        asked = msgspec.json.decode(text, type=NewMatch)
        given = msgspec.json.decode(text)
    except UNREADABLE as error:
        why = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        message = f"The body is not the JSON of a new match: {why}.{_choices(why)}"
        raise Refusal("bad_message", message) from None
    for field, value in given.items():
        if value is None:
            raise Refusal("bad_message", f"`{field}` is null: leave it out instead.")
    if not asked.players:
        return asked
    seat = given.get("seat", False)
    return replace(asked, seat=seat, seats=given.get("seats", len(asked.players) + seat))


def _choices(why: str) -> str:
    """What a field may be, if the fault is a word that it does not take."""
    wrong = re.search(r"enum value .* at `\$\.(\w+)`", why)
    if not wrong:
        return ""
    field = msgspec.json.schema(NewMatch)["$defs"]["NewMatch"]["properties"].get(wrong[1], {})
    words = [word for one in field.get("anyOf", [field]) for word in one.get("enum", ())]
    rush = ' A Rush is {"format": "sprint", "first_to": 5}.' * ("'rush'" in why.lower())
    return f" It takes {', '.join(words)}.{rush}" if words else ""


def distinct_names(typed: tuple[str, ...]) -> list[str]:
    """The names as they will be stored. A result could not tell two apart that look alike."""
    if len(typed) > MOST_SEATS:
        why = f"A match has at most {MOST_SEATS} seats, and `players` has {len(typed):,} names."
        raise Refusal("bad_settings", why)
    names: list[str] = []
    taken: set[tuple[int, str]] = set()
    for place, text in enumerate(typed):
        field = f"`players[{place}]`"
        try:
            names.append(name := typed_name(text))
        except Refusal as refusal:
            raise Refusal("bad_message", f"{field}: {refusal.message}") from None
        if not name:
            raise Refusal("bad_message", f"{field} is blank: each needs a name.")
        # Three ways, since a letter may have a look-alike in only one of its cases.
        looks = set(enumerate((look(name), caseless_look(name), look(name.casefold()))))
        if looks & taken:
            raise Refusal("bad_message", f"{field}: two of them are called {name}, or look so.")
        taken |= looks
    return names
