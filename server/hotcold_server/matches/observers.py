"""What follows a match on this node besides its subscribers: its crowd, its room, its stage."""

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
