"""A tournament's board on the full screen."""

import asyncio
import time
from math import ceil

from hotcold_protocol.client import Client, Tournament
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.screen.live import FullScreen
from hotcold_protocol.terminal.screen.window import Window
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.session import PlayOptions
from hotcold_protocol.terminal.tournaments.commands import Commands, Quit
from hotcold_protocol.terminal.tournaments.text import BoardText
from hotcold_protocol.terminal.views.lines import BLANK, Line, paragraphs, text, wrap
from hotcold_protocol.terminal.views.scene import Frame

READING_SECONDS = 4
"""How long a player is shown whom they face, before they are taken to the table."""
_NOTE_SECONDS = 6


class BoardScreen:
    rest_seconds = 4.0
    _window: Window

    def __init__(self, client: Client, cup: Tournament, options: PlayOptions) -> None:
        self._client, self._cup = client, cup
        self._commands = Commands(client, cup, self, options)
        self._note, self._noted_at = "", 0.0
        self._page: tuple[str, list[str]] | None = None
        self._entered: asyncio.Queue[str] = asyncio.Queue()
        self._sitting_at: float | None = None

    def say(self, sentence: str) -> None:
        self._note, self._noted_at = sentence, time.monotonic()

    def show(self, title: str, lines: list[str]) -> None:
        self._page, self._window.scroll = (title, lines), 0

    def connection(self, online: bool) -> None:
        """The header says so."""

    def table_interface(self) -> FullScreen:
        return FullScreen()

    async def run(self) -> str | None:
        self._window = window = Window(self._frame)
        self._page, self._sitting_at = None, None
        window.bind("enter c-j", self._submit)
        window.bind("escape", self._back)
        window.bind("?", lambda: self._entered.put_nowait("help"), lambda: not window.typing.text)
        calls = self._commands.inbox.follow(None)
        return await first_of(self._until_closed(), self._until_called(), self._obey(), calls)

    async def _until_closed(self) -> None:
        await self._window.run()
        raise Quit

    async def _until_called(self) -> None:
        await self._cup.until(lambda cup: cup.table_waiting)
        assert self._cup.place.table
        # The time to read is cut short if the table is about to close.
        time_left = (self._cup.place.table.closes_at - self._client.now()) / 1000
        seconds = max(0, min(READING_SECONDS, time_left / 4))
        self._page, self._note, self._sitting_at = None, "", time.monotonic() + seconds
        await asyncio.sleep(seconds)

    async def _obey(self) -> str | None:
        while True:
            line = await self._entered.get()
            if not line and self._cup.table_waiting:
                return None
            if match := await self._commands.run(line):
                return match

    def _submit(self) -> None:
        self._note, self._page = "", None
        self._entered.put_nowait(self._window.typing.text)
        self._window.typing.reset()

    def _back(self) -> None:
        self._page, self._window.scroll = None, 0
        self._window.typing.reset()

    def _frame(self, width: int, height: int) -> Frame:
        board = self._cup.board
        words = BoardText(board, self._client.player)
        if self._page:
            body = [text(self._page[0], "strong accent"), *paragraphs(self._page[1], width)]
            keys = [("↑↓", "scroll"), ("Esc", "back")]
        else:
            body = self._body(words, width)
            shown = ("standings", "results", "help", "quit")
            offered = (c for c in self._commands.all() if c.offered and c.word not in shown)
            keys = [*((c.word, "") for c in offered), ("?", "help"), ("Ctrl-C", "quit")]
        online = self._client.online
        status = text("● online", "good") if online else text("○ reconnecting", "strong boiling")
        title = text(words.title(), "strong")
        ticker = text(harmless(board.headline), "strong good" if board.champion else "strong")
        call = self._commands.inbox.line("")
        note = [*(wrap(call, width, "strong hot") if call else []), *self._note_lines(width)]
        return Frame(title, status, body, note[: height - 1], keys, "› ", ticker)

    def _body(self, words: BoardText, width: int) -> list[Line]:
        board, body = self._cup.board, []
        if board.takes_entries:
            body += wrap(f"To enter: {self._cup.link}", width, "accent")
        if not board.started or board.own_pace:
            body += wrap(words.terms(), width, "faint")
        body += [text(harmless(act.text), "warm") for act in board.acts[-2:]]
        body += [text(line, "accent") for line in words.challenges()]
        in_play = [table for table in board.tables if not table.ended]
        tables = sorted(in_play, key=lambda table: self._client.player not in table.players)
        if tables:
            body += [BLANK, text("In play", "faint"), *(text(words.table(one)) for one in tables)]
        heading, *rows = words.standings()
        body += [BLANK, text(heading, "faint")]
        for row, line in zip(board.standings, rows, strict=True):
            body.append(text(line, "strong" if row.player == self._client.player else ""))
        results = [text(line, "" if line[0] == " " else "faint") for line in words.results()]
        return [*body, *[BLANK] * bool(results), *results]

    def _note_lines(self, width: int) -> list[Line]:
        place = self._cup.place
        if self._note and time.monotonic() < self._noted_at + _NOTE_SECONDS:
            return wrap(self._note, width, "strong warm")
        if self._sitting_at and place.table:
            seconds = max(ceil(self._sitting_at - time.monotonic()), 1)
            going = f"To the table in {seconds} s, or press Enter."
            return paragraphs([harmless(place.note), going], width, "strong good")
        return wrap(harmless(place.note) if place.status else "", width, "accent")
