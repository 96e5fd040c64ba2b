"""The events of one decision while it is being made, and the shapes that a decision takes."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVar

from msgspec import Struct

from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import Event


class Repeat(Struct, frozen=True):
    """The log already holds this command, at `seq`."""

    seq: int


class Stamped(Protocol):
    """A state that knows its log's code, and the number and time of the last event in it."""

    @property
    def code(self) -> str: ...
    @property
    def seq(self) -> int: ...
    @property
    def at(self) -> int: ...


S = TypeVar("S", bound=Stamped)
E = TypeVar("E")


class DraftOf(Generic[S, E]):
    """Collects events, so that a rule can add one and then look at the state that follows.

    Matches and tournaments each have a subclass, which names their reducer.
    """

    __slots__ = ("_folded", "_state", "draw", "events", "now")
    _evolve: Callable[[S, E], S]

    def __init__(self, state: S, now: int, draw: Draw) -> None:
        self._state = state
        self._folded = 0
        self.events: list[E] = []
        # A log's time never goes back, even if this node's clock is behind the last writer's.
        self.now = now if now > state.at else state.at
        self.draw = draw

    @property
    def state(self) -> S:
        """The state after the events so far. It is folded only if a rule asks."""
        while self._folded < len(self.events):
            self._state = self._evolve(self._state, self.events[self._folded])
            self._folded += 1
        return self._state

    def stamp(self) -> tuple[str, int, int]:
        """The first three fields of the next event: the code, `seq` and `at`."""
        state = self._state
        return state.code, state.seq + 1 + len(self.events) - self._folded, self.now

    def add(self, event: E) -> None:
        self.events.append(event)


class Draft(DraftOf[Match, Event]):
    """A decision about a match."""

    __slots__ = ()
    _evolve = staticmethod(evolve)
