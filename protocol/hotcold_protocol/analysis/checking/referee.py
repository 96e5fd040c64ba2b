"""Plays a log again through the rules, and objects to the first event that they would not give.

A round whose secret is not revealed is played with a stand-in secret and stand-in guesses. That
still checks its counts, attempts and ranks, though not its clues.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from msgspec.structs import replace

from hotcold_protocol.analysis.checking.causes import Cause, causes, opening
from hotcold_protocol.analysis.checking.difference import difference, type_of
from hotcold_protocol.rules.decide import NOBODY, Tick, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.fairness import Draw, commitment
from hotcold_protocol.rules.game.modes import settings_fault
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import view
from hotcold_protocol.wire import events as e
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import LOG_VERSION, REVISION


class Objection(Exception):
    """Event `seq` is wrong, for the reason in `why`."""

    def __init__(self, seq: int, why: str) -> None:
        super().__init__(seq, why)
        self.seq, self.why = seq, why


class GuessLeftOut(Objection):
    """A finished round's clue has no guess. That is how it is sent while the round is open."""


class Referee:
    """`state` is what the rules make of the events checked so far, secrets included. `due` holds
    the rest of their last decision, which the log must go on with."""

    def __init__(self, events: Sequence[e.AnyEvent]) -> None:
        created = events[0]
        if not isinstance(created, e.MatchCreated):
            raise Objection(1, "a log begins with match_created")
        if not 1 <= created.version <= LOG_VERSION:
            raise Objection(1, f"its format is {created.version}: update hotcold to check it")
        if not 1 <= created.revision <= REVISION:
            raise Objection(
                1, f"its rules are of revision {created.revision}: update hotcold to check it"
            )
        if fault := settings_fault(created.settings):
            raise Objection(1, fault)
        sealed = created.kind == "daily" or bool(created.table and created.table.own_pace)
        if sealed != (created.sealed_until is not None):
            raise Objection(1, "a daily number or an own-pace table is sealed, and no other match")
        self._settings = created.settings
        self._endings = _endings(events)
        self._started = 0
        self._blind = False
        # The player of a sealed match is shown its secrets, and nobody else is shown a guess.
        self._may_be_sealed = sealed and not any(
            isinstance(event, e.Clue) and event.value is not None for event in events
        )
        opened = decide(None, NOBODY, opening(created, events), created.at, self._draw())
        assert isinstance(opened, list)
        self.state: Match = evolve(None, opened[0])
        self.due = deque(opened[1:])

    def check(self, event: e.AnyEvent) -> None:
        """Takes the log's next event, or raises an `Objection`."""
        if isinstance(event, e.UnknownEvent):
            self.state = evolve(self.state, event)
            return
        if not self.due:
            self.due.extend(self._decide(event))
        ruled = self.due.popleft()
        if ruled.seq != event.seq:
            # An unknown event came in between.
            ruled = replace(ruled, seq=event.seq)
        if isinstance(event, e.RoundStarted) and isinstance(ruled, e.RoundStarted):
            self._open_round(event)
        if event != ruled and (why := difference(*self._comparable(event, ruled))):
            raise Objection(event.seq, why)
        self.state = evolve(self.state, ruled)

    def _decide(self, event: e.Event) -> list[e.Event]:
        """The decision that this event begins. As always, what is overdue comes first."""
        state, why = self.state, "nothing that came before leads to it"
        if isinstance(event, e.PlayerJoined) and event.level:
            # The host seats a bot even in a locked room, under an id that no viewer can derive.
            state = replace(state, locked=False)
        elif isinstance(event, e.Clue) and self._blind:
            event = replace(event, value=self._stand_in_guess(event))
        elif isinstance(event, e.Clue) and event.value is None:
            raise GuessLeftOut(event.seq, "its guess is left out")
        tick: Cause = NOBODY, Tick()
        decisions = []
        for sender, command in (tick, *causes(state, event)):
            decision = decide(state, sender, command, event.at, self._draw())
            if isinstance(decision, Refusal):
                why = f"the rules refuse it ({decision.message.removesuffix('.')})"
            elif not isinstance(decision, list):
                why = f"it repeats event {decision.seq}"
            elif decision:
                if isinstance(command, Tick) or decision[0] == event:
                    return decision
                decisions.append(decision)
        if not decisions:
            raise Objection(event.seq, why)
        return decisions[0]

    def _stand_in_guess(self, clue: e.Clue) -> int:
        hunt = self.state.round.hunts.get(clue.player) if self.state.round else None
        misses = len(hunt.clues) if hunt else 0
        return self._settings.low + (0 if clue.status == "found" else misses + 1)

    def _draw(self) -> Draw:
        """Draws the secrets and salts that the coming rounds reveal, and zeros where none do."""
        numbers = chain(self._revealed(), repeat(0))
        return lambda _: next(numbers)

    def _revealed(self) -> Iterator[int]:
        for ended in self._endings[self._started :]:
            if ended and ended.secret is not None and ended.salt and _is_salt(ended.salt):
                yield from (ended.secret - self._settings.low, int(ended.salt, 16))
            else:
                yield from (0, 0)

    def _open_round(self, started: e.RoundStarted) -> None:
        """Checks the commitment before any clue, so that a changed secret is not blamed on one."""
        ended = self._endings[self._started]
        self._started += 1
        if self._settings.rules.reverse:
            return
        if not re.fullmatch("[0-9a-f]{64}", started.commitment or ""):
            raise Objection(started.seq, "it has no SHA-256 commitment")
        self._blind = ended is None or (ended.secret is None and self._may_hide(ended))
        if ended is None or self._blind:
            return
        if ended.secret is None or ended.salt is None:
            raise Objection(ended.seq, "it does not reveal the secret and the salt")
        if not self._settings.low <= ended.secret <= self._settings.high:
            raise Objection(ended.seq, "its secret is outside the range")
        if not _is_salt(ended.salt):
            raise Objection(ended.seq, "its salt is not 32 hex digits")
        if commitment(ended.salt, ended.secret) != started.commitment:
            raise Objection(
                ended.seq,
                f"its secret and salt do not give the commitment of event {started.seq} "
                f"({type_of(started)}), so one of the three was changed",
            )

    def _may_hide(self, ended: e.RoundEnded) -> bool:
        """Even its player is not shown the number at which an own-pace table was closed."""
        cut_short = ended is self._endings[-1] and not any(row.found for row in ended.results)
        return self._may_be_sealed or (self.state.own_pace and cut_short)

    def _comparable(self, event: e.Event, ruled: e.Event) -> tuple[e.Event, e.Event]:
        """Both events, without what a viewer is not sent and what nobody can judge."""
        sealed_until = self.state.created.sealed_until or 0
        if isinstance(event, e.PlayerJoined | e.PlayerRenamed) and type(ruled) is type(event):
            return event, replace(ruled, name=event.name)
        if isinstance(event, e.Clue) and isinstance(ruled, e.Clue):
            return (_progress(event), _progress(ruled)) if self._blind else (event, ruled)
        if isinstance(event, e.RoundStarted) and isinstance(ruled, e.RoundStarted) and self._blind:
            ruled = replace(ruled, commitment=event.commitment)
        now = sealed_until - 1 if self._blind else sealed_until
        return event, view(ruled, "spectator", self.state, now)


def _endings(events: Sequence[e.AnyEvent]) -> list[e.RoundEnded | None]:
    """For each `round_started` in turn, the `round_ended` that follows it, if one does."""
    endings: list[e.RoundEnded | None] = []
    for event in events:
        if isinstance(event, e.RoundStarted):
            endings.append(None)
        elif isinstance(event, e.RoundEnded) and endings and endings[-1] is None:
            endings[-1] = event
    return endings


def _is_salt(text: str) -> bool:
    return re.fullmatch("[0-9a-f]{32}", text) is not None


def _progress(clue: e.Clue) -> e.Clue:
    return replace(clue, value=None, direction=None, temperature=None, trend=None, possible=None)
