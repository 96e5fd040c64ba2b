"""What there is to draw, and a drawing of the whole screen."""

from collections.abc import Mapping
from typing import NamedTuple

from hotcold_protocol.analysis.verify import Verification
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.session.pacing import Moment
from hotcold_protocol.terminal.views.lines import BLANK, Line
from hotcold_protocol.wire.rooms import Room
from hotcold_protocol.wire.stage import Stage, Summary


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
    stages: Mapping[int, Stage] = {}
    moment: Moment | None = None
    stage_is_playing: bool = False
    """Whether the last round's result must wait until the stage has shown it."""
    summary: Summary | None = None


class Frame(NamedTuple):
    """`keys` pairs a key with what it does. A frame without a `prompt` hides the typing line.
    Each line of the `note` after its first takes a row from the body. The `ticker` is a row of
    its own above the body."""

    title: Line
    status: Line
    body: list[Line]
    note: list[Line]
    keys: list[tuple[str, str]]
    prompt: str = ""
    ticker: Line = BLANK
