"""Playing and watching on the full screen: the keys, the notes and the pages."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from string import ascii_letters
from typing import NamedTuple

from hotcold_protocol.client import Disconnected
from hotcold_protocol.rules.seating import why_no_seat
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.actions import ACTIONS, Action
from hotcold_protocol.terminal.joining import BOT_OFFER_SECONDS
from hotcold_protocol.terminal.pipes import write
from hotcold_protocol.terminal.screen import layout
from hotcold_protocol.terminal.screen.lines import BLANK, Line, paragraphs, text, wrap
from hotcold_protocol.terminal.screen.notes import exit_lines, situation
from hotcold_protocol.terminal.screen.scene import Frame, Scene
from hotcold_protocol.terminal.screen.window import Window
from hotcold_protocol.terminal.session import PlaySession
from hotcold_protocol.terminal.typed import run_line
from hotcold_protocol.terminal.waiting import first_of

_NOTE_SECONDS = 6
_SLOW_SECONDS = 0.4
_ANSWER_KEYS = {"up": "too low", "down": "too high", "enter": "correct"}


class _Phase(NamedTuple):
    match: str
    round: int
    open: bool


def _phase(state: Match) -> _Phase:
    return _Phase(state.code, len(state.rounds), bool(state.round and state.round.open))


class FullScreen:
    _session: PlaySession

    def __init__(self) -> None:
        self._window = Window(self._frame)
        self._note, self._noted_at = "", 0.0
        self._page: tuple[str, list[str]] | None = None
        self._entered: asyncio.Queue[str] = asyncio.Queue()
        self._pending: dict[asyncio.Task[None], float] = {}
        self._check_due = asyncio.Event()

    def say(self, sentence: str) -> None:
        self._note, self._noted_at = sentence, time.monotonic()
        self._window.redraw()

    def show(self, title: str, lines: list[str]) -> None:
        self._page, self._window.scroll = (title, lines), 0
        self._window.redraw()

    def connection(self, online: bool) -> None:
        self.say("Connected again." if online else "")

    async def wants_bot(self, notes: list[str]) -> bool:
        began, wanted = time.monotonic(), asyncio.Event()

        def draw(width: int, height: int) -> Frame:
            waited = time.monotonic() - began
            body = [text("Looking for a rival" + "." * (int(waited * 2) % 4), "strong"), BLANK]
            if notes:
                body += [*paragraphs(notes, width, "faint"), BLANK]
            if waited >= BOT_OFFER_SECONDS:
                body.append(text("Nobody yet. Press b to race a bot, or keep waiting."))
            keys = [("b", "race a bot"), ("q", "quit")]
            return Frame(text("quick match"), [], body, [BLANK], keys)

        window = Window(draw)
        window.ignore_typing()
        window.bind("b", wanted.set)
        window.bind("q", window.close)
        await first_of(window.run(), wanted.wait())
        return wanted.is_set()

    async def run(self, session: PlaySession) -> None:
        self._session = session
        self._bind_keys()
        loops = (
            session.follow(),
            self._redraw_on_change(),
            self._verify_and_count(),
            self._run_entered_lines(),
        )
        await first_of(self._window.run(), *loops)
        write(*exit_lines(session))

    async def _redraw_on_change(self) -> None:
        session, window = self._session, self._window
        was = _phase(session.state)
        while not session.over:
            session.changed.clear()
            if was != (now := _phase(session.state)):
                # Half a number is of no use once its round is over.
                if was.open and not window.typing.text.startswith("/"):
                    window.typing.reset()
                if now.open or now.match != was.match:
                    self._page = None
                was, window.scroll = now, 0
            window.redraw()
            self._check_due.set()
            await session.changed.wait()

    async def _verify_and_count(self) -> None:
        """Verifies a round and fetches the records. Both wait for the server, so they have a
        task of their own and never hold up a redraw."""
        session = self._session
        while await self._check_due.wait():
            self._check_due.clear()
            await session.verify()
            await session.count_records()
            if session.options.watching and session.state.next:
                await run_line(session, "/again")

    async def _run_entered_lines(self) -> None:
        """Each line is its own task, so that a guess waiting for the server holds up no key."""
        try:
            while True:
                task = asyncio.create_task(self._run_line(await self._entered.get()))
                self._pending[task] = time.monotonic()
                task.add_done_callback(self._pending.pop)
        finally:
            for task in self._pending:
                task.cancel()

    async def _run_line(self, line: str) -> None:
        # `PlaySession.follow` raises the same error, and that one is reported.
        with suppress(Disconnected):
            await run_line(self._session, line)

    def _bind_keys(self) -> None:
        window, session = self._window, self._session

        def commanding() -> bool:
            return window.typing.text.startswith("/")

        def by_key() -> bool:
            return not commanding() and session.game.turn is None

        def answering() -> bool:
            busy = window.typing.text or self._page or self._guessing()
            return session.game.turn is not None and not busy

        window.bind("enter c-j", self._submit)
        for letter in ascii_letters:
            window.bind(letter, partial(self._press, letter.lower()), by_key)
        window.bind("?", partial(self._enter, "/help"), lambda: not commanding())
        for key, answer in _ANSWER_KEYS.items():
            window.bind(key, partial(self._enter, answer), answering)
        window.bind("escape", window.typing.reset)
        window.bind("escape ? q", self._close_page, lambda: self._page and not commanding())
        window.bind("enter", self._close_page, lambda: self._page and not window.typing.text)

    def _guessing(self) -> bool:
        turn = self._session.game.turn
        return turn is not None and not turn.settings.rules.reverse

    def _offered(self) -> list[Action]:
        return [action for action in ACTIONS if action.key and action.offered(self._session)]

    def _press(self, key: str) -> None:
        for action in self._offered():
            if action.key == key:
                self._enter(f"/{action.word}")

    def _submit(self) -> None:
        line = self._window.typing.text
        if self._session.counting_down and not line.startswith("/"):
            return
        self._window.typing.reset()
        if line or self._guessing():
            self._enter(line)

    def _enter(self, line: str) -> None:
        self._note, self._page = "", None
        self._entered.put_nowait(line)

    def _close_page(self) -> None:
        self._page, self._window.scroll = None, 0

    def _frame(self, width: int, height: int) -> Frame:
        session = self._session
        inviting = not session.options.watching and why_no_seat(session.state) is None
        invitation = tuple(session.invitation) if inviting else ()
        now, records = session.client.now(), tuple(session.records)
        scene = Scene(
            session.state, session.me, now, session.check, records, invitation, session.earlier
        )
        note = self._note_lines(scene, width)[: height - 1]
        if self._page:
            title, lines = self._page
            body = [text(title, "strong accent"), *paragraphs(lines, width)]
            keys = [("↑↓", "scroll"), ("Esc", "back")]
        else:
            body, keys = layout.body(scene, width, height + 1 - len(note)), self._keys()
        online = text("● online", "good")
        if not session.client.online:
            online = text("○ reconnecting", "strong boiling")
        prompt = "Your guess › " if self._guessing() else "› " * bool(self._window.typing.text)
        status = layout.clock(scene) + online
        return Frame(layout.title(scene), status, body, note, keys, prompt)

    def _note_lines(self, scene: Scene, width: int) -> list[Line]:
        if self._note and time.monotonic() < self._noted_at + _NOTE_SECONDS:
            return wrap(self._note, width, "strong warm")
        waited = time.monotonic() - min(self._pending.values(), default=time.monotonic())
        if waited > _SLOW_SECONDS and self._session.client.online:
            return wrap("Waiting for the server…", width, "faint")
        return wrap(situation(self._session, scene), width, "accent")

    def _keys(self) -> list[tuple[str, str]]:
        always = [("?", "help"), ("Ctrl-C", "quit")]
        if self._guessing():
            return [("Enter", "guess"), ("/resign", "give up"), *always]
        if self._session.game.turn:
            return [("↑", "mine is higher"), ("↓", "mine is lower"), ("Enter", "correct"), *always]
        labels = {"again": "ordinary game"} if self._session.played_once else {}
        return [(action.key, labels.get(action.word, action.word)) for action in self._offered()]
