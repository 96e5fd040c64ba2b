"""Who is connected to a match, on every node, and their reactions. None of it is stored.

A node where somebody follows the room sends the other nodes a notice that asks who is connected to
them, and repeats it. Each answers at once, and again whenever that changes. A node that falls
silent is taken to have nobody.
"""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct

from hotcold_protocol.rules.room.room_view import people
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Event, HostChanged, PlayerJoined, PlayerLeft
from hotcold_protocol.wire.stage import Crowd, Reacted
from hotcold_protocol.wire.vocabulary import Reaction
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.frames import text_frame
from hotcold_server.matches.feeds.notices import Notices
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.registry import Matches
from hotcold_server.matches.subscribers import Subscription
from hotcold_server.runtime.soon import Soon

REPEAT_SECONDS = 5.0
LONE_REPEAT_SECONDS = 30.0
"""The slower repeat for a match that nobody is likely to come to: a solo game, or an ended one."""
SILENCE_SECONDS = 12.0
ARRIVAL_SECONDS = 1.0
"""A player who takes a seat counts as connected for this long, while their node's notice comes."""
GATHER_SECONDS = 0.1
MESSAGES_PER_SECOND = 2000
"""A large crowd's changes are gathered for longer, so that it is sent no more than this in all."""

_Reactions = Counter[tuple[Reaction, str | None]]


class _Presence(Struct, omit_defaults=True):
    """One node's notice: which of the room's people are `online` there, and how many `watchers`.
    It `asks` the other nodes for theirs."""

    node: str
    asks: bool = False
    online: frozenset[str] = frozenset()
    watchers: int = 0
    reactions: tuple[Reacted, ...] = ()


_decode = msgspec.json.Decoder(_Presence).decode


