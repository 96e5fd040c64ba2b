"""A screen for the wait before there is a match."""

import asyncio
import time
from collections.abc import Callable

from hotcold_protocol.terminal.screen.window import Window
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.views.lines import BLANK, paragraphs, text
from hotcold_protocol.terminal.views.scene import Frame


async def wait_screen(
    title: str, doing: str, notes: Callable[[float], list[str]], way_out: tuple[str, str] | None
) -> bool:
    """Shows the `notes` for the seconds waited, until the player quits or presses the key of the
    `way_out`. It says whether they pressed that key."""
    began, pressed = time.monotonic(), asyncio.Event()

    def draw(width: int, height: int) -> Frame:
        waited = time.monotonic() - began
        body = [text(doing + "." * (int(waited * 2) % 4), "strong"), BLANK]
        keys = [*filter(None, [way_out]), ("q", "quit")]
        return Frame(text(title), [], body + paragraphs(notes(waited), width), [BLANK], keys)

    window = Window(draw)
    window.ignore_typing()
    if way_out:
        window.bind(way_out[0], pressed.set)
    window.bind("q", window.close)
    await first_of(window.run(), pressed.wait())
    return pressed.is_set()
