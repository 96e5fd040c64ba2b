"""Messages to JSON and back. Commands are read strictly, and what a server says leniently."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import msgspec
from msgspec import inspect as shapes

from hotcold_protocol.wire.commands import Command
from hotcold_protocol.wire.events import AnyEvent, Event, UnknownEvent
from hotcold_protocol.wire.replies import Refusal, Reply
from hotcold_protocol.wire.vocabulary import Integer

UNREADABLE = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
"""What msgspec raises for bad input: deep nesting and bad UTF-8 are not `DecodeError`s."""


class _Envelope(msgspec.Struct):
    id: Integer | None = None


encode = msgspec.json.Encoder().encode
decode_event = msgspec.json.Decoder[Event](Event).decode
_decode_command = msgspec.json.Decoder[Command](Command).decode
_decode_message: Callable[[bytes | str], Event | Reply] = msgspec.json.Decoder(Event | Reply).decode
_decode_unknown = msgspec.json.Decoder[UnknownEvent](UnknownEvent).decode
_shape_of: Callable[[object], shapes.Type] = cache(shapes.type_info)


def decode_command(frame: bytes) -> Command:
    """The command in a frame, or a `bad_message` refusal that says what is wrong with it."""
    try:
        command = _decode_command(frame)
    except RecursionError:
        raise Refusal("bad_message", "That is not a command: it is nested too deeply.") from None
    except UNREADABLE as error:
        raise Refusal("bad_message", f"That is not a command: {str(error)[:200]}.") from None
    # JavaScript sends NaN as null. Read as "use the default", that would hide the client's bug.
    if b"null" in frame:
        for field, value in msgspec.json.decode(frame).items():
            if value is None:
                raise Refusal("bad_message", f"`{field}` is null: leave it out instead.")
    return command


def command_id(frame: bytes) -> int | None:
    """The `id` of a frame that may be no valid command, so that its error can name it."""
    # `json` is used here because it reads broken text, such as half an emoji, and msgspec does not.
    with suppress(ValueError, *UNREADABLE):
        return msgspec.convert(json.loads(frame.decode(errors="replace")), _Envelope).id
    return None


def is_from_newer(data: bytes | str, kind: object = Event | Reply) -> bool:
    """Whether JSON that does not decode as `kind` was written by a newer hotcold, and is not
    damaged: it has a type, a mode or another word where `kind` allows only certain ones."""
    try:
        return _has_unknown_word(msgspec.json.decode(data), _shape_of(kind))
    except UNREADABLE:
        return False


def _has_unknown_word(value: object, shape: shapes.Type) -> bool:
    options = shape.types if isinstance(shape, shapes.UnionType) else (shape,)
    structs = [option for option in options if isinstance(option, shapes.StructType)]
    if structs and isinstance(value, dict):
        named = value.get(structs[0].tag_field)
        struct = next((option for option in structs if option.tag == named), None)
        if struct is None:
            return _is_word(named)
        return any(_has_unknown_word(value.get(f.encode_name), f.type) for f in struct.fields)
    for option in options:
        if isinstance(option, shapes.LiteralType):
            return _is_word(value) and value not in option.values
        if isinstance(option, shapes.CollectionType) and isinstance(value, list):
            return any(_has_unknown_word(item, option.item_type) for item in value)
    return False


def _is_word(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch("[a-z][a-z0-9_]*", value) is not None


def decode_message(frame: bytes | str) -> AnyEvent | Reply | None:
    """What a server sent. None is a message from a newer server that is no event."""
    with suppress(*UNREADABLE):
        return _decode_message(frame)
    with suppress(*UNREADABLE):
        return _decode_unknown(frame)
    return None
