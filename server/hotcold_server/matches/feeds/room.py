"""Sends a room's state to its followers, who may be subscribed to any of its matches."""

import asyncio
from collections.abc import Callable
from copy import copy

from hotcold_protocol.rules.room.room_view import RoomView, people
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Clue, Event
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.frames import text_frame
from hotcold_server.matches.feeds.crowd import Crowds
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.registry import Matches
from hotcold_server.matches.rematches import match_after, newest
from hotcold_server.matches.subscribers import Subscription
from hotcold_server.runtime.soon import Soon
from hotcold_server.runtime.tasks import Tasks

GATHER_SECONDS = 0.02


class _Follower:
    __slots__ = ("invitation", "sent")

    def __init__(self, invitation: str | None) -> None:
        self.invitation, self.sent = invitation, b""


class RoomFeed:
    """The room's followers at one match. If rematches have followed it, the feed also observes the
    newest, `_current`, which is `_distance` rematches later."""

    def __init__(
        self,
        match: LiveMatch,
        matches: Matches,
        crowds: Crowds,
        tasks: Tasks,
        on_closed: Callable[[], object],
    ) -> None:
        self._match, self._matches, self._crowds = match, matches, crowds
        self._on_closed = on_closed
        self._followers: dict[Subscription, _Follower] = {}
        self._current, self._distance = match, 0
        self._last_wall = match.code
        """The last match that the host came to. The wall shows it while the host is away."""
        self._view: RoomView | None = None
        """None while it is out of date."""
        self._for_strangers: dict[str | None, bytes] = {}
        self._soon = Soon(self._update, tasks)
        self._moving = asyncio.Lock()
        crowds.of(match).add_room(self._on_change, self._visitors)
        match.observe(self)

    async def follow(self, subscription: Subscription, invitation: str | None) -> None:
        """Returns when the follower has been sent the room."""
        follower = self._followers[subscription] = _Follower(invitation)
        self._crowds.of(self._current).changed()
        try:
            await self._move_on()
        except Refusal as refusal:
            self.on_subscription(subscription, begun=False)
            raise copy(refusal) from None
        if subscription in self._followers:
            state = self._current.history.state
            if state and not subscription.overlay and subscription.viewer in people(state):
                self._crowds.of(self._current).arrived(subscription.viewer)
            self._send(subscription, follower)

    def on_events(self, steps: Steps[Event, Match]) -> None:
        if not steps or any(type(event) is not Clue for event, _ in steps):
            self._on_change()

    def on_subscription(self, subscription: Subscription, begun: bool) -> None:
        if not begun and subscription in self._followers:
            del self._followers[subscription]
            self._crowds.of(self._current).changed()
            if not self._followers:
                self.close()

    def close(self) -> None:
        self._soon.close()
        self._followers.clear()
        self._crowds.of(self._current).remove_room(self._on_change)
        self._match.stop_observing(self)
        self._current.stop_observing(self)
        self._on_closed()

    def _on_change(self) -> None:
        self._view = None
        self._soon.within(GATHER_SECONDS)

    def _visitors(self) -> set[str]:
        """Those who follow the room from a match before its newest."""
        return {one.viewer for one in self._followers if self._distance and not one.overlay}

    async def _update(self) -> None:
        await self._move_on()
        for subscription, follower in self._followers.items():
            self._send(subscription, follower)

    async def _move_on(self) -> None:
        """Brings `_current` to the room's newest match."""
        async with self._moving:
            if self._distance and self._current.history.state is None:
                # A failover has lost the newest match altogether, so look again from the first.
                self._stand_at(self._match, 0, self._match.code)
            first, state = self._match.history.state, self._current.history.state
            if not (first and state and state.next):
                return
            state, further = await newest(self._matches, state)
            distance, hidden = self._distance + further, state.created.hidden
            if not (further and hidden):
                return
            attended = distance - 1 - hidden.missed_by_host
            wall = None
            if state.host_away and attended > 0:
                wall = await match_after(self._matches, first, attended)
            current = self._matches.get(state.code)
            await current.current()
            self._stand_at(current, distance, (wall or first).code)

    def _stand_at(self, current: LiveMatch, distance: int, last_wall: str) -> None:
        if not self._followers:
            return
        self._crowds.of(self._current).remove_room(self._on_change)
        if self._distance:
            self._current.stop_observing(self)
        self._current, self._distance, self._last_wall = current, distance, last_wall
        self._crowds.of(current).add_room(self._on_change, self._visitors)
        if distance:
            current.observe(self)
        self._on_change()

    def _send(self, subscription: Subscription, follower: _Follower) -> None:
        state, viewer, invitation = (
            self._current.history.state,
            subscription.viewer,
            follower.invitation,
        )
        if state is None:
            return
        if self._view is None:
            wall = self._last_wall if state.host_away else state.code
            self._view = RoomView(
                self._match.code, wall, state, self._crowds.of(self._current).online
            )
            self._for_strangers.clear()
        stranger = self._view.is_stranger(viewer)
        frame = self._for_strangers.get(invitation) if stranger else None
        if frame is None:
            frame = text_frame(encode(self._view.seen_by(viewer, invitation)))
            if stranger:
                self._for_strangers[invitation] = frame
        if frame != follower.sent:
            subscription.reader.send(frame)
        follower.sent = frame


class RoomFeeds:
    def __init__(self, matches: Matches, crowds: Crowds, tasks: Tasks) -> None:
        self._matches, self._crowds, self._tasks = matches, crowds, tasks
        self._feeds: dict[str, RoomFeed] = {}

    def of(self, match: LiveMatch) -> RoomFeed:
        code = match.code
        if code not in self._feeds:
            self._feeds[code] = RoomFeed(
                match, self._matches, self._crowds, self._tasks, lambda: self._feeds.pop(code)
            )
        return self._feeds[code]
