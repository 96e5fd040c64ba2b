"""The events of one decision while it is being made, and the shapes that a decision takes."""

from msgspec import Struct

from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import Event


class Repeat(Struct, frozen=True):
    """The log already holds this command, at `seq`."""

    seq: int


class Draft:
    """Collects events, so that a rule can add one and then look at the state that follows."""

    __slots__ = ("_folded", "_state", "draw", "events", "now")

    def __init__(self, state: Match, now: int, draw: Draw) -> None:
        self._state = state
        self._folded = 0
        self.events: list[Event] = []
        # Nodes' clocks differ, and the log's time never goes back.
        self.now = now if now > state.at else state.at
        self.draw = draw

    @property
    def state(self) -> Match:
        """The state after the events so far. It is folded only if a rule asks."""
        while self._folded < len(self.events):
            self._state = evolve(self._state, self.events[self._folded])
            self._folded += 1
        return self._state

    def stamp(self) -> tuple[str, int, int]:
        """The `match`, `seq` and `at` of the next event."""
        state = self._state
        return state.code, state.seq + 1 + len(self.events) - self._folded, self.now

    def add(self, event: Event) -> None:
        self.events.append(event)
