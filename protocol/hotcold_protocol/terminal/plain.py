"""The plain interface: a line in, lines out."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from hotcold_protocol.rules.evolve import evolve, fold
from hotcold_protocol.rules.names import harmless
from hotcold_protocol.rules.seating import why_no_seat
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal import story
from hotcold_protocol.terminal.actions import ACTIONS
from hotcold_protocol.terminal.entrances import BOT_OFFER_SECONDS
from hotcold_protocol.terminal.pipes import Lines, write
from hotcold_protocol.terminal.sitting import Sitting
from hotcold_protocol.terminal.typed import carry_out, read_action
from hotcold_protocol.terminal.waiting import first_of
from hotcold_protocol.wire.events import AnyEvent, MatchEnded, RoundEnded

# The commands that do not apply now only because their moment has not come.
_PLAYERS_TIMED = ("resign", "again", "review", "share", "ghost", "histogram")
_HOSTS_TIMED = ("start", "end")
_SLOW_SECONDS = 5


class Plain:
    def __init__(self) -> None:
        self._lines = Lines()
        self._log: list[AnyEvent] = []
        self._told = 0
        self._state: Match | None = None
        self._invited = ""
        self._cue = ""

    def say(self, sentence: str) -> None:
        write(sentence)

    def show(self, title: str, lines: list[str]) -> None:
        write(f"{title}:", *lines)

    def connection(self, online: bool) -> None:
        write("Connected again." if online else "Connection lost. Reconnecting…")

    async def wants_bot(self, notes: list[str]) -> bool:
        write("Looking for a rival…", *notes)
        with _saying_after(BOT_OFFER_SECONDS, "Nobody yet. Type bot to race a bot, or wait on."):
            while (line := await self._lines.peek()) is not None:
                word = harmless(line).lower().lstrip("/")
                if word in ("bot", "b", "quit", "q"):
                    self._lines.drop()
                    return word.startswith("b")
                if not self._lines.typed:
                    # The line is for the match, so it waits for the pairing to cancel this.
                    await asyncio.Event().wait()
                self._lines.drop()
                write("Type bot to race a bot, or quit.")
            return False

    async def run(self, sitting: Sitting) -> None:
        await first_of(sitting.follow(), self._converse(sitting))

    async def _converse(self, sitting: Sitting) -> None:
        while True:
            sitting.stirred.clear()
            await self._catch_up(sitting)
            if sitting.over or (sitting.visit.watching and sitting.state.ended):
                return
            if sitting.visit.watching:
                await sitting.stirred.wait()
                continue
            self._prompt(sitting)
            line = await first_of(self._lines.peek(), _stirring(sitting))
            if line == "" or sitting.stirred.is_set():
                continue
            if self._must_wait(sitting, line):
                await sitting.stirred.wait()
            elif line is None or self._left_over(sitting, line):
                return
            else:
                self._lines.drop()
                with _saying_after(_SLOW_SECONDS, "No answer from the server yet. Still trying…"):
                    await carry_out(sitting, line)

    async def _catch_up(self, sitting: Sitting) -> None:
        """Tells what has not been told: everything, in a new match or after a rollback."""
        while True:
            if self._log is not sitting.game.events:
                self._log, self._told, self._state, self._cue = sitting.game.events, 0, None, ""
            if self._told >= len(self._log):
                return
            event, before = self._log[self._told], self._state
            self._told += 1
            if isinstance(event, RoundEnded):
                await sitting.verify()
                # Clues that were told in part are whole now.
                self._state = fold(self._log[: self._told])
            else:
                self._state = evolve(before, event)
            me, check = sitting.me, sitting.check
            write(*story.tell_all(event, before, self._state, sitting.state, me, check))
            if isinstance(event, MatchEnded):
                await sitting.count_records()
                write(*sitting.records)

    def _prompt(self, sitting: Sitting) -> None:
        state = sitting.state
        if self._invited != state.code and sitting.hosting and why_no_seat(state) is None:
            self._invited = state.code
            write(*sitting.invitation)
        if (cue := _cue(sitting)) != self._cue:
            self._cue = cue
            write(*filter(None, [cue]))

    def _must_wait(self, sitting: Sitting, line: str | None) -> bool:
        """Whether a line came ahead of its time, as the lines of a pipe do."""
        state = sitting.state
        named = read_action(sitting, line) if line else None
        if self._lines.typed:
            return line is not None and named is None and sitting.counting_down
        if named:
            timed = _PLAYERS_TIMED + _HOSTS_TIMED * sitting.hosting
            if named[0].word not in timed or named[0].offered(sitting):
                return False
        elif line and not sitting.seated:
            return False
        # Nothing would end a wait for a round that only this player can start.
        stuck = sitting.may_start and state.settings.manual_start
        if state.ended or sitting.game.turn or stuck or not (sitting.seated or sitting.hosting):
            return False
        return line is not None or state.round is None or not state.round.open

    def _left_over(self, sitting: Sitting, line: str) -> bool:
        """Whether a pipe has more guesses than the match had use for."""
        done = not (sitting.seated or sitting.hosting)
        guess = line.strip() and read_action(sitting, line) is None
        return bool(done and guess and not self._lines.typed)


@contextmanager
def _saying_after(seconds: float, sentence: str) -> Iterator[None]:
    timer = asyncio.get_running_loop().call_later(seconds, write, sentence)
    try:
        yield
    finally:
        timer.cancel()


async def _stirring(sitting: Sitting) -> str:
    await sitting.stirred.wait()
    return ""


def _cue(sitting: Sitting) -> str:
    """What to type now."""
    state = sitting.state
    if state.call and state.host == sitting.me:
        return "Type takeover to stay the host."
    if sitting.game.turn:
        reverse = state.settings.rules.reverse
        return f"{'Answer too low, too high or correct' if reverse else 'Type a number'}, or help."
    if state.ended or sitting.may_start or (sitting.hosting and not sitting.seated):
        offered = [action.word for action in ACTIONS if action.key and action.offered(sitting)]
        ordinary = sitting.played_once and "again" in offered
        after = " This number is played only once, so again starts an ordinary game." * ordinary
        return f"You can type: {', '.join(offered)}.{after}"
    if sitting.counting_down or not sitting.seated:
        return ""
    if state.round and state.round.open:
        return "Waiting for the round to end."
    return "Waiting for the start. If the host has gone, type takeover."
