"""Plays finished stages back one after another, without their dead time. Times are in ms."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import NamedTuple

from hotcold_protocol.wire.stage import Beat, Stage

LONGEST_GAP = 1_200
LONGEST_STAGE = 15_000
RESULT_SHOWN = 2_500
_SHORTEST_TURN = 800
"""The least time in which every player makes one guess, so that a round of bots can be read."""


class Moment(NamedTuple):
    """A stage with the beats that have been shown. Its secret may be shown once it is `over`."""

    stage: Stage
    beats: tuple[Beat, ...]
    over: bool


def schedule(stage: Stage) -> list[float]:
    """When to show each beat, counted from the start of the playback."""
    shortest = _SHORTEST_TURN / max(len(stage.players), 1)
    real = (later - earlier for earlier, later in pairwise([0, *(b.ms for b in stage.beats)]))
    gaps = [max(shortest, min(gap, LONGEST_GAP)) for gap in real]
    scale = LONGEST_STAGE / max(sum(gaps), LONGEST_STAGE)
    return list(accumulate(gap * scale for gap in gaps))


class Pacer:
    """The position of one viewer in one match's stages. With `keep_up`, it plays faster while
    later rounds are waiting."""

    def __init__(self, keep_up: bool = True) -> None:
        self.round = 0
        """The round on the stage; 0 before the first."""
        self._keep_up = keep_up
        self._times: list[float] | None = None
        """The schedule of that round; None once it has been played, or if it was seen live."""
        self._position = 0.0
        self._advanced_at = 0

    @property
    def playing(self) -> bool:
        return self._times is not None

    def advance(self, stages: Mapping[int, Stage], now: int) -> Moment | None:
        """What to show at this time."""
        elapsed, self._advanced_at = now - self._advanced_at, now
        if self.round not in stages:
            # A live stage goes when its view link ends, and every stage goes in a rollback.
            self.round, self._times = max((n for n in stages if n < self.round), default=0), None
        if stages and stages[max(stages)].live:
            self.round, self._times = max(stages), None
        waiting = sorted(n for n, stage in stages.items() if n > self.round and not stage.live)
        if self._times is not None:
            self._position += elapsed * (1 + 2 * len(waiting) * self._keep_up)
            if self._position >= max(self._times, default=0) + RESULT_SHOWN:
                self._times = None
        if self._times is None and waiting:
            self.round, self._position = waiting[0], 0
            self._times = schedule(stages[self.round])
        if (stage := stages.get(self.round)) is None:
            return None
        if self._times is None:
            return Moment(stage, stage.beats, not stage.live)
        shown = bisect_right(self._times, self._position)
        return Moment(stage, stage.beats[:shown], shown == len(stage.beats))

    def skip(self) -> None:
        """Goes past the round that is being played."""
        self._times = None
