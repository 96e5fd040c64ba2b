"""A replay on the full screen: pause, step both ways, and change speed."""

import asyncio

from hotcold_protocol.terminal.screen.window import Window
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.playback import Playback
from hotcold_protocol.terminal.text import transcript
from hotcold_protocol.terminal.views import layout
from hotcold_protocol.terminal.views.lines import text
from hotcold_protocol.terminal.views.scene import Frame, Scene
from hotcold_protocol.wire.events import RoundEnded

_TICK_MS = 50
_RESULTS_MS = 2_000
_SLOWEST, _FASTEST = 1 / 8, 1024
_BAR = 16


class Replay:
    def __init__(self, playback: Playback, speed: float, paused: bool = False) -> None:
        self._playback, self._speed = playback, speed
        self._paused = paused
        self._waited_ms = 0.0
        self._window = window = Window(self._frame)
        window.ignore_typing()
        window.bind("space", self._toggle)
        window.bind("left", lambda: self._jump(self._playback.position - 1))
        window.bind("right", lambda: self._jump(self._playback.position + 1))
        window.bind("n", lambda: self._go_to_round(1))
        window.bind("p", lambda: self._go_to_round(-1))
        window.bind("home", lambda: self._jump(0))
        window.bind("end", lambda: self._jump(len(playback.events)))
        window.bind("+ =", lambda: self._change_speed(2))
        window.bind("-", lambda: self._change_speed(0.5))
        window.bind("q", window.close)

    async def run(self) -> None:
        await first_of(self._window.run(), self._play(), self._analyse())

    async def _analyse(self) -> None:
        await self._playback.analyse()
        await asyncio.Event().wait()

    async def _play(self) -> None:
        playback = self._playback
        while True:
            await asyncio.sleep(_TICK_MS / 1000)
            if self._paused or playback.finished:
                continue
            self._waited_ms += _TICK_MS * self._speed
            while not playback.finished and self._waited_ms >= (pause := self._pause_ms()):
                self._waited_ms -= pause
                playback.seek(playback.position + 1)
                self._window.redraw()

    def _pause_ms(self) -> int:
        """The wait before the next event. Results get one even if no countdown follows."""
        playback = self._playback
        results = isinstance(playback.events[playback.position], RoundEnded)
        hidden = results and not playback.state.settings.countdown_seconds
        more = len(playback.state.rounds) < playback.state.settings.rounds
        return _RESULTS_MS if hidden and more else playback.pause_ms

    def _toggle(self) -> None:
        if self._playback.finished:
            self._jump(0)
        self._paused = not self._paused

    def _jump(self, position: int) -> None:
        self._playback.seek(position)
        self._paused, self._waited_ms = True, 0

    def _go_to_round(self, step: int) -> None:
        """Unlike a jump, this leaves a replay playing if it was."""
        self._playback.seek(self._playback.round_start(step))
        self._waited_ms = 0

    def _change_speed(self, factor: float) -> None:
        self._speed = max(_SLOWEST, min(self._speed * factor, _FASTEST))

    def _frame(self, width: int, height: int) -> Frame:
        playback = self._playback
        state, done, total = playback.state, playback.position + 1, len(playback.events)
        now = state.at + int(min(self._waited_ms, playback.pause_ms))
        summary = playback.summary if state.ended else None
        scene = Scene(
            state,
            None,
            now,
            playback.check,
            stages=playback.stages,
            moment=playback.moment,
            summary=summary,
        )
        doing = "end" if playback.finished else "paused" if self._paused else "playing"
        status = layout.clock(scene) + text(f"{doing} ×{self._speed:g}", "accent")
        filled = _BAR * done // total
        told = transcript.describe(playback.events[playback.position], playback.before, state, None)
        note = [("accent", "━" * filled), ("faint", f"{'─' * (_BAR - filled)} {done}/{total}  ")]
        note += text(told[-1 if state.ended else 0] if told else "")
        toggle = "again" if playback.finished else "play" if self._paused else "pause"
        keys = [("Space", toggle), ("← →", "step")]
        keys += [("p n", "round")] * (state.settings.rounds > 1)
        keys += [("+ -", "speed"), ("Home End", "jump")]
        body = layout.body(scene, width, height)
        return Frame(layout.title(scene), status, body, [note], [*keys, ("q", "quit")])
