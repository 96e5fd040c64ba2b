"""Sends each player who follows their calls the whole list of them, whenever it may have changed.

A node listens on the channel of each such player. It reads the store when it hears something there,
and when Redis confirms the subscription, at first or after a break. So a player with nothing
waiting costs a subscription, and no timer, task or read.
"""

import asyncio
from typing import Protocol

from hotcold_protocol.rules.calls import KEPT_MS, is_shown, most_urgent
from hotcold_protocol.rules.room.calls import ENDED_BY_PLAY
from hotcold_protocol.wire.calls import Call, Calls
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.clock import Clock
from hotcold_server.eventsourcing.subscriptions import Published, Subscriptions
from hotcold_server.frames import text_frame
from hotcold_server.players.directory import Directory, Entry, Waiting, channel
from hotcold_server.runtime.soon import Soon
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.yours.lists import Lists

GATHER_SECONDS = 0.03
RETRY_MS = 1000
LOOK_AGAIN_MS = 2000
"""Guesses are no news, or each would cost more, and nor is a rival's new name. So a call that one
could end, or that names who waits for an answer, is looked at again."""
_PLAYERS_AT_ONCE, _STREAMS_AT_ONCE = 200, 20


class Reader(Protocol):
    def send(self, frames: bytes) -> None: ...


class _Follower:
    """One player, with all their sockets on this node."""

    __slots__ = ("all", "calls", "readers", "stream", "timer")

    def __init__(self, all: "CallFeeds", player: str) -> None:
        self.all, self.stream = all, channel(player)
        self.readers: tuple[Reader, ...] = ()
        self.calls: tuple[Call, ...] = ()
        self.timer: asyncio.TimerHandle | None = None

    def refresh(self) -> None:
        self.all.look_soon(self, news=True)

    def on_published(self, published: Published) -> None:
        self.refresh()


class CallFeeds:
    def __init__(
        self,
        directory: Directory,
        lists: Lists,
        subscriptions: Subscriptions,
        clock: Clock,
        tasks: Tasks,
    ) -> None:
        self._directory, self._lists, self._subscriptions = directory, lists, subscriptions
        self._clock, self._tasks, self._soon = clock, tasks, Soon(self._start_looking, tasks)
        self._followers: dict[str, _Follower] = {}
        self._due: dict[_Follower, bool] = {}
        """Those to look for, each with whether they are sent their calls even if unchanged."""
        self._looking: set[_Follower] = set()

    def follow(self, player: str, reader: Reader) -> None:
        follower = self._followers.get(player)
        if follower is None:
            follower = self._followers[player] = _Follower(self, player)
            self._subscriptions.add(follower)
        if reader not in follower.readers:
            follower.readers += (reader,)
        follower.refresh()

    def unfollow(self, player: str, reader: Reader) -> None:
        follower = self._followers[player]
        follower.readers = tuple(other for other in follower.readers if other is not reader)
        if not follower.readers:
            del self._followers[player]
            self._due.pop(follower, None)
            self._subscriptions.remove(follower.stream)
            self._look_at(follower, None)

    def readers(self, player: str) -> tuple[Reader, ...]:
        return self._followers[player].readers if player in self._followers else ()

    async def dismiss(self, player: str, call: str) -> None:
        await self._directory.dismiss(player, call, self._clock())

    def look_soon(self, follower: _Follower, news: bool) -> None:
        self._due[follower] = news or self._due.get(follower, False)
        self._soon.within(GATHER_SECONDS)

    def _start_looking(self) -> None:
        """One look at a time for each player, so that an older list never follows a newer one."""
        ready = [(one, news) for one, news in self._due.items() if one not in self._looking]
        some = dict(ready[:_PLAYERS_AT_ONCE])
        self._due = {one: news for one, news in self._due.items() if one not in some}
        if some:
            self._looking.update(some)
            self._tasks.start(self._look(some))
        if self._due:
            self._soon.within(GATHER_SECONDS)

    async def _look(self, followers: dict[_Follower, bool]) -> None:
        found = await self._directory.waiting([one.stream.code for one in followers])
        for (follower, news), waiting in zip(followers.items(), found, strict=True):
            if waiting and waiting.codes:
                self._tasks.start(self._read_streams(follower, waiting, news))
                continue
            self._looking.discard(follower)
            if waiting:
                self._send(follower, (), news)
            self._look_at(follower, None if waiting else self._clock() + RETRY_MS, news)

    async def _read_streams(self, follower: _Follower, waiting: Waiting, news: bool) -> None:
        player, calls, spent, failed = follower.stream.code, list[Call](), [], False

        async def read(code: str) -> None:
            nonlocal failed
            try:
                found, seq = await self._lists.calls(code, player)
            except Refusal:
                # One stream that is out of reach must not hide the calls of the others.
                failed = True
                calls.extend(old for old in follower.calls if code == (old.match or old.tournament))
                return
            found = [call for call in found if is_shown(call, waiting.dismissed, self._clock())]
            calls.extend(found)
            if not found:
                spent.append(Entry(player, code, waiting.codes[code] if seq is None else seq))

        codes = list(waiting.codes)
        try:
            for start in range(0, len(codes), _STREAMS_AT_ONCE):
                await asyncio.gather(*map(read, codes[start : start + _STREAMS_AT_ONCE]))
        finally:
            self._looking.discard(follower)
        self._send(follower, most_urgent(calls), news)
        now = self._clock()
        times = [_next_look(call, now) for call in follower.calls] + [now + RETRY_MS] * failed
        self._look_at(follower, min(filter(None, times), default=None))
        await self._directory.write(spent, tell=False)

    def _send(self, follower: _Follower, calls: tuple[Call, ...], news: bool) -> None:
        if news or calls != follower.calls:
            follower.calls, frame = calls, text_frame(encode(Calls(calls)))
            for reader in follower.readers:
                reader.send(frame)

    def _look_at(self, follower: _Follower, at: int | None, news: bool = False) -> None:
        if follower.timer:
            follower.timer.cancel()
            follower.timer = None
        if at is not None and follower.readers:
            loop, seconds = asyncio.get_running_loop(), (at - self._clock()) / 1000
            follower.timer = loop.call_later(seconds, self.look_soon, follower, news)


def _next_look(call: Call, now: int) -> int | None:
    """Every other change to a call is news, and comes on the player's channel."""
    if call.over:
        return call.at + KEPT_MS
    if call.kind in ENDED_BY_PLAY or call.needs_answer:
        return now + LOOK_AGAIN_MS
    # An operator may have deleted its stream, of which nobody is told.
    return max(call.until, now) + LOOK_AGAIN_MS if call.until else None
