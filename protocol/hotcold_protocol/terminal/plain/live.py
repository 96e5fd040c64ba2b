"""The plain interface: a line in, lines out."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import get_args

from hotcold_protocol.rules.evolve import evolve, fold
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.commands import audience
from hotcold_protocol.terminal.commands.actions import ACTIONS
from hotcold_protocol.terminal.commands.typed import TYPED_TOO_LATE, read_action, run_line
from hotcold_protocol.terminal.plain.pipes import Lines, write
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.following import follow
from hotcold_protocol.terminal.session.inbox import Inbox
from hotcold_protocol.terminal.session.joining import BOT_OFFER_SECONDS, Choice
from hotcold_protocol.terminal.session.rematches import room_news, way_to_the_room
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.terminal.text import (
    briefing,
    commentary,
    connections,
    outcomes,
    transcript,
    words,
)
from hotcold_protocol.wire.events import AnyEvent, MatchEnded, RoundEnded, RoundStarted

# Commands that a pipe may send too early. Each is held until it applies.
_PLAYERS_TIMED = ("resign", "again", "review", "why", "share", "ghost", "histogram", "claim")
_HOSTS_TIMED = ("start", "end")
_CHOICES: dict[str, Choice] = {word: word for word in get_args(Choice)} | {"b": "bot", "q": "quit"}
_SLOW_SECONDS = 5
_MOST_FOLLOWED = 6
"""With more players than this, a round is retold by the guesses that drew a comment."""


class Plain:
    def __init__(self, lines: Lines | None = None) -> None:
        self._lines = lines or Lines()
        self._log: list[AnyEvent] = []
        self._printed = 0
        self._state: Match | None = None
        self._invited = ""
        self._input_hint = ""
        self._away: frozenset[str] = frozenset()
        self._live_beats: dict[int, int] = {}
        """For each round whose live stage was printed, how many of its beats."""
        self._notice = ""
        self._connections = ""

    def say(self, sentence: str) -> None:
        write(sentence)

    def show(self, title: str, lines: list[str]) -> None:
        write(f"{title}:", *lines)

    def connection(self, online: bool) -> None:
        write("Connected again." if online else "Connection lost. Reconnecting…")

    async def look_for_rival(self, notes: list[str], inbox: Inbox) -> Choice:
        write("Looking for a rival…", *notes)
        with _saying_after(BOT_OFFER_SECONDS, "Nobody yet. Type bot to race a bot, or wait on."):
            return await first_of(self._read_choice(), inbox.follow(write))

    async def _read_choice(self) -> Choice:
        while (line := await self._lines.peek()) is not None:
            if choice := _CHOICES.get(harmless(line).lower().lstrip("/")):
                self._lines.drop()
                return choice
            if not self._lines.typed:
                # A piped line is meant for the match. Leave it until a pairing cancels this.
                await asyncio.Event().wait()
            self._lines.drop()
            write("Type bot to race a bot, or quit.")
        return "quit"

    async def idle(self, notes: list[str]) -> None:
        write(*notes)
        await asyncio.Event().wait()

    async def run(self, session: PlaySession) -> None:
        await first_of(follow(session), session.inbox.follow(write), self._read_and_print(session))

    async def _read_and_print(self, session: PlaySession) -> None:
        while True:
            session.changed.clear()
            await self._print_new_events(session)
            self._print_connections(session)
            self._print_live_stage(session)
            self._print_audience(session)
            options = session.options
            if session.over:
                return
            if options.watching and session.state.ended and not options.tv:
                write(*await way_to_the_room(session))
                return
            if session.options.watching:
                await session.changed.wait()
                continue
            self._prompt(session)
            line = await first_of(self._lines.peek(), _next_change(session))
            if line == "" or session.changed.is_set():
                continue
            if self._must_wait(session, line):
                await session.changed.wait()
            elif line is None or self._left_over(session, line):
                return
            else:
                self._lines.drop()
                with _saying_after(_SLOW_SECONDS, "No answer from the server yet. Still trying…"):
                    await run_line(session, line, self._round_of_line(session))

    async def _print_new_events(self, session: PlaySession) -> None:
        """Prints the events not yet printed. A new match or a rollback starts from the first."""
        while True:
            if self._log is not session.game.events:
                self._log, self._printed, self._state, self._input_hint = (
                    session.game.events,
                    0,
                    None,
                    "",
                )
                self._live_beats = {}
            if self._printed >= len(self._log):
                # The library's state also has any name that was erased since it was printed.
                self._state = session.state
                return
            event, before = self._log[self._printed], self._state
            self._printed += 1
            if isinstance(event, RoundEnded):
                await session.findings.verify()
                # `verify` fetched the clues that were hidden, so fold them again.
                self._state = fold(self._log[: self._printed])
            else:
                self._state = evolve(before, event)
            me, check = session.me, session.findings.check
            lines = transcript.describe_in_full(
                event, before, self._state, session.state, me, check
            )
            next_number = isinstance(event, RoundStarted) and event.round > 1
            if next_number and self._lines.typed and session.game.turn:
                self._drop_late_number(session)
            if isinstance(event, RoundEnded):
                await self._print_round(session, event, lines)
            else:
                write(*lines)
            if isinstance(event, MatchEnded):
                await session.findings.fetch_summary()
                if session.findings.summary:
                    write(*commentary.why(session.state, session.findings.summary, me))
                await session.findings.count_records()
                write(*session.findings.records)

    def _drop_late_number(self, session: PlaySession) -> None:
        """What a person typed before they were told of a round was not meant for it."""
        dropped = self._lines.drop_unread()
        if (line := self._lines.ready) and read_action(session, line) is None:
            self._lines.drop()
            dropped = True
        if dropped:
            write(TYPED_TOO_LATE)

    async def _print_round(
        self, session: PlaySession, ended: RoundEnded, results: list[str]
    ) -> None:
        """Prints a round's results, and what follows from them. A spectator who could not see the
        round live is first told how it went."""
        state, number, staged = session.state, ended.round, ended.secret is not None
        unseen = not state.seated(session.me) and number not in self._live_beats
        if staged and unseen and (stage := await session.stage_of(number)) and stage.beats:
            crowded = len(stage.players) > _MOST_FOLLOWED
            story = [commentary.beat_line(state, b) for b in stage.beats if b.says or not crowded]
            write(f"Round {number}, as it was played:", *story)
        write(*results)
        if staged and ended.results[1:] and (stage := await session.stage_of(number)):
            write(*commentary.after_round(state, stage))

    def _print_live_stage(self, session: PlaySession) -> None:
        moment = session.moment
        if moment and moment.stage.live and session.phase.open:
            fresh = moment.beats[self._live_beats.get(moment.stage.round, 0) :]
            self._live_beats[moment.stage.round] = len(moment.beats)
            shown = (beat for beat in fresh if beat.value is not None and beat.player != session.me)
            write(*(commentary.beat_line(session.state, beat) for beat in shown))

    def _print_audience(self, session: PlaySession) -> None:
        state = session.state
        write(*(audience.reaction_text(state, one) for one in audience.take_reactions(session)))
        # A rematch inherits its view links, so no event there tells of them.
        notice = audience.view_notice(state, session.me)
        if notice and notice != self._notice:
            write(f"{notice}: its holders see clues live.")
        self._notice = notice

    def _print_connections(self, session: PlaySession) -> None:
        state, was = session.state, self._away
        self._away = session.away - {session.me}
        for player in sorted(self._away - was):
            write(f"{words.name(state, player)} is not connected.")
        for player in sorted(was - self._away):
            if not state.ended and (state.seated(player) or player == state.host):
                write(f"{words.name(state, player)} is connected.")
        # The figures change with every guess, so only a change of grade is worth a line.
        grades = connections.of_race(state, session.me, frozenset(), figures=False)
        if state.round and grades and grades != self._connections:
            self._connections = grades
            write(f"{connections.of_race(state, session.me, self._away)}.")

    def _prompt(self, session: PlaySession) -> None:
        state = session.state
        if self._invited != state.code and session.hosting and briefing.is_open_to_newcomers(state):
            self._invited = state.code
            write(*session.invitation)
        if (hint := _input_hint(session)) != self._input_hint:
            self._input_hint = hint
            write(*filter(None, [hint]))

    def _must_wait(self, session: PlaySession, line: str | None) -> bool:
        """Whether to hold a line until it applies, as with a guess piped in before its round."""
        state = session.state
        named = read_action(session, line) if line else None
        if self._lines.typed:
            # Between two rounds a number is not held, since it may be meant for the last one.
            first_countdown = session.counting_down and not session.between_rounds
            return line is not None and not (named or session.question) and first_countdown
        if named:
            timed = _PLAYERS_TIMED + _HOSTS_TIMED * session.hosting
            if named[0].word not in timed or named[0].offered(session):
                return False
        elif line and not session.seated:
            return False
        # Holding a line for a round that only this player can start would block for ever.
        stuck = session.may_start and state.settings.manual_start
        if state.ended or session.game.turn or stuck or not (session.seated or session.hosting):
            return False
        return line is not None or state.round is None or not state.round.open

    def _round_of_line(self, session: PlaySession) -> int | None:
        """A number typed between two rounds is for the one that ended, which refuses it."""
        ended = outcomes.last_ended(session.state)
        return ended.round if ended and session.between_rounds else None

    def _left_over(self, session: PlaySession, line: str) -> bool:
        """Whether a pipe has more guesses than the match had use for."""
        done = not (session.seated or session.hosting)
        guess = line.strip() and read_action(session, line) is None
        return bool(done and guess and not self._lines.typed)


@contextmanager
def _saying_after(seconds: float, sentence: str) -> Iterator[None]:
    timer = asyncio.get_running_loop().call_later(seconds, write, sentence)
    try:
        yield
    finally:
        timer.cancel()


async def _next_change(session: PlaySession) -> str:
    await session.changed.wait()
    return ""


def _input_hint(session: PlaySession) -> str:
    """What to type now."""
    state = session.state
    if session.question:
        return session.question.text
    if session.may_claim:
        return "Your rival has gone. Type claim to take the win, or play on."
    if session.game.turn:
        reverse = state.settings.rules.reverse
        return f"{'Answer too low, too high or correct' if reverse else 'Type a number'}, or help."
    if state.ended or session.may_start or (session.hosting and not session.seated):
        offered = [action.word for action in ACTIONS if action.key and action.offered(session)]
        ordinary = session.played_once and "again" in offered
        after = " This number is played only once, so again starts an ordinary game." * ordinary
        news = room_news(session, "type again")
        return f"{news} You can type: {', '.join(offered)}.{after}".lstrip()
    if session.counting_down or not session.seated:
        return ""
    if state.round and state.round.open:
        return "" if state.round.photo_finish else "Waiting for the round to end."
    if state.created.table and state.round is None and not state.own_pace:
        return briefing.waiting_at_table(state.created.table.wait_ms)
    awaited = "the next round" if state.round else "the start"
    return f"Waiting for {awaited}." + " If the host has gone, type takeover." * bool(state.host)
