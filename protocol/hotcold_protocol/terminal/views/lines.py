"""Lines of styled text, measured in the terminal's cells. Text is never read as markup."""

from prompt_toolkit.utils import get_cwidth

Line = list[tuple[str, str]]
"""(style, text) pieces. A style is a space-separated list of the names in `window.STYLES`."""

BLANK: Line = []


def text(words: str, style: str = "") -> Line:
    return [(style, words)]


def _cells(words: str) -> int:
    # Letter by letter, as the renderer places them.
    return len(words) if words.isascii() else sum(map(get_cwidth, words))


def width_of(line: Line) -> int:
    return sum(_cells(words) for _, words in line)


def _start_of(words: str, width: int) -> str:
    for index, letter in enumerate(words):
        width -= get_cwidth(letter)
        if width < 0:
            return words[:index]
    return words


def clip(line: Line, width: int) -> Line:
    if width_of(line) <= width:
        return line
    kept: Line = []
    for style, words in line:
        start = _start_of(words, width - 1 - width_of(kept))
        if start != words:
            return [*kept, (style, start + "…" * (width > 0))]
        kept.append((style, words))
    return kept


def fit(line: Line, width: int) -> Line:
    """Exactly this wide."""
    line = clip(line, width)
    return [*line, ("", " " * (width - width_of(line)))]


def apart(left: Line, right: Line, width: int) -> Line:
    """One text at each end of a line. The left one is cut if both do not fit."""
    return fit(left, width - width_of(right) - 1) + text(" ") + right


def beside(left: list[Line], right: list[Line], left_width: int) -> list[Line]:
    rows = max(len(left), len(right))
    left, right = ([*side, *[BLANK] * (rows - len(side))] for side in (left, right))
    return [fit(one, left_width) + other for one, other in zip(left, right, strict=True)]


def wrap(sentence: str, width: int, style: str = "") -> list[Line]:
    """Breaks at spaces, and inside a word only if it is wider than a line, as a link may be."""
    rows = []
    while _cells(sentence) > width > 1:
        start = _start_of(sentence, width + 1)
        head = start.rpartition(" ")[0]
        head = head if head.strip() else _start_of(sentence, width)
        rows.append(head)
        sentence = sentence[len(head) :].lstrip()
    return [text(row, style) for row in (*rows, sentence)]


def paragraphs(sentences: list[str], width: int, style: str = "") -> list[Line]:
    return [line for sentence in sentences for line in wrap(sentence, width, style)]
