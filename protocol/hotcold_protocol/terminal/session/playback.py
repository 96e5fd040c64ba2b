"""A position in a log that can move both ways, and the pace at which it plays."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from hotcold_protocol.analysis.review.summary import summary
from hotcold_protocol.analysis.stage.stage import finished_stage
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import evolve, fold
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.session.pacing import Moment
from hotcold_protocol.wire.events import AnyEvent, RoundStarted
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.stage import Stage, Summary

LONGEST_PAUSE_MS = 3_000
"""Longer gaps between events, such as a wait in the lobby, are cut to this."""

_EVENTS_PER_SNAPSHOT = 256


class Playback:
    def __init__(self, events: Sequence[AnyEvent]) -> None:
        self.events = events
        self.check = verify(events)
        self.stages: dict[int, Stage] = {}
        self.summary: Summary | None = None
        self.position = 0
        self.before: Match | None = None
        self.state = evolve(None, events[0])
        # Every state of a long match would not fit in memory, so a step back starts from these.
        self._snapshots: list[tuple[Match | None, Match]] = [(None, self.state)]

    @property
    def finished(self) -> bool:
        return self.position == len(self.events) - 1

    @property
    def pause_ms(self) -> int:
        """How long the next event takes to come, at normal speed."""
        if self.finished:
            return 0
        gap = self.events[self.position + 1].at - self.events[self.position].at
        return max(0, min(gap, LONGEST_PAUSE_MS))

    async def analyse(self) -> None:
        """Fills in `stages` and `summary`. The solver can take seconds, so it runs in a thread,
        and it is given only rounds that passed the check, since a file may hold anything."""
        last = fold(self.events)
        # A sealed number and reverse have neither.
        with suppress(Refusal):
            for number in range(1, self.check.rounds + 1):
                self.stages[number] = await asyncio.to_thread(finished_stage, last, number)
            if self.check.ok and self.stages:
                self.summary = await asyncio.to_thread(summary, self.events)

    @property
    def moment(self) -> Moment | None:
        """The stage as of this position, while a round is open."""
        round = self.state.round
        stage = self.stages.get(round.number) if round and round.open else None
        if round is None or stage is None:
            return None
        beats = (
            beat
            for beat in stage.beats
            if beat.guesses <= len((hunt := round.hunts[beat.player]).clues)
            and (beat.status != "resigned" or hunt.status == "resigned")
        )
        return Moment(stage, tuple(beats), over=False)

    def round_start(self, step: int) -> int:
        """The position at which the next round opens, or with a `step` of -1 the last one before
        this position. Past the last round it is the log's end, and before the first its start."""
        starts = [at for at, event in enumerate(self.events) if isinstance(event, RoundStarted)]
        if step > 0:
            return next((at for at in starts if at > self.position), len(self.events) - 1)
        return max((at for at in starts if at < self.position), default=0)

    def seek(self, position: int) -> None:
        position = max(0, min(position, len(self.events) - 1))
        if position < self.position:
            self.position = position - position % _EVENTS_PER_SNAPSHOT
            self.before, self.state = self._snapshots[position // _EVENTS_PER_SNAPSHOT]
        while self.position < position:
            self.position += 1
            self.before, self.state = self.state, evolve(self.state, self.events[self.position])
            if self.position == len(self._snapshots) * _EVENTS_PER_SNAPSHOT:
                self._snapshots.append((self.before, self.state))
