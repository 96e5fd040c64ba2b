"""Sends a match's stage to those who follow it.

A guess only marks the stage as changed. A worker process then makes it, once for all the viewers
who may see the same, and they are all sent the same bytes.
"""

import asyncio
from collections.abc import Callable

from cachetools import LRUCache

from hotcold_protocol.analysis.stage.script import (
    Script,
    Sight,
    finished_script,
    live_script,
    live_sight,
)
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import audience
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Event, PlayerJoined, PlayerLeft
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import Settings
from hotcold_server.clock import Clock
from hotcold_server.eventsourcing.stream import Steps
from hotcold_server.frames import text_frame
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.subscribers import Subscription
from hotcold_server.tasks import Tasks
from hotcold_server.workers import Workers

KEPT_BYTES = 8 * 2**20
MOST_BEHIND = 3
"""If rounds end faster than their stages are made, older ones than this are passed over."""
GATHER_SECONDS = 0.05
RETRY_SECONDS = 1


def make_stage(script: Script, first: int) -> bytes:
    """This runs in a worker, so that the node itself never loads the solver."""
    from hotcold_protocol.analysis.stage.stage import stage

    return encode(stage(script, first))


def solve_opening(settings: Settings) -> None:
    from hotcold_protocol.analysis.solver.best_guess import opened

    opened(settings)


class Stages:
    def __init__(self, workers: Workers, clock: Clock, tasks: Tasks) -> None:
        self._workers, self._clock, self._tasks = workers, clock, tasks
        self._feeds: dict[str, StageFeed] = {}
        # A script takes about as much memory as its stage.
        self._kept = LRUCache[Script, bytes](KEPT_BYTES, len)
        self._making: dict[Script, asyncio.Task[bytes]] = {}
        self._started = False

    def of(self, match: LiveMatch) -> "StageFeed":
        code, state = match.code, match.history.state
        if not self._started and state and state.settings.seats > 1 and not state.ended:
            # A worker takes a second to start. This way the first round's result is not late.
            self._started = True
            self._tasks.start(self._workers.run(solve_opening, state.settings))
        if code not in self._feeds:
            self._feeds[code] = StageFeed(match, self, self._tasks, lambda: self._feeds.pop(code))
        return self._feeds[code]

    async def finished(self, state: Match, number: int) -> bytes:
        """A finished round's stage as JSON, or a refusal if it is not for all to see."""
        script = finished_script(state, number, self._clock.trusted())
        if made := self._kept.get(script):
            return made
        if script not in self._making:
            self._making[script] = self._tasks.start(self._make(script))
        return await asyncio.shield(self._making[script])

    async def live(
        self, state: Match, sight: Sight, had: set[int | None]
    ) -> tuple[int, dict[int | None, bytes]]:
        """How many beats the open round has for this sight, and the message for a viewer who `had`
        each of these numbers of them. None stands for one who has not been sent the round yet."""
        script = live_script(state, sight, self._clock.trusted())
        behind = had - {len(script.moves)}
        made = {first: await self._workers.run(make_stage, script, first or 0) for first in behind}
        return len(script.moves), made

    async def _make(self, script: Script) -> bytes:
        try:
            made = self._kept[script] = await self._workers.run(make_stage, script, 0)
            return made
        finally:
            del self._making[script]


class _Progress:
    """What a follower has been sent: the last `finished` round, and so many `beats` of one more."""

    __slots__ = ("beats", "finished", "live")

    def __init__(self, finished: int) -> None:
        self.finished = finished
        self.live: tuple[int, Sight] | None = None
        self.beats = 0


