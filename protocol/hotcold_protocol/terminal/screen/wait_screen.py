"""Screens for the wait before there is a match."""

import asyncio
import time
from functools import partial

from hotcold_protocol.terminal.screen.window import Window
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.inbox import Inbox
from hotcold_protocol.terminal.session.joining import BOT_OFFER_SECONDS, Choice
from hotcold_protocol.terminal.views.lines import BLANK, Line, paragraphs, text, wrap
from hotcold_protocol.terminal.views.scene import Frame

_QUIT = ("q", "quit")


async def for_rival(notes: list[str], inbox: Inbox) -> Choice:
    began, chosen = time.monotonic(), asyncio.Queue[Choice]()

    def draw(width: int, height: int) -> Frame:
        waited, call = time.monotonic() - began, inbox.first_text
        offer = "Nobody yet. Press b to race a bot, or keep waiting."
        shown = [*notes, *[""] * bool(notes), offer * (waited >= BOT_OFFER_SECONDS)]
        body = _body("Looking for a rival", waited, shown, width)
        note = wrap(call, width, "strong hot") if call else [BLANK]
        answers = [("g", "go"), ("d", "dismiss")] if call else []
        return Frame(text("quick match"), [], body, note, [*answers, ("b", "race a bot"), _QUIT])

    async def until_closed() -> Choice:
        await window.run()
        return "quit"

    window = Window(draw)
    window.ignore_typing()
    window.bind("b", partial(chosen.put_nowait, "bot"))
    window.bind("g", partial(chosen.put_nowait, "go"), lambda: inbox.shown)
    window.bind("d", partial(chosen.put_nowait, "dismiss"), lambda: inbox.shown)
    window.bind("q", window.close)
    return await first_of(chosen.get(), until_closed(), inbox.follow(None))


async def for_match(notes: list[str]) -> None:
    began = time.monotonic()

    def draw(width: int, height: int) -> Frame:
        body = _body("Waiting for a match", time.monotonic() - began, notes, width)
        return Frame(text("TV"), [], body, [BLANK], [_QUIT])

    window = Window(draw)
    window.ignore_typing()
    window.bind("q", window.close)
    await window.run()


def _body(doing: str, waited: float, notes: list[str], width: int) -> list[Line]:
    return [text(doing + "." * (int(waited * 2) % 4), "strong"), BLANK, *paragraphs(notes, width)]
