"""Playing and watching on the full screen: the keys, the notes and the pages."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from string import ascii_letters

from hotcold_protocol.client import Disconnected
from hotcold_protocol.terminal.commands import racing
from hotcold_protocol.terminal.commands.actions import ACTIONS, Action
from hotcold_protocol.terminal.commands.audience import REACTIONS
from hotcold_protocol.terminal.commands.typed import TYPED_TOO_LATE, run_line
from hotcold_protocol.terminal.plain.pipes import write
from hotcold_protocol.terminal.screen import wait_screen
from hotcold_protocol.terminal.screen.keyboard import LateNumber, Repeats
from hotcold_protocol.terminal.screen.notes import exit_lines, situation
from hotcold_protocol.terminal.screen.ticker import Ticker
from hotcold_protocol.terminal.screen.window import Window
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.following import follow, result_shown
from hotcold_protocol.terminal.session.inbox import Inbox
from hotcold_protocol.terminal.session.joining import Choice
from hotcold_protocol.terminal.session.session import Phase, PlaySession
from hotcold_protocol.terminal.text import briefing
from hotcold_protocol.terminal.views import layout
from hotcold_protocol.terminal.views.desk import desk
from hotcold_protocol.terminal.views.lines import Line, paragraphs, text, wrap
from hotcold_protocol.terminal.views.scene import Frame, Scene

_NOTE_SECONDS = 6
_SLOW_SECONDS = 0.4
_ANSWER_KEYS = {"up": "too low", "down": "too high", "enter": "correct"}


def _scene(session: PlaySession) -> Scene:
    state, room = session.state, session.room
    inviting = not session.options.watching and briefing.is_open_to_newcomers(state)
    return Scene(
        state,
        session.me,
        session.client.now(),
        session.findings.check,
        tuple(session.findings.records),
        tuple(session.invitation) if inviting else (),
        room,
        session.away,
        session.game.stages,
        session.moment,
        session.stage_is_playing,
        session.findings.summary,
    )


class FullScreen:
    _session: PlaySession
    _phase: Phase

    def __init__(self) -> None:
        self._window = Window(self._frame)
        self._note, self._noted_at = "", 0.0
        self._page: tuple[str, list[str]] | None = None
        self._entered: asyncio.Queue[tuple[str, int]] = asyncio.Queue()
        self._repeats, self._late = Repeats(), LateNumber()
        self._ticker, self._choosing_reaction = Ticker(), False
        self._pending: dict[asyncio.Task[None], float] = {}
        self._latest: asyncio.Task[None] | None = None
        self._check_due = asyncio.Event()

    def say(self, sentence: str) -> None:
        self._note, self._noted_at = sentence, time.monotonic()
        self._window.redraw()

    def show(self, title: str, lines: list[str]) -> None:
        # A review can take seconds. If another line was entered meanwhile, it is no longer wanted.
        task = asyncio.current_task()
        if task in self._pending and task is not self._latest:
            return
        self._page, self._window.scroll = (title, lines), 0
        self._window.redraw()

    def connection(self, online: bool) -> None:
        self.say("Connected again." if online else "")

    async def look_for_rival(self, notes: list[str], inbox: Inbox) -> Choice:
        return await wait_screen.for_rival(notes, inbox)

    async def idle(self, notes: list[str]) -> None:
        await wait_screen.for_match(notes)

    async def run(self, session: PlaySession) -> None:
        self._session, self._phase = session, session.phase
        self._bind_keys()
        loops = (
            follow(session),
            session.inbox.follow(None),
            self._redraw_on_change(),
            self._verify_and_count(),
            self._run_entered_lines(),
        )
        await first_of(self._window.run(), *loops)
        write(*exit_lines(session))

    async def _redraw_on_change(self) -> None:
        session = self._session
        while not session.over:
            session.changed.clear()
            self._enter_phase()
            self._window.redraw()
            self._check_due.set()
            await session.changed.wait()

    def _enter_phase(self) -> None:
        """Clears what belonged to the last phase of the match, if it has changed."""
        was, now = self._phase, self._session.phase
        if was == now:
            return
        if was.open:
            self._drop_number()
        if now.open or now.match != was.match:
            self._page, self._choosing_reaction = None, False
        self._phase, self._window.scroll = now, 0

    async def _verify_and_count(self) -> None:
        """Verifies a round and fetches the records. Both wait for the server, so they have a
        task of their own and never hold up a redraw."""
        session = self._session
        while await self._check_due.wait():
            self._check_due.clear()
            await session.findings.verify()
            await session.findings.count_records()
            await session.findings.fetch_summary()
            options = session.options
            if options.watching and not options.tv and session.wall_moved:
                await result_shown(session, 0)
                await run_line(session, "/again")

    async def _run_entered_lines(self) -> None:
        """Each line is its own task, so that a guess waiting for the server holds up no key."""
        try:
            while True:
                task = asyncio.create_task(self._run_line(*await self._entered.get()))
                self._pending[task], self._latest = time.monotonic(), task
                task.add_done_callback(self._pending.pop)
        finally:
            for task in self._pending:
                task.cancel()

    async def _run_line(self, line: str, round: int) -> None:
        # A lost connection also ends `follow`, which reports it.
        with suppress(Disconnected):
            await run_line(self._session, line, round)

    def _bind_keys(self) -> None:
        window, session = self._window, self._session

        def commanding() -> bool:
            return window.typing.text.startswith("/")

        def by_key() -> bool:
            return not commanding() and session.game.turn is None

        def pressed_twice(key: str) -> bool:
            return not commanding() and self._repeats.would_repeat(key, time.monotonic())

        def choosing() -> bool:
            return self._choosing_reaction and not commanding()

        def answering() -> bool:
            busy = window.typing.text or self._page or self._guessing()
            return session.game.turn is not None and not busy

        window.bind("enter c-j", self._submit)
        for letter in ascii_letters:
            press = partial(self._press, letter.lower())
            window.bind(letter, press, by_key)
            # The first press may have begun a game, and the second must not be typed into it.
            window.bind(letter, press, partial(pressed_twice, letter.lower()))
        window.bind("?", partial(self._enter, "/help"), lambda: not commanding())
        for key in _ANSWER_KEYS:
            window.bind(key, partial(self._answer, key), answering)
        window.bind("escape", window.typing.reset)
        window.bind("escape ? q", self._close_page, lambda: self._page and not commanding())
        window.bind("enter", self._close_page, lambda: self._page and not window.typing.text)
        for keys, answer in (("y Y", "yes"), ("n N escape", "no")):
            window.bind(
                keys, partial(self._enter, answer), lambda: session.question and not commanding()
            )
        window.bind(
            "space", self._skip_stage, lambda: session.stage_is_playing and not commanding()
        )
        for number, reaction in enumerate(REACTIONS, start=1):
            window.bind(str(number), partial(self._enter, f"/{reaction}"), choosing)
        window.bind("escape", self._close_page, choosing)
        window.typing.on_text_insert += lambda _: self._typed()

    def _skip_stage(self) -> None:
        if self._session.pacer and not self._repeats.press("space", time.monotonic()):
            self._session.pacer.skip()

    def _typed(self) -> None:
        if self._session.between_rounds or self._late.going_on(time.monotonic()):
            self._drop_number()

    def _drop_number(self) -> None:
        """Digits that were typed for one round are never spent on the next."""
        typing = self._window.typing
        if typing.text and not typing.text.startswith("/"):
            typing.reset()
            self._late.digit_dropped(time.monotonic())

    def _guessing(self) -> bool:
        turn = self._session.game.turn
        return turn is not None and not turn.settings.rules.reverse

    def _offered(self) -> list[Action]:
        """The actions that have a key now. A narrow screen drops the last, so `again` is first."""
        offered = [action for action in ACTIONS if action.key and action.offered(self._session)]
        return sorted(offered, key=lambda action: action.word != "again")

    def _answer(self, key: str) -> None:
        if not self._repeats.press(key, time.monotonic()):
            self._enter(_ANSWER_KEYS[key])

    def _press(self, key: str) -> None:
        if self._repeats.press(key, time.monotonic()):
            return
        for action in self._offered():
            if action.key == key and action.word == "react":
                self._choosing_reaction = not self._choosing_reaction
            elif action.key == key:
                self._enter(f"/{action.word}")

    def _submit(self) -> None:
        self._enter_phase()
        line, now = self._window.typing.text, time.monotonic()
        repeat = self._repeats.press("enter", now)
        if self._late.going_on(now) and not line:
            self._late.finish()
            self.say(TYPED_TOO_LATE)
        elif line.startswith("/") or not self._session.counting_down:
            self._window.typing.reset()
            if line or (self._guessing() and not repeat):
                self._enter(line)

    def _enter(self, line: str) -> None:
        self._note, self._page, self._choosing_reaction = "", None, False
        self._entered.put_nowait((line, self._session.phase.round))

    def _close_page(self) -> None:
        self._page, self._window.scroll, self._choosing_reaction = None, 0, False

    def _frame(self, width: int, height: int) -> Frame:
        session = self._session
        scene = _scene(session)
        call = session.inbox.line("/")
        called = wrap(call, width, "strong hot") if call else []
        note = (called + self._note_lines(scene, width))[: height - 1]
        if self._page:
            heading, lines = self._page
            body = [text(heading, "strong accent"), *paragraphs(lines, width)]
            keys = [("↑↓", "scroll"), ("Esc", "back")]
        else:
            draw = desk if session.at_desk and not session.game.turn else layout.body
            body, keys = draw(scene, width, height + 1 - len(note)), self._keys()
        prompt = "Your guess › " if self._guessing() else "› " * bool(self._window.typing.text)
        status = layout.clock(scene) + self._connection_status()
        title = text("TV · " * session.options.tv, "strong") + layout.title(scene)
        ticker = self._ticker.draw(session, time.monotonic(), width)
        return Frame(title, status, body, note, keys, prompt, ticker)

    def _connection_status(self) -> Line:
        if not self._session.client.online:
            return text("○ reconnecting", "strong boiling")
        return text("○ no answer", "strong warm") if self._stalled() else text("● online", "good")

    def _note_lines(self, scene: Scene, width: int) -> list[Line]:
        session = self._session
        if session.question:
            return wrap(session.question.text, width, "strong boiling")
        if self._note and time.monotonic() < self._noted_at + _NOTE_SECONDS:
            return wrap(self._note, width, "strong warm")
        if self._stalled() and session.unanswered:
            waiting = "; ".join(f"{value:,}" for value in session.unanswered)
            return wrap(f"Waiting for the server to take {waiting}…", width, "warm")
        if self._stalled() and session.client.online:
            return wrap("Waiting for the server…", width, "faint")
        return wrap(situation(session, scene), width, "accent")

    def _stalled(self) -> bool:
        return any(time.monotonic() > began + _SLOW_SECONDS for began in self._pending.values())

    def _keys(self) -> list[tuple[str, str]]:
        always = [("?", "help"), ("Ctrl-C", "quit")]
        if self._session.question:
            return [("y", "yes"), ("n", "no")]
        if self._choosing_reaction:
            return [*((str(n), name) for n, name in enumerate(REACTIONS, start=1)), ("Esc", "back")]
        if self._guessing():
            claim = [("/claim", "take the win")] * self._session.may_claim
            return [("Enter", "guess"), *claim, ("/resign", "give up"), *always]
        if self._session.game.turn:
            return [("↑", "mine is higher"), ("↓", "mine is lower"), ("Enter", "correct"), *always]
        labels = {"again": "ordinary game"} if self._session.played_once else {}
        labels |= {} if self._session.may_rematch else {"again": "go there"}
        labels |= {"again": "the board"} if self._session.board_offered else {}
        labels |= racing.key_labels(self._session)
        labels |= {"mute": "unmute"} if self._session.muted else {}
        return [(action.key, labels.get(action.word, action.word)) for action in self._offered()]