class LiveCrowd:
    def __init__(self, match: LiveMatch, notices: Notices, on_closed: Callable[[], object]) -> None:
        self.online: frozenset[str] = frozenset()
        """The host and the members who are connected, to any node."""
        self._match, self._notices, self._on_closed = match, notices, on_closed
        self._followers: set[Subscription] = set()
        self._rooms: dict[Callable[[], None], Callable[[], set[str]]] = {}
        """For each room feed whose newest match is this one: what to call at a change, and a
        function that gives the feed's followers."""
        self._others: dict[str, tuple[_Presence, float]] = {}
        self._arrived_at: dict[str, float] = {}
        self._published: _Presence | None = None
        self._repeat_at = 0.0
        self._asks_for_absence = False
        self._watchers = 0
        self._unsent: _Reactions = Counter()
        self._unpublished: _Reactions = Counter()
        self._soon = Soon(self._update, notices.tasks)
        match.observe(self)
        self._count()
        self.changed()

    def follow(self, subscription: Subscription) -> None:
        self._followers.add(subscription)
        subscription.reader.send(text_frame(encode(Crowd(self._match.code, self._watchers))))
        self.changed()

    def add_room(self, on_change: Callable[[], None], viewers: Callable[[], set[str]]) -> None:
        """Those who follow the room from an earlier match count as connected to this one."""
        self._rooms[on_change] = viewers
        self.changed()

    def remove_room(self, on_change: Callable[[], None]) -> None:
        del self._rooms[on_change]
        self.changed()

    def keep_asking(self, asking: bool) -> None:
        """Keeps `online` up to date even while nobody on this node follows the room."""
        self._asks_for_absence = asking
        self.changed()

    def ask_again(self) -> None:
        self._repeat_at = 0
        self.changed()

    def arrived(self, player: str) -> None:
        """Counts one of the room's people at once, so that they are never first shown as away."""
        if player not in self.online:
            self.online |= {player}
            self._arrived_at[player] = time.monotonic()
            for on_change in self._rooms:
                on_change()
        self.changed()

    def react(self, reaction: Reaction, player: str | None) -> None:
        self._unsent[reaction, player] += 1
        self._unpublished[reaction, player] += 1
        self.changed()

    def on_notice(self, notice: _Presence) -> None:
        if notice.node not in self._others and notice.asks:
            self._repeat_at = 0
        self._others[notice.node] = notice, time.monotonic()
        if not (notice.asks or notice.online or notice.watchers):
            del self._others[notice.node]
        for row in notice.reactions:
            self._unsent[row.reaction, row.player] += row.count
        self.changed()

    def on_events(self, steps: Steps[Event, Match]) -> None:
        for event, _ in steps:
            if type(event) is PlayerJoined:
                self.arrived(event.player)
        if not steps or any(
            type(one) in (PlayerJoined, PlayerLeft, HostChanged) for one, _ in steps
        ):
            # A newcomer may be on a node that has not heard this one ask.
            self.ask_again()

    def on_subscription(self, subscription: Subscription, begun: bool) -> None:
        if not begun:
            self._followers.discard(subscription)
        self.changed()

    def changed(self) -> None:
        self._soon.within(GATHER_SECONDS + len(self._followers) / MESSAGES_PER_SECOND)

    def close(self) -> None:
        self._soon.close()
        self._match.stop_observing(self)
        self._on_closed()

    def _update(self) -> None:
        now, online, watchers = time.monotonic(), self.online, self._watchers
        self._others = {
            node: heard for node, heard in self._others.items() if now < heard[1] + SILENCE_SECONDS
        }
        self._arrived_at = {
            player: at for player, at in self._arrived_at.items() if now < at + ARRIVAL_SECONDS
        }
        here = self._count()
        if self.online != online:
            for on_change in self._rooms:
                on_change()
        if self._watchers != watchers or self._unsent:
            frame = text_frame(encode(Crowd(self._match.code, self._watchers, _rows(self._unsent))))
            for follower in self._followers:
                follower.reader.send(frame)
        asked = any(notice.asks for notice, _ in self._others.values())
        needed = here.asks or (asked and bool(self._match.subscribers))
        self._publish(here if needed else _Presence(here.node), now)
        self._unsent.clear()
        self._unpublished.clear()
        if not needed:
            self.close()
        elif self._arrived_at:
            self._soon.within(min(self._repeat_at - now, ARRIVAL_SECONDS))
        else:
            self._soon.within(
                min(self._repeat_at - now, REPEAT_SECONDS if self._others else LONE_REPEAT_SECONDS)
            )

    def _count(self) -> _Presence:
        """Sets `online` and the number of watchers over all nodes. Gives this node's share."""
        state = self._match.history.state
        viewers = self._match.subscribers.viewers()
        visitors = {viewer for followers in self._rooms.values() for viewer in followers()}
        playing = {state.host, *(seat.id for seat in state.present)} if state else set()
        here = _Presence(
            self._notices.node,
            bool(self._followers or self._rooms or self._asks_for_absence),
            frozenset((viewers | visitors) & people(state) if state else ()),
            len(viewers - playing),
        )
        everywhere = [here, *(notice for notice, _ in self._others.values())]
        self.online = frozenset(self._arrived_at).union(*(one.online for one in everywhere))
        self._watchers = sum(one.watchers for one in everywhere)
        return here

    def _publish(self, here: _Presence, now: float) -> None:
        if here == self._published and now < self._repeat_at and not self._unpublished:
            return
        state = self._match.history.state
        social = (
            self._others
            or here.watchers
            or (state and state.settings.seats > 1 and not state.ended)
        )
        self._published = here
        self._repeat_at = now + (REPEAT_SECONDS if social else LONE_REPEAT_SECONDS)
        notice = msgspec.structs.replace(here, reactions=_rows(self._unpublished))
        self._notices.publish(self._match.aggregate.stream, encode(notice))


def _rows(reactions: _Reactions) -> tuple[Reacted, ...]:
    return tuple(
        Reacted(reaction, count, player) for (reaction, player), count in reactions.items()
    )


class Crowds:
    """The crowds of this node's matches. One exists only while somebody wants to know of it."""

    def __init__(self, matches: Matches, notices: Notices) -> None:
        self._matches, self._notices = matches, notices
        self._crowds: dict[str, LiveCrowd] = {}

    def of(self, match: LiveMatch) -> LiveCrowd:
        code = match.code
        if code not in self._crowds:
            self._crowds[code] = LiveCrowd(match, self._notices, lambda: self._crowds.pop(code))
        return self._crowds[code]

    def online(self, match: LiveMatch) -> set[str]:
        """Those whom this node knows to be following the match or its room."""
        crowd = self._crowds.get(match.code)
        return {*match.subscribers.viewers(), *(crowd.online if crowd else ())}

    def on_notice(self, code: str, payload: bytes) -> None:
        # A newer node may send a reaction that is unknown here.
        with suppress(msgspec.DecodeError):
            notice = _decode(payload)
            match = self._matches.held.get(code)
            if match and (notice.asks or code in self._crowds):
                self.of(match).on_notice(notice)
