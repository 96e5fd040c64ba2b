"""Sends a match's stage to those who follow it.

A guess only marks the stage as changed. A worker process then makes it, once for all the viewers
who may see the same, and they are all sent the same bytes.
"""

from collections.abc import Callable
from functools import partial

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
from hotcold_server.runtime.made_once import MadeOnce
from hotcold_server.runtime.soon import Soon
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import Workers

KEPT_BYTES = 8 * 2**20
MOST_BEHIND = 3
"""If rounds end faster than their stages are made, older ones than this are passed over."""
GATHER_SECONDS = 0.05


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
        # The keys take about as much memory again.
        self._finished = MadeOnce[Script, bytes](tasks, KEPT_BYTES, len)
        self._started = False

    def of(self, match: LiveMatch) -> "StageFeed":
        code, state = match.code, match.history.state
        if not self._started and state and state.settings.seats > 1 and not state.ended:
            # A worker takes a second to start, so start one before the first round's result is due.
            self._started = True
            self._tasks.start(self._workers.run(solve_opening, state.settings))
        if code not in self._feeds:
            self._feeds[code] = StageFeed(match, self, self._tasks, lambda: self._feeds.pop(code))
        return self._feeds[code]

    async def finished(self, state: Match, number: int) -> bytes:
        """A finished round's stage as JSON, or a refusal if it is not for all to see."""
        script = finished_script(state, number, self._clock.trusted())
        return await self._finished.get(script, partial(self._workers.run, make_stage, script, 0))

    async def live(
        self, state: Match, sight: Sight, had: set[int | None]
    ) -> tuple[int, dict[int | None, bytes]]:
        """Gives the open round's number of beats, and the messages that bring viewers up to date.
        There is one for each number of beats that a viewer `had`, where None means that they have
        not been sent this round at all."""
        script = live_script(state, sight, self._clock.trusted())
        behind = had - {len(script.moves)}
        made = {first: await self._workers.run(make_stage, script, first or 0) for first in behind}
        return len(script.moves), made


class _Progress:
    """What a follower has been sent: rounds up to `finished`, and `beats` of the open one."""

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
        """Followers who may see more than a spectator. The rest all share one view."""
        self._all_have = 0
        """Every follower has been sent the finished rounds up to this number."""
        self._soon = Soon(self._send, tasks)
        match.observe(self)

    def follow(self, subscription: Subscription) -> None:
        state = self._match.history.state
        self._followers[subscription] = progress = _Progress(max(_ended(state) - 1, 0))
        self._all_have = min(self._all_have, progress.finished)
        if state and (
            subscription.link or audience(state.created, subscription.viewer, state) != "spectator"
        ):
            self._privileged.add(subscription)
        self._soon.within(0)

    def on_events(self, steps: Steps[Event, Match]) -> None:
        if not steps:
            for subscription in list(self._followers):
                self.follow(subscription)
        for event, _ in steps:
            if type(event) is PlayerJoined or type(event) is PlayerLeft:
                self._privileged.update(
                    one for one in self._followers if one.viewer == event.player
                )
        self._soon.within(GATHER_SECONDS)

    def on_subscription(self, subscription: Subscription, begun: bool) -> None:
        if not begun and subscription in self._followers:
            del self._followers[subscription]
            self._privileged.discard(subscription)
            if not self._followers:
                self.close()

    def close(self) -> None:
        self._soon.close()
        self._match.stop_observing(self)
        self._on_closed()

    async def _send(self) -> None:
        history = self._match.history
        if history.state is None or history.state.settings.rules.reverse:
            return
        try:
            await self._send_finished(history.state)
            # If a round ended meanwhile, its stage must go first. The next pass sends both.
            if history is self._match.history and _ended(history.state) <= self._all_have:
                await self._send_live(history.state)
        except Refusal as refusal:
            # A daily number's stage is hidden all day, so there is no use in trying again.
            if refusal.code != "sealed":
                raise

    async def _send_finished(self, state: Match) -> None:
        ended = _ended(state)
        for number in range(max(self._all_have, ended - MOST_BEHIND) + 1, ended + 1):
            # Listed before the wait. Anybody who follows during it is served by the next pass.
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
