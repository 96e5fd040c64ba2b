"""Plays finished stages back one after another, each at its own pace. Times are in ms."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from hotcold_protocol.analysis.stage.pacing import pace_of
from hotcold_protocol.wire.stage import Beat, Stage


class Moment(NamedTuple):
    """A stage with the beats that have been shown. Its secret may be shown once it is `over`."""

    stage: Stage
    beats: tuple[Beat, ...]
    over: bool


class _Showing:
    """One finished round, on its way from the first beat to the end of its result."""

    def __init__(self, stage: Stage) -> None:
        self._stage, self._pace = stage, pace_of(stage)
        *self._beats_at, self._secret_at = accumulate(self._pace.waits_ms)
        self._position = 0.0

    def advance(self, elapsed: int, waiting: int) -> None:
        speed = 1 + self._pace.hurry * waiting
        hurried = min(elapsed, max(self._secret_at - self._position, 0) / speed)
        self._position += hurried * speed + elapsed - hurried

    @property
    def finished(self) -> bool:
        return self._position >= self._secret_at + self._pace.result_ms

    @property
    def moment(self) -> Moment:
        shown = bisect_right(self._beats_at, self._position)
        return Moment(self._stage, self._stage.beats[:shown], self._position >= self._secret_at)


class Pacer:
    """The position of one viewer in one match's stages. With `keep_up`, it plays faster while
    later rounds are waiting."""

    def __init__(self, keep_up: bool = True) -> None:
        self.round = 0
        """The round on the stage; 0 before the first."""
        self._keep_up = keep_up
        self._showing: _Showing | None = None
        """None once that round has been played, or if it was seen live."""
        self._advanced_at = 0

    @property
    def playing(self) -> bool:
        return self._showing is not None

    def advance(self, stages: Mapping[int, Stage], now: int) -> Moment | None:
        """What to show at this time."""
        elapsed, self._advanced_at = now - self._advanced_at, now
        if self.round not in stages:
            # A live stage goes when its view link ends, and every stage goes in a rollback.
            self.round, self._showing = max((n for n in stages if n < self.round), default=0), None
        if stages and stages[max(stages)].live:
            self.round, self._showing = max(stages), None
        waiting = sorted(n for n, stage in stages.items() if n > self.round and not stage.live)
        if self._showing:
            self._showing.advance(elapsed, len(waiting) * self._keep_up)
            if self._showing.finished:
                self._showing = None
        if self._showing is None and waiting:
            self.round, self._showing = waiting[0], _Showing(stages[waiting[0]])
        if self._showing:
            return self._showing.moment
        stage = stages.get(self.round)
        return Moment(stage, stage.beats, not stage.live) if stage else None

    def skip(self) -> None:
        """Goes past the round that is being played."""
        self._showing = None
