"""The terminal's whole window: a header, a body that scrolls, a note, a typing line and keys."""

import asyncio
from collections.abc import Callable
from typing import Any

from prompt_toolkit import Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Always, Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import BufferControl, FormattedTextControl, HSplit, Layout
from prompt_toolkit.layout import Window as Pane
from prompt_toolkit.layout.processors import BeforeInput
from prompt_toolkit.styles import Style

from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.views.lines import BLANK, Line, apart, clip, text, width_of
from hotcold_protocol.terminal.views.scene import Frame

# Middle tones, which read on a light background and on a dark one.
STYLES = {
    "boiling": "#ff3b3b",
    "hot": "#ff7a1a",
    "warm": "#d7a500",
    "cool": "#1fb5a8",
    "cold": "#2f9bff",
    "freezing": "#8787ff",
    "good": "#22b455",
    "accent": "#d770d7",
    "faint": "#8a8a8a",
    "strong": "bold",
}
_FRAME_SECONDS = 0.03
_MARGIN = 2
_CHROME = 6
"""Rows that are not the body: header, rule and ticker above it; note, typing and keys below."""


def _fragments(lines: list[Line], width: int) -> StyleAndTextTuples:
    fragments: StyleAndTextTuples = []
    for line in lines:
        fragments.append(("", " " * _MARGIN))
        for style, words in clip(line, width):
            fragments.append((f"class:{','.join(style.split())}" if style else "", words))
        fragments.append(("", "\n"))
    return fragments[:-1]


class Window:
    """Shows what `draw(width, height)` gives. The typing line is apart from all that is drawn,
    so nothing that happens in the match can disturb it."""

    def __init__(self, draw: Callable[[int, int], Frame]) -> None:
        self.typing = Buffer(multiline=False)
        self.scroll = 0
        self._draw = draw
        self._keys = KeyBindings()
        self._top: StyleAndTextTuples = []
        self._bottom: StyleAndTextTuples = []
        self._prompt = ""
        self._rows = 1
        self._next_frame: asyncio.TimerHandle | None = None
        prompt = BeforeInput(lambda: " " * _MARGIN + self._prompt, "class:strong,accent")
        typing = Pane(
            BufferControl(self.typing, [prompt]),
            height=1,
            always_hide_cursor=Condition(lambda: not self._prompt),
        )
        top = Pane(FormattedTextControl(lambda: self._top))
        bottom = Pane(FormattedTextControl(lambda: self._bottom), height=1)
        self._app = Application[None](
            Layout(HSplit([top, typing, bottom]), typing),
            Style.from_dict(STYLES),
            key_bindings=self._keys,
            full_screen=True,
            refresh_interval=0.2,
            before_render=self._render,
        )
        self._app.ttimeoutlen = 0.05
        # A number copied from elsewhere often brings its line's end along.
        self._keys.add("<bracketed-paste>")(lambda key: self.typing.insert_text(harmless(key.data)))
        self.bind("c-c c-d <sigint>", self.close)
        self.bind("up", lambda: self._scroll_by(-1))
        self.bind("down", lambda: self._scroll_by(1))
        self.bind("pageup", lambda: self._scroll_by(-self._rows))
        self.bind("pagedown", lambda: self._scroll_by(self._rows))

    def bind(
        self, keys: str, act: Callable[[], None], when: Callable[[], object] = lambda: True
    ) -> None:
        """Of two bindings that apply to a key, the later one wins."""
        applies = Condition(lambda: bool(when()))
        for key in keys.split():
            self._keys.add(key, filter=applies, eager=True)(lambda _: act())

    def ignore_typing(self) -> None:
        self.typing.read_only = Always()

    async def run(self) -> None:
        await self._app.run_async(set_exception_handler=False)

    def redraw(self) -> None:
        """Changes that come close together share a frame. prompt_toolkit's `min_redraw_interval`
        would go by the wall clock, and freeze the screen for as long as that is set back."""
        loop = asyncio.get_running_loop()
        if self._next_frame is None or self._next_frame.when() <= loop.time():
            self._next_frame = loop.call_later(_FRAME_SECONDS, self._app.invalidate)

    def close(self) -> None:
        if self._app.is_running and not self._app.is_done:
            self._app.exit()

    def _scroll_by(self, rows: int) -> None:
        self.scroll += rows

    def _render(self, _: Any) -> None:
        size = self._app.output.get_size()
        width, self._rows = max(size.columns - 2 * _MARGIN, 20), max(size.rows - _CHROME, 2)
        frame = self._draw(width, self._rows)
        brand = [("strong hot", "hot"), ("strong cold", "cold"), ("", "  ")]
        header = apart(brand + frame.title, frame.status, width)
        rule = text("─" * width, "faint")
        body = self._visible(frame.body, self._rows + 1 - len(frame.note))
        top = [header, rule, frame.ticker, *body, *frame.note]
        self._top = _fragments(top, width)
        self._bottom = _fragments([_key_line(frame.keys, width)], width)
        self._prompt = frame.prompt

    def _visible(self, body: list[Line], height: int) -> list[Line]:
        if len(body) <= height:
            self.scroll = 0
            return body + [BLANK] * (height - len(body))
        rows = height - 1
        self.scroll = max(0, min(self.scroll, len(body) - rows))
        below = len(body) - rows - self.scroll
        more = [f"↑ {self.scroll} more"] * (self.scroll > 0) + [f"↓ {below} more"] * (below > 0)
        return [*body[self.scroll : self.scroll + rows], text("  ".join(more), "accent")]


def _key_line(keys: list[tuple[str, str]], width: int) -> Line:
    """Where not all fit, the last two stay: they are help and quit."""
    pieces = [[("strong", key), ("faint", f" {does}  ")] for key, does in keys]
    while len(pieces) > 2 and sum(map(width_of, pieces)) > width:
        del pieces[-3]
    return [piece for pair in pieces for piece in pair]