class StageFeed:
    def __init__(
        self, match: LiveMatch, stages: Stages, tasks: Tasks, on_closed: Callable[[], object]
    ) -> None:
        self._match, self._stages, self._on_closed = match, stages, on_closed
        self._followers: dict[Subscription, _Progress] = {}
        self._privileged: set[Subscription] = set()
        """Those who may see more than a spectator. A guess costs nothing for any of the rest."""
        self._all_have = 0
        """No follower lacks a finished round up to this one."""
        self._changed = asyncio.Event()
        match.observe(self)
        self._task = tasks.start(self._run())

    def follow(self, subscription: Subscription) -> None:
        state = self._match.history.state
        self._followers[subscription] = progress = _Progress(max(_ended(state) - 1, 0))
        self._all_have = min(self._all_have, progress.finished)
        if state and (
            subscription.link or audience(state.created, subscription.viewer, state) != "spectator"
        ):
            self._privileged.add(subscription)
        self._changed.set()

    def on_events(self, steps: Steps[Event, Match]) -> None:
        if not steps:
            for subscription in list(self._followers):
                self.follow(subscription)
        for event, _ in steps:
            if type(event) is PlayerJoined or type(event) is PlayerLeft:
                self._privileged.update(
                    one for one in self._followers if one.viewer == event.player
                )
        self._changed.set()

    def on_subscription(self, subscription: Subscription, begun: bool) -> None:
        if not begun and subscription in self._followers:
            del self._followers[subscription]
            self._privileged.discard(subscription)
            if not self._followers:
                self.close()

    def close(self) -> None:
        self._task.cancel()
        self._match.stop_observing(self)
        self._on_closed()

    async def _run(self) -> None:
        while await self._changed.wait():
            self._changed.clear()
            try:
                await self._send()
            except Refusal as refusal:
                if refusal.code != "sealed":
                    await asyncio.sleep(RETRY_SECONDS)
                    self._changed.set()
            await asyncio.sleep(GATHER_SECONDS)

    async def _send(self) -> None:
        history = self._match.history
        if history.state is None or history.state.settings.rules.reverse:
            return
        await self._send_finished(history.state)
        # Otherwise the match has moved on meanwhile, and another pass follows.
        if history is self._match.history and _ended(history.state) <= self._all_have:
            await self._send_live(history.state)

    async def _send_finished(self, state: Match) -> None:
        ended = _ended(state)
        for number in range(max(self._all_have, ended - MOST_BEHIND) + 1, ended + 1):
            # Taken first: one who follows while the worker is busy is served by the next pass.
            waiting = [
                (one, sent) for one, sent in self._followers.items() if sent.finished < number
            ]
            all_have, self._all_have = self._all_have, number
            try:
                frame = text_frame(await self._stages.finished(state, number))
            except Refusal:
                self._all_have = min(self._all_have, all_have)
                raise
            for subscription, progress in waiting:
                if self._followers.get(subscription) is progress:
                    progress.finished = number
                    subscription.reader.send(frame)
            if self._all_have < number:
                return

    async def _send_live(self, state: Match) -> None:
        for sight, group in self._audiences(state).items():
            live = (len(state.rounds), sight)
            had = [progress.beats if progress.live == live else None for _, progress in group]
            beats, made = await self._stages.live(state, sight, set(had))
            frames = {first: text_frame(message) for first, message in made.items()}
            for (subscription, progress), first in zip(group, had, strict=True):
                if first in frames and self._followers.get(subscription) is progress:
                    progress.live, progress.beats = live, beats
                    subscription.reader.send(frames[first])

    def _audiences(self, state: Match) -> dict[Sight, list[tuple[Subscription, _Progress]]]:
        """The followers who see the open round, by how much of it they see."""
        groups: dict[Sight, list[tuple[Subscription, _Progress]]] = {}
        if sight := live_sight(state, None):
            groups[sight] = [
                pair for pair in self._followers.items() if pair[0] not in self._privileged
            ]
        for one in self._privileged:
            if sight := live_sight(state, one.viewer, one.link):
                groups.setdefault(sight, []).append((one, self._followers[one]))
        return {sight: group for sight, group in groups.items() if group}


def _ended(state: Match | None) -> int:
    """How many of the match's rounds have ended."""
    return len(state.earlier_rounds) + bool(state.round and state.round.ended) if state else 0
