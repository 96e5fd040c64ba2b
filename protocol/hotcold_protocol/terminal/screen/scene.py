"""What there is to draw, and a drawing of the whole screen."""

from typing import NamedTuple

from hotcold_protocol.analysis.verify import Verification
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.screen.lines import Line
from hotcold_protocol.wire.rooms import Room


class Scene(NamedTuple):
    """A match as one viewer has it, at one time. `me` and `room` are None in a replay. `away`
    are those who are not connected."""

    state: Match
    me: str | None
    now: int
    check: Verification | None = None
    records: tuple[str, ...] = ()
    invitation: tuple[str, ...] = ()
    room: Room | None = None
    away: frozenset[str] = frozenset()


class Frame(NamedTuple):
    """`keys` pairs a key with what it does. A frame without a `prompt` hides the typing line.
    Each line of the `note` after its first takes a row from the body."""

    title: Line
    status: Line
    body: list[Line]
    note: list[Line]
    keys: list[tuple[str, str]]
    prompt: str = ""
