"""The host's desk. It shows no guess, clue or invitation, so it is safe on a projector."""

from hotcold_protocol.terminal.text import roster, words
from hotcold_protocol.terminal.views.lanes import columns, headcount
from hotcold_protocol.terminal.views.lines import BLANK, Line, apart, clip, text, width_of, wrap
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire.rooms import RoomMember

_NARROWEST_CELL, _WIDEST_CELL = 24, 44
_COMMANDS = "/rename /remove /readmit /free /seats /latecomers /reactions /stand /finish"


def desk(scene: Scene, width: int, height: int) -> list[Line]:
    state, round = scene.state, scene.state.round
    top = wrap(roster.summary(state, scene.away), width, "strong")
    if round and round.open:
        top.append(text(headcount(round.hunts.values()), "accent"))
    bottom = wrap(f"● connected  ○ not connected  ★ matches won. Type {_COMMANDS}", width, "faint")
    members = roster.members(state)
    rows = max(height - len(top) - len(bottom) - 2, 1)
    count = max(1, min(-(-len(members) // rows), width // _NARROWEST_CELL))
    cell = min(width // count, _WIDEST_CELL)
    cells = [_cell(scene, number, row, cell - 2) for number, row in enumerate(members, start=1)]
    return [*top, BLANK, *columns(cells, count, cell), BLANK, *bottom]


def _cell(scene: Scene, number: int, row: RoomMember, width: int) -> Line:
    sign = text("○ ", "strong boiling") if row.player in scene.away else text("● ", "good")
    if row.seat != "taken" or scene.room is None or scene.state.ended:
        sign = text("  ")
    start = text(f"{number:>2} ", "faint") + sign
    status = _status(scene, row) + text(f" ★{row.wins}" * bool(row.wins), "warm")
    mark = text(words.mark(scene.state, row.player, scene.me), "faint")
    name = clip(text(row.name), width - width_of(start + status + mark) - 1)
    return apart(start + name + mark, status, width)


def _status(scene: Scene, row: RoomMember) -> Line:
    round = scene.state.round
    hunt = round.hunts.get(row.player) if round else None
    if row.seat != "taken" or hunt is None:
        return text(roster.SEATS[row.seat].removeprefix("seat "), "faint")
    sign = {"playing": "", "found": "✓"}.get(hunt.status, "×")
    return text(f"{sign}{len(hunt.clues)}", "good" if hunt.status == "found" else "")
