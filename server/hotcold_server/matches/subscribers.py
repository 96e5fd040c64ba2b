"""A match's subscribers on this node. Each event is filtered and encoded once for each audience.

A subscription first gets the backlog, at its reader's pace, and then goes live. It is sent every
event exactly once, in order.
"""

from typing import Protocol

from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import audience, linked_audience, view, view_log
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Event, PlayerJoined, ViewKey
from hotcold_protocol.wire.replies import Close, Reset
from hotcold_server.clock import Clock
from hotcold_server.eventsourcing.history import History
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.frames import text_frame

BACKLOG_CHUNK = 200
"""Events sent in one turn of the event loop. A guess elsewhere waits for about four such turns."""


class Reader(Protocol):
    """The socket of a subscription."""

    def send(self, frames: bytes) -> None: ...
    async def drained(self) -> None: ...
    def close(self, code: Close) -> None: ...


class Subscription:
    __slots__ = ("history", "link", "live", "overlay", "reader", "sent", "viewer")

    def __init__(
        self, reader: Reader, viewer: str, link: ViewKey | None = None, overlay: bool = False
    ) -> None:
        self.reader, self.viewer, self.link, self.overlay = reader, viewer, link, overlay
        self.live = False
        self.sent = 0
        """How many events the reader has. It is not kept up while the subscription is live."""
        self.history: History[Match, Event] | None = None
        """The history that those events are from. If the match has another, the reader is reset."""


class Subscribers:
    def __init__(self, code: str, history: History[Match, Event], clock: Clock) -> None:
        self._code, self._history, self._clock = code, history, clock
        self._all: set[Subscription] = set()
        # The live ones, in the order in which they came. All spectators get the same bytes, so
        # one who holds a view link is among the participants.
        self._participants: dict[Subscription, None] = {}
        self._spectators: dict[Subscription, None] = {}

    def __len__(self) -> int:
        return len(self._all)

    def viewers(self) -> set[str]:
        """Who is subscribed. An overlay is a display, so it stands for nobody."""
        return {subscription.viewer for subscription in self._all if not subscription.overlay}

    def broadcast(self, steps: Steps[Event, Match]) -> None:
        """Sends accepted events to the live subscribers, each as of the state after it."""
        now = self._clock.trusted()
        for_spectators: list[bytes] = []
        for event, state in steps:
            if type(event) is PlayerJoined:
                self._send_to_spectators(for_spectators)
                for joiner in [each for each in self._spectators if each.viewer == event.player]:
                    self._participants[joiner] = self._spectators.pop(joiner)
            frames: dict[str, bytes] = {}
            for participant in self._participants:
                to = audience(event, participant.viewer, state)
                if participant.link:
                    to = linked_audience(event, participant.viewer, participant.link, state)
                frame = frames.get(to)
                if frame is None:
                    frame = frames[to] = text_frame(encode(view(event, to, state, now)))
                participant.reader.send(frame)
            if self._spectators:
                for_spectators.append(text_frame(encode(view(event, "spectator", state, now))))
        if for_spectators:
            self._send_to_spectators(for_spectators)

    def add(self, subscription: Subscription, after: int, after_at: int | None) -> None:
        """Its reader has the events up to `after`, the last of them with the time `after_at`."""
        self._all.add(subscription)
        events = self._history.events
        if after <= len(events) and (not after or after_at in (None, events[after - 1].at)):
            subscription.history, subscription.sent = self._history, after

    def remove(self, subscription: Subscription) -> None:
        self.pause(subscription)
        self._all.remove(subscription)

    def pause(self, subscription: Subscription) -> None:
        """Sends it nothing until `catch_up`."""
        if subscription.live:
            subscription.live, subscription.sent = False, len(self._history.events)
            self._participants.pop(subscription, None)
            self._spectators.pop(subscription, None)

    async def catch_up(self, subscription: Subscription) -> None:
        """Returns when the subscription is live, or has been removed."""
        while not self.send_backlog(subscription, BACKLOG_CHUNK):
            await subscription.reader.drained()

    def send_backlog(self, subscription: Subscription, most: int | None = None) -> bool:
        """Sends the next events that the reader lacks, and says whether that was all of them."""
        if subscription.live or subscription not in self._all:
            return True
        history, reader = self._history, subscription.reader
        if subscription.history is not history:
            subscription.history, subscription.sent = history, 0
            reader.send(text_frame(encode(Reset(self._code))))
        end = None if most is None else subscription.sent + most
        chunk = history.events[subscription.sent : end]
        state, viewer, link = history.state, subscription.viewer, subscription.link
        for event in view_log(chunk, viewer, state, self._clock.trusted(), link) if state else ():
            reader.send(text_frame(encode(event)))
        subscription.sent += len(chunk)
        if subscription.sent < len(history.events):
            return False
        # Nothing runs between the backlog's last event and this, so none is missed or doubled.
        watches = state and not link and audience(state.created, viewer, state) == "spectator"
        (self._spectators if watches else self._participants)[subscription] = None
        subscription.live = True
        return True

    def start_again(self, history: History[Match, Event]) -> list[Subscription]:
        """Takes a new history. Gives the subscriptions that were live, and must now catch up."""
        were_live = [*self._participants, *self._spectators]
        for subscription in were_live:
            self.pause(subscription)
        self._history = history
        return were_live

    def disconnect(self, code: Close) -> None:
        for subscription in list(self._all):
            subscription.reader.close(code)

    def _send_to_spectators(self, frames: list[bytes]) -> None:
        if together := b"".join(frames):
            frames.clear()
            for spectator in self._spectators:
                spectator.reader.send(together)
