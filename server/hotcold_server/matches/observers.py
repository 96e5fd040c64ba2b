"""What follows a match on this node besides its subscribers: its crowd, its room, its stage."""

import asyncio
from collections.abc import Callable
from typing import Protocol

from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import Event
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.matches.subscribers import Subscription


class Observer(Protocol):
    """It is called on the path of a guess, so it only takes note, and does its work later."""

    def on_events(self, steps: Steps[Event, Match]) -> None:
        """The subscribers have been sent these. With none, the history has been replaced."""

    def on_subscription(self, subscription: Subscription, begun: bool) -> None: ...

    def close(self) -> None: ...


class Soon:
    """Calls a function once, by the earliest time that was asked for since its last call."""

    __slots__ = ("_due", "_handle", "_work")

    def __init__(self, work: Callable[[], None]) -> None:
        self._work: Callable[[], None] | None = work
        self._handle: asyncio.TimerHandle | None = None
        self._due = 0.0

    def within(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        due = loop.time() + seconds
        if self._work and (self._handle is None or due < self._due):
            if self._handle:
                self._handle.cancel()
            self._due, self._handle = due, loop.call_later(seconds, self._run)

    def close(self) -> None:
        """Also lets go of the function, whose owner is then freed without a collection."""
        if self._handle:
            self._handle.cancel()
        self._work = self._handle = None

    def _run(self) -> None:
        self._handle = None
        if self._work:
            self._work()
