"""A match's viewers on this node. Each event is filtered and encoded once for each audience."""

import asyncio
from collections.abc import Container, Sequence
from typing import TYPE_CHECKING

from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import audience, view, view_log
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Event, PlayerJoined
from hotcold_protocol.wire.replies import Reset
from hotcold_server.sockets.frames import text_frame
from hotcold_server.sockets.link import Link
from hotcold_server.store.log import Step

if TYPE_CHECKING:
    from hotcold_server.live.match import LiveMatch
    from hotcold_server.live.matches import Matches

BACKLOG_CHUNK = 200


class Subscription:
    """One socket's place in one log: first in the backlog, at its reader's pace, then live."""

    __slots__ = ("caught_up", "link", "log", "match", "sent", "viewer")

    def __init__(self, link: Link, viewer: str, match: "LiveMatch", after: int) -> None:
        self.link, self.viewer, self.match, self.sent = link, viewer, match, after
        self.log: Sequence[Event] = match.events
        """The log that `sent` counts in. If the match has another by now, it rolled back."""
        self.caught_up: asyncio.Future[None] | None = None


class Audience:
    def __init__(self, match: "LiveMatch", matches: "Matches") -> None:
        self._match, self._matches = match, matches
        self._all: set[Subscription] = set()
        self._insiders: dict[Subscription, None] = {}
        self._spectators: dict[Subscription, None] = {}
        self.suspended: list[Subscription] = []

    def __len__(self) -> int:
        return len(self._all)

    def add(self, subscription: Subscription, after_at: int | None) -> asyncio.Future[None]:
        """Starts on the backlog. The future is done when the subscription has gone live."""
        if not self._all:
            self._matches.feed.follow(self._match)
        self._all.add(subscription)
        events, after = self._match.events, subscription.sent
        if after > len(events) or (after and after_at not in (None, events[after - 1].at)):
            subscription.log = ()
        caught_up = subscription.caught_up = asyncio.get_running_loop().create_future()
        self.carry_on(subscription)
        return caught_up

    def remove(self, subscription: Subscription) -> None:
        self._all.remove(subscription)
        self._insiders.pop(subscription, None)
        self._spectators.pop(subscription, None)
        self._finish_backlog(subscription)
        if not self._all:
            self._matches.feed.unfollow(self._match)

    def tell(self, steps: list[Step]) -> None:
        """Sends accepted events to the live viewers, each as of its own state."""
        if not self._all:
            return
        now = self._matches.clock()
        for_spectators: list[bytes] = []
        for event, state in steps:
            if type(event) is PlayerJoined:
                self._tell_spectators(for_spectators)
                for joiner in [each for each in self._spectators if each.viewer == event.player]:
                    self._insiders[joiner] = self._spectators.pop(joiner)
            frames: dict[str, bytes] = {}
            for insider in self._insiders:
                to = audience(event, insider.viewer, state)
                frame = frames.get(to)
                if frame is None:
                    frame = frames[to] = text_frame(encode(view(event, to, state, now)))
                insider.link.send(frame)
            if self._spectators:
                for_spectators.append(text_frame(encode(view(event, "spectator", state, now))))
        if for_spectators:
            self._tell_spectators(for_spectators)
        self._matches.metrics.delivery.add(max(now - steps[0][0].at, 0) / 1000)

    def suspend(self) -> None:
        """The log rolled back: nobody is live until it has been read again."""
        self.suspended += [*self._insiders, *self._spectators]
        self._insiders.clear()
        self._spectators.clear()

    def resume(self, answered: Container[str]) -> None:
        """Those about to be `answered` get the whole log at once: an `ok` follows its events."""
        while self.suspended:
            subscription = self.suspended.pop()
            whole = subscription.viewer in answered
            self.carry_on(subscription, len(self._match.events) if whole else BACKLOG_CHUNK)

    def pause(self, subscription: Subscription) -> None:
        """Sends it nothing until `carry_on`."""
        if subscription in self._insiders or subscription in self._spectators:
            subscription.sent = len(self._match.events)
            self._insiders.pop(subscription, None)
            self._spectators.pop(subscription, None)

    def carry_on(self, subscription: Subscription, most: int = BACKLOG_CHUNK) -> None:
        """Sends the next of the backlog, and makes the subscription live if that was the last."""
        live = subscription in self._insiders or subscription in self._spectators
        if live or subscription not in self._all:
            return
        match, link = self._match, subscription.link
        if subscription.log is not match.events:
            subscription.log, subscription.sent = match.events, 0
            link.send(text_frame(encode(Reset(match.code))))
        chunk = match.events[subscription.sent : subscription.sent + most]
        if match.state:
            for event in view_log(chunk, subscription.viewer, match.state, self._matches.clock()):
                link.send(text_frame(encode(event)))
        subscription.sent += len(chunk)
        if subscription.sent < len(match.events):
            link.when_drained(lambda: self.carry_on(subscription))
            return
        # Nothing runs between the backlog's last event and this, so none is missed or doubled.
        outside = _is_spectator(subscription.viewer, match.state)
        (self._spectators if outside else self._insiders)[subscription] = None
        self._finish_backlog(subscription)

    def _tell_spectators(self, frames: list[bytes]) -> None:
        if together := b"".join(frames):
            frames.clear()
            for spectator in self._spectators:
                spectator.link.send(together)

    @staticmethod
    def _finish_backlog(subscription: Subscription) -> None:
        if subscription.caught_up and not subscription.caught_up.done():
            subscription.caught_up.set_result(None)
        subscription.caught_up = None


def _is_spectator(viewer: str, state: Match | None) -> bool:
    return state is not None and audience(state.created, viewer, state) == "spectator"
