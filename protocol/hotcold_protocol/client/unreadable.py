"""What to do about a message that does not decode, most often because the server is newer."""

from typing import get_args

import msgspec

from hotcold_protocol.wire.codec import UNREADABLE, is_from_newer
from hotcold_protocol.wire.events import Event
from hotcold_protocol.wire.replies import Refusal, relayed_refusal
from hotcold_protocol.wire.vocabulary import tag

UPDATE = "This needs a newer hotcold than yours: update your client."

KNOWN_EVENTS = frozenset(tag(event.__name__) for event in get_args(Event))
"""An event of any other type can be passed over. One of these cannot: the state would be wrong."""


class _Reply(msgspec.Struct):
    re: int


def request_id(frame: bytes) -> int | None:
    """The id of the command that this message answers, if it answers one."""
    try:
        return msgspec.json.decode(frame, type=_Reply).re
    except UNREADABLE:
        return None


def refusal_for(frame: bytes) -> Refusal:
    if is_from_newer(frame):
        return relayed_refusal("outdated", UPDATE)
    return Refusal("bad_message", "The server sent a message that cannot be read.")
