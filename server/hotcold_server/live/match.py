"""One match on this node: commands are decided, appended, and only then told to anyone.

`state` and `events` hold nothing that the log has not accepted. A batch is decided on a state
of its own, which is dropped if the append does not go in.
"""

import asyncio
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from hotcold_protocol.rules.clock import IDLE_MS
from hotcold_protocol.rules.decide import NOBODY, Decision, MatchCommand, Tick, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Clue, Event
from hotcold_protocol.wire.replies import Refusal, relayed_refusal
from hotcold_protocol.wire.reports import Review
from hotcold_server.live.alarm import Alarm
from hotcold_server.live.audience import Audience
from hotcold_server.logs import log
from hotcold_server.store import keys
from hotcold_server.store.log import (
    Append,
    Damaged,
    Request,
    Result,
    Step,
    head_of,
    indexes,
    is_last_page,
    read_steps,
)

if TYPE_CHECKING:
    from hotcold_server.live.matches import Matches

BATCH = 256
STARVED_SECONDS = 2.0
TICK = Tick()

Reply = Callable[[Any, Decision], None]
"""Called with a command and what came of it, once the log has confirmed that."""


def _unheeded(command: MatchCommand, decision: Decision) -> None:
    pass


class LiveMatch:
    def __init__(self, code: str, matches: "Matches") -> None:
        self.code = code
        self.partition = keys.partition(code)
        self.state: Match | None = None
        self.events: list[Event] = []
        """Only ever appended to. A log that rolled back gets a new list."""
        # With no cycle, a dropped match is freed at once, not at some later full collection.
        self.audience = Audience(weakref.proxy(self), matches)
        self.alarm = Alarm(weakref.proxy(self), matches)
        self.reviews: dict[int, asyncio.Task[Review]] = {}
        self.listening = False
        self.busy = False
        self.checked_at = time.monotonic()
        self._matches = matches
        self._stream = keys.stream(code)
        self._head = ""
        self._queue: list[tuple[Player, MatchCommand, Reply]] = []
        self._decisions: list[Decision] = []
        self._steps: list[Step] = []
        self._losing_since: float | None = None
        self._rewritten = self._reread = self._reindex = self._damage_logged = False

    def submit(self, sender: Player, command: MatchCommand, reply: Reply) -> None:
        """Queues a command. Those that gather behind one append go out together in the next."""
        self._queue.append((sender, command, reply))
        if not self.busy:
            self.busy = True
            self._matches.committer.add(self)

    async def ask(self, sender: Player, command: MatchCommand) -> Match:
        """Submits a command, and gives the state after it. A refusal is raised."""
        answer: asyncio.Future[Match | Refusal] = asyncio.get_running_loop().create_future()

        def reply(_: MatchCommand, decision: Decision) -> None:
            outcome = decision if isinstance(decision, Refusal) else self.state
            assert outcome
            if not answer.done():
                answer.set_result(outcome)

        self.submit(sender, command, reply)
        outcome = await answer
        if isinstance(outcome, Refusal):
            raise relayed_refusal(outcome.code, outcome.message)
        return outcome

    async def current(self, reindex: bool = False) -> Match:
        """The state at the log's head. `reindex` also writes its time to wake afresh."""
        self._reindex |= reindex
        # With no viewer there is no subscription, so word of an erased name would not have come.
        self._reread |= not (reindex or self.busy or len(self.audience))
        return await self.ask(NOBODY, TICK)

    def check(self) -> None:
        """Catches up with the log, and adds whatever has fallen due."""
        if len(self._queue) == len(self._decisions):
            self.submit(NOBODY, TICK, _unheeded)

    def hear(self, announcement: bytes) -> None:
        """Takes another node's append straight from pub/sub, if it is exactly the next one."""
        head, *stored = announcement.split(b"\n")
        if not stored:
            self._rewritten = True
        elif head != self._head.encode():
            if self._has(head, stored[0]):
                return
        elif self._steps:
            # Either it is this node's own append, or that one is about to be given what it missed.
            return
        elif not self.busy:
            with suppress(Damaged):
                self._accept(read_steps(self.code, self.state, stored))
                return
        self.check()

    @property
    def awaited(self) -> bool:
        """Whether a player will be told that something in this batch is stored."""
        return any(sender is not NOBODY for sender, _, _ in self._queue[: len(self._decisions)])

    def prepare(self, now: int) -> Request:
        """Decides the queued commands, each on the state that the one before would leave."""
        if self._rewritten or (self._reread and not len(self.audience)):
            self._start_over()
        self._reread = False
        state, reindex = self.state, self._reindex
        events: list[Event] = []
        for sender, command, _ in self._queue[:BATCH]:
            decision = self._decide(state, sender, command, now)
            self._decisions.append(decision)
            if type(decision) is list:
                for event in decision:
                    state = evolve(state, event)
                    self._steps.append((event, state))
                    events.append(event)
                    reindex = reindex or type(event) is not Clue
        append = Append(self._stream, self._head, len(events), self.listening)
        # A mere guess puts off only the closing of an idle match. That is not written: the match
        # then wakes early, once, finds nothing due, and is given its true time.
        if reindex or (events and self.alarm.due(state) != self.alarm.at):
            unended = state is not None and state.ended is None
            wake = (self.alarm.due(state) or state.at + IDLE_MS) if state and unended else None
            append.index = indexes(self.code, state, wake, self._ends_now(state))
        return self.partition, append, events

    def settle(self, result: Result, now: float) -> None:
        """Acts on what the store said of the prepared batch. `now` is `time.monotonic()`."""
        decisions, steps = self._decisions, self._steps
        self._decisions, self._steps = [], []
        self.checked_at = now
        if result == "accepted":
            if steps:
                if self._ends_now(steps[-1][1]):
                    self._matches.on_end(steps[-1][1])
                self._accept(steps)
            self._reindex &= len(self._queue) > len(decisions)
            self._answer(decisions)
        elif isinstance(result, Refusal):
            self._fail(result)
        else:
            self._matches.metrics.conflicts += bool(steps)
            self._catch_up(result, asked=len(decisions))
        self.busy = bool(self._queue)
        if self.busy:
            self._matches.committer.add(self)

    def _decide(
        self, state: Match | None, sender: Player, command: MatchCommand, now: int
    ) -> Decision:
        try:
            return decide(state, sender, command, now, self._matches.draw)
        except Exception:
            log.exception("decision_failed", match=self.code)
            return Damaged(self.code, "it breaks the rules")

    def _answer(self, decisions: list[Decision]) -> None:
        """Answers the first commands of the queue, which were decided at the log's head."""
        batch, self._queue = self._queue[: len(decisions)], self._queue[len(decisions) :]
        self._losing_since = None
        if self.audience.suspended:
            self.audience.resume({sender.id for sender, _, _ in batch})
        for (_, command, reply), decision in zip(batch, decisions, strict=True):
            reply(command, decision)

    def _fail(self, refusal: Refusal) -> None:
        """Refuses all that is queued, so that nothing waits out a second timeout."""
        queue, self._queue, self._losing_since = self._queue, [], None
        for _, command, reply in queue:
            reply(command, refusal)

    def _catch_up(self, result: str | list[bytes], asked: int) -> None:
        """The head was not the expected one. The commands stay queued, to be decided again."""
        if result == "rolled_back":
            self._matches.metrics.rollbacks += 1
            log.warning("log_rolled_back", match=self.code, had=self._head)
            self._start_over()
            return
        try:
            if not isinstance(result, list):
                raise Damaged(self.code, "its key is not a stream")
            self._accept(read_steps(self.code, self.state, result))
        except Damaged as damage:
            if not self._damage_logged:
                self._damage_logged = True
                log.error("log_damaged", match=self.code, why=damage.message)
            self.alarm.clear()
            self._fail(damage)
            return
        if is_last_page(result):
            self._answer_reads(asked)

    def _answer_reads(self, asked: int) -> None:
        """The state is now the head as of that append, so what adds nothing needs no other."""
        now, reads = self._matches.clock(), []
        for sender, command, _ in self._queue[: 0 if self._reindex else asked]:
            decision = self._decide(self.state, sender, command, now)
            if decision and isinstance(decision, list):
                break
            reads.append(decision)
        if reads:
            self._answer(reads)
            return
        self._losing_since = self._losing_since or self.checked_at
        if self.checked_at - self._losing_since > STARVED_SECONDS:
            self._fail(Refusal("unavailable", "This match is very busy. Send that again."))

    def _accept(self, steps: list[Step]) -> None:
        if not steps:
            raise Damaged(self.code, "its stream is out of order")
        for event, _ in steps:
            self.events.append(event)
        self.state = steps[-1][1]
        self._head = head_of(self.state)
        self.audience.tell(steps)
        self.alarm.set()

    def _has(self, head: bytes, following: bytes) -> bool:
        """Whether this very event is held after that head: an announcement is then old news."""
        seq = head.partition(b"-")[0] or b"0"
        known = seq.isdigit() and int(seq) < len(self.events)
        return known and encode(self.events[int(seq)]) == following

    def _ends_now(self, state: Match | None) -> bool:
        return bool(state and state.ended and not (self.state and self.state.ended))

    def _start_over(self) -> None:
        self.state, self.events, self._head, self._rewritten = None, [], "", False
        self.reviews.clear()
        self.audience.suspend()
        self.alarm.set()
