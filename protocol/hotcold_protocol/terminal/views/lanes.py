"""A row for each player, in as many columns as the crowd needs."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.rules.identity.letters import look
from hotcold_protocol.rules.state import Hunt, Round
from hotcold_protocol.terminal.text import words
from hotcold_protocol.terminal.views import gauges
from hotcold_protocol.terminal.views.lines import (
    BLANK,
    Line,
    apart,
    beside,
    clip,
    fit,
    text,
    width_of,
)
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire.vocabulary import BotLevel

_NARROWEST_LANE = 30
_NARROWEST_CELL = 16
_STATUS = len("found in 10")
_GAP = 3
_NUMBERED = re.compile(r"(?<= )\(?\d{1,3}\)?$")


def label(scene: Scene, player: str, width: int) -> Line:
    """A player's name and mark, such as "(bot)", in this width. To shorten a name, a bot's level is
    dropped first, and a number at its end is kept. If what is left could be another player's name
    too, the seat's number is added. The mark is never cut."""
    state = scene.state
    mark, name = words.mark(state, player, scene.me), words.name(state, player)
    if player in scene.away and player != scene.me:
        mark = " (away)"
    room, style = width - len(mark), "strong" if player == scene.me else ""
    if width_of(text(name)) <= room or player not in state.seats:
        return clip(text(name, style), room) + text(mark, "faint")
    parts = {
        other: _parts(whole, state.seats[other].level) for other, whole in state.labels().items()
    }
    stem, number = parts.pop(player)
    ((_, start),) = clip(text(stem), room - len(number))
    seen = look(start.removesuffix("…"))
    if any(its == number and look(other).startswith(seen) for other, its in parts.values()):
        number = f"#{list(state.seats).index(player) + 1}"
        ((_, start),) = clip(text(f"{stem} "), room - len(number))
    return text(start + number, style) + text(mark, "faint")


@lru_cache(maxsize=256)
def _parts(name: str, level: BotLevel | None) -> tuple[str, str]:
    """A name without a bot's level, split before the number at its end."""
    name = name.removeprefix(f"{level.title()} ") if level else name
    number = found[0] if (found := _NUMBERED.search(name)) else ""
    return name.removesuffix(number), number


def name_width(scene: Scene, most: int) -> int:
    widths = (width_of(label(scene, player, most)) for player in scene.state.seats)
    return max(widths, default=0)


def columns(cells: list[Line], count: int, width: int) -> list[Line]:
    """The cells, running down each of `count` columns of this width."""
    rows = -(-len(cells) // count)
    lines = cells[:rows]
    for column in range(1, count):
        lines = beside(lines, cells[column * rows : (column + 1) * rows], column * width)
    return lines


def _status(scene: Scene, player: str, hunt: Hunt) -> Line:
    if hunt.status == "found":
        return text(f"found in {len(hunt.clues)}", "good")
    if hunt.status != "playing":
        gone = "gave up" if hunt.resigned_seq else "left"
        out = hunt.status == "out" or scene.state.seats[player].ghost
        return text("out" if out else gone, "faint")
    if hunt.clues and (temperature := hunt.clues[-1].temperature):
        return text(temperature, temperature)
    thinking = not hunt.clues and player not in scene.away
    return text("thinking" if thinking else counted(len(hunt.clues), "guess"), "faint")


def headcount(hunts: Iterable[Hunt]) -> str:
    counts = Counter(hunt.status for hunt in hunts)
    out = counts["out"] + counts["resigned"]
    return f"{counts['playing']} playing · {counts['found']} found" + f" · {out} out" * (out > 0)


def lanes(scene: Scene, round: Round, width: int, height: int) -> list[Line]:
    """Everyone but the viewer, in seating order, so that no lane jumps while it is read."""
    hunts = {player: hunt for player, hunt in round.hunts.items() if player != scene.me}
    summary = headcount(hunts.values())
    lines, rows = [text(summary, "faint"), BLANK], max(height - 2, 1)
    if scene.me in round.hunts:
        heading = text(f"Rivals: {summary}", "faint")
        fits = width_of(heading) <= width
        lines = [heading, BLANK] if fits else [text("Rivals:", "faint"), lines[0]]
    if len(hunts) * 3 <= rows + 1:
        return lines + _tall_lanes(scene, hunts, width)[:-1]
    count = -(-len(hunts) // rows) or 1
    if count > max(1, (width + _GAP) // (_NARROWEST_LANE + _GAP)):
        return lines + _crowd(scene, hunts, width)
    lane = (width + _GAP) // count - _GAP
    names = name_width(scene, max(lane // 3, 13))
    room = lane - names - _STATUS - 2
    cells = [
        fit(label(scene, player, names), names + 1)
        + fit(gauges.trail(hunt, room), room + 1)
        + _status(scene, player, hunt)
        for player, hunt in hunts.items()
    ]
    return lines + columns(cells, count, lane + _GAP)


def _crowd(scene: Scene, hunts: dict[str, Hunt], width: int) -> list[Line]:
    """Only a name and a count each, so that a whole class fits beside a board."""
    count = max(1, (width + 1) // _NARROWEST_CELL)
    cell = (width + 1) // count
    cells = []
    for player, hunt in hunts.items():
        sign = {"playing": "", "found": "✓"}.get(hunt.status, "×")
        style = gauges.heat(hunt.clues[-1]) if hunt.clues else "faint"
        tried = text(f"{sign}{len(hunt.clues)}", style)
        cells.append(apart(label(scene, player, cell - width_of(tried) - 2), tried, cell - 1))
    return columns(cells, count, cell)


def _tall_lanes(scene: Scene, hunts: dict[str, Hunt], width: int) -> list[Line]:
    lines = []
    names = name_width(scene, width - _STATUS - 1)
    for player, hunt in hunts.items():
        head = fit(label(scene, player, names), names + 1) + _status(scene, player, hunt)
        lines += [head, _attempts(scene, hunt, width), BLANK]
    return lines


def _attempts(scene: Scene, hunt: Hunt, width: int) -> Line:
    """A rival's guesses. If only their count is known, dots as on the viewer's own board."""
    marks = gauges.trail(hunt, width)
    if hunt.status != "playing" or hunt.attempts_left is None:
        return marks
    if not any(clue.temperature or clue.value is not None for clue in hunt.clues):
        return gauges.dots(scene.state.settings, hunt, width)
    return marks + text("●" * min(hunt.attempts_left, width - width_of(marks)), "faint")
