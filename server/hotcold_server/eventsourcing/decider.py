"""A decider is the rules of one kind of stream, as pure functions. This package runs them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar


class Stamped(Protocol):
    """An event is a msgspec struct with its number in the stream, from 1, and its time in ms."""

    @property
    def seq(self) -> int: ...
    @property
    def at(self) -> int: ...


class Folded(Protocol):
    """A state names its stream and its last event, and `ended` is true once it is finished."""

    @property
    def code(self) -> str: ...
    @property
    def seq(self) -> int: ...
    @property
    def ended(self) -> object: ...


State = TypeVar("State", bound=Folded)
Command = TypeVar("Command")
Event = TypeVar("Event", bound=Stamped)

Draw = Callable[[int], int]
"""Gives a random number below its argument."""


@dataclass(frozen=True, slots=True)
class Decider(Generic[State, Command, Event]):
    decide: Callable[[State | None, Any, Command, int, Draw], object]
    """Takes the state (None for an empty stream), the sender, the command, the time and a source
    of chance. It gives a list of events to append. Anything else that it gives, such as a
    `Refusal`, appends nothing and is passed on to the sender."""

    evolve: Callable[[State | None, Event], State]
    """Gives a new state, and leaves the old one as it was. It raises ValueError for an event
    that cannot follow that state."""

    tick: Command | None = None
    """The command that says only that time has passed, if the rules have deadlines."""
    tick_sender: object = None
    idle_at: Callable[[State], int] | None = None
    """When the rules would close this stream as idle. A jump of the clock must not cause that."""
