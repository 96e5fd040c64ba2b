"""The small drawings: big digits, meters, dots and trails. None relies on colour alone."""

from hotcold_protocol.rules.game.clues import bands
from hotcold_protocol.rules.game.modes import attempts
from hotcold_protocol.rules.game.ranges import within
from hotcold_protocol.rules.state import Hunt
from hotcold_protocol.terminal.views.lines import Line, beside, text, width_of
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.vocabulary import Direction, Ranges, Settings, Temperature

ARROWS: dict[Direction | None, str] = {"too_low": "▲", "too_high": "▼", "correct": "✓", None: ""}
"""An arrow points the way to go."""

_BARS: dict[Temperature | None, str] = {
    "freezing": "▁",
    "cold": "▂",
    "cool": "▃",
    "warm": "▄",
    "hot": "▆",
    "boiling": "█",
    None: "○",
}
_SIGNS = "0123456789-?"
_FONT = (
    "┏━┓╺┓ ┏━┓┏━┓╻ ╻┏━╸┏━╸┏━┓┏━┓┏━┓   ┏━┓",
    "┃ ┃ ┃ ┏━┛╺━┫┗━┫┗━┓┣━┓  ┃┣━┫┗━┫╺━╸ ┏┛",
    "┗━┛╺┻╸┗━╸┗━┛  ╹┗━┛┗━┛  ╹┗━┛╺━┛    ╹ ",
)
_MOST_BIG_DIGITS = 4


def heat(clue: Clue) -> str:
    """A clue's style."""
    return "good" if clue.status == "found" else clue.temperature or ""


def banner(number: int | None, style: str, lines: list[Line]) -> list[Line]:
    """Lines beside a number in big digits, if it is short enough."""
    signs = "?" if number is None else str(number)
    if len(signs) > _MOST_BIG_DIGITS:
        return beside([[]] * len(_FONT), lines, 0)
    places = [_SIGNS.index(sign) * 3 for sign in signs]
    big = [text("".join(row[at : at + 3] for at in places), style) for row in _FONT]
    return beside(big, lines, banner_margin(number))


def banner_margin(number: int | None) -> int:
    digits = len(str(number or 0))
    return 0 if digits > _MOST_BIG_DIGITS else max(digits, 2) * 3 + 2


def meter(settings: Settings, temperature: Temperature | None, cells: int) -> Line:
    """A step for each band, filled up to this one: it never tells the exact distance."""
    full, empty = "█░" if cells > 1 else "■□"
    line: Line = []
    reached = temperature is not None
    for band, _ in reversed(bands(settings)):
        line += text(full * cells, band) if reached else text(empty * cells, "faint")
        reached = reached and band != temperature
    return line


def dots(settings: Settings, hunt: Hunt, width: int) -> Line:
    """Here and in every lane, ● is an attempt that is left and ○ is one that was used."""
    limit = attempts(settings)
    if limit is None or hunt.attempts_left is None:
        return text("no limit", "faint")
    left = max(0, min(hunt.attempts_left, limit))
    count = text(f"{left} left", "strong hot" if left <= 2 else "")
    if limit > width - len(" 00 left"):
        return count
    return [("", "●" * left), ("faint", "○" * (limit - left) + " "), *count]


def number_line(
    settings: Settings,
    possible: Ranges,
    width: int,
    before: Ranges = (),
    style: str = "accent",
    ends: bool = True,
) -> Line:
    """The possible numbers are solid. Those that were possible one guess `before` are shaded."""
    low, high = f"{settings.low:,} ", f" {settings.high:,}"
    if not ends or len(low) + len(high) > width // 2:
        low = high = ""
    cells, size = width - len(low) - len(high), settings.size
    line = text(low, "faint")
    for cell in range(cells):
        first = settings.low + size * cell // cells
        last = max(first, settings.low + size * (cell + 1) // cells - 1)
        if within(possible, first, last):
            line += text("█", style)
        else:
            line += text("░" if within(before, first, last) else "─", "faint")
    return line + text(high, "faint")


def trail(hunt: Hunt, width: int) -> Line:
    """A mark for each guess, with as much as this viewer may see. The oldest are cut to fit."""
    recent = hunt.clues[-max(width, 1) :]
    marks: Line = [
        (heat(clue), "✓" if clue.status == "found" else _BARS[clue.temperature]) for clue in recent
    ]
    if any(clue.value is not None for clue in recent):
        marks = [
            (style, f"{mark} " if clue.value is None else f"{clue.value}{ARROWS[clue.direction]} ")
            for clue, (style, mark) in zip(recent, marks, strict=True)
        ]
    if len(recent) == len(hunt.clues) and width_of(marks) <= width:
        return marks
    while marks and width_of(marks) >= width:
        del marks[0]
    return text("…", "faint") + marks
