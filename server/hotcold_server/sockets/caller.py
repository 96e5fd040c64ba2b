"""Who is on a socket, and what they are subscribed to and waiting for."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire.events import ViewKey
from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.subscribers import Reader, Subscription
from hotcold_server.yours.calls import CallFeeds

MOST_QUICK_WAITS = 4
REACTIONS_AT_ONCE, REACTIONS_PER_SECOND = 5, 1


class Caller:
    __slots__ = (
        "_calls",
        "_gone",
        "_quick_waits",
        "_reactions",
        "_reserved",
        "name_changes",
        "named_in_hello",
        "player",
        "reader",
        "subscriptions",
        "token",
        "tournaments",
    )

    def __init__(self, reader: Reader, player: Player, token: str, named_in_hello: bool) -> None:
        self.reader, self.player, self.token = reader, player, token
        self.named_in_hello, self.name_changes = named_in_hello, 0
        self.subscriptions: dict[str, tuple[LiveMatch, Subscription]] = {}
        self.tournaments: dict[str, Callable[[], None]] = {}
        """For each tournament that the socket follows, how to stop following it."""
        self._reserved: list[str] = []
        self._quick_waits: list[asyncio.Event] = []
        self._reactions: limits.Allowance | None = None
        self._calls: CallFeeds | None = None
        self._gone = False

    @property
    def gone(self) -> bool:
        return self._gone

    async def subscribe(
        self,
        match: LiveMatch,
        after: int = 0,
        after_at: int | None = None,
        link: ViewKey | None = None,
        overlay: bool = False,
    ) -> None:
        """Returns when the backlog has been sent. It replaces an earlier subscription there."""
        if self._gone:
            return
        subscription = Subscription(self.reader, self.player.id, link, overlay)
        # Added before the old one goes, so that the node stays subscribed to the stream.
        match.subscribe(subscription, after, after_at)
        self.unsubscribe(match.code)
        self.subscriptions[match.code] = match, subscription
        await match.subscribers.catch_up(subscription)

    def unsubscribe(self, code: str) -> None:
        if code in self.subscriptions:
            match, subscription = self.subscriptions.pop(code)
            match.unsubscribe(subscription)

    def send(self, frames: bytes) -> None:
        self.reader.send(frames)

    def follow_calls(self, calls: CallFeeds) -> None:
        if not self._gone:
            self._calls = calls
            calls.follow(self.player.id, self)

    @contextmanager
    def reserving(self, code: str) -> Iterator[None]:
        """Reserves a subscription first, so that a player never takes a seat and is then refused
        the subscription that they need to play it."""
        if len({*self.subscriptions, *self._reserved, code}) > limits.SUBSCRIPTIONS:
            raise Refusal(
                "limit_reached",
                f"A socket follows at most {limits.SUBSCRIPTIONS} matches. Unwatch one first.",
            )
        self._reserved.append(code)
        try:
            yield
        finally:
            self._reserved.remove(code)

    @contextmanager
    def waiting_for_a_rival(self) -> Iterator[asyncio.Event]:
        """Gives an event that is set when the caller stops waiting."""
        if len(self._quick_waits) >= MOST_QUICK_WAITS:
            raise Refusal("limit_reached", "This socket is already waiting for a quick match.")
        cancelled = asyncio.Event()
        if self._gone:
            cancelled.set()
        self._quick_waits.append(cancelled)
        try:
            yield cancelled
        finally:
            self._quick_waits.remove(cancelled)

    def spend_reaction(self) -> None:
        self._reactions = self._reactions or limits.Allowance(
            REACTIONS_PER_SECOND, REACTIONS_AT_ONCE
        )
        if not self._reactions.available():
            raise Refusal("rate_limited", "That was too many reactions. Wait a second.")
        self._reactions.spend()

    def stop_waiting(self) -> None:
        for cancelled in self._quick_waits:
            cancelled.set()

    def end(self) -> None:
        self._gone = True
        self.stop_waiting()
        if self._calls:
            self._calls.unfollow(self.player.id, self)
            self._calls = None
        while self.tournaments:
            self.tournaments.popitem()[1]()
        for code in list(self.subscriptions):
            self.unsubscribe(code)
