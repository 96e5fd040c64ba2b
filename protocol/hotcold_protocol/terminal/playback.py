"""A position in a log that can move both ways, and the pace at which it plays."""

import asyncio
from collections.abc import Sequence

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import evolve, fold
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal import transcript
from hotcold_protocol.terminal.pipes import write
from hotcold_protocol.wire.events import AnyEvent

LONGEST_PAUSE_MS = 3_000
"""Longer gaps between events, such as a wait in the lobby, are cut to this."""

_EVENTS_PER_SNAPSHOT = 256


class Playback:
    def __init__(self, events: Sequence[AnyEvent]) -> None:
        self.events = events
        self.check = verify(events)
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


async def print_playback(playback: Playback, speed: float) -> None:
    """Plays a log back as lines; at speed 0, without a pause."""
    events, last = playback.events, fold(playback.events)
    while True:
        event, before, state = events[playback.position], playback.before, playback.state
        write(*transcript.describe_in_full(event, before, state, last, None, playback.check))
        if playback.finished:
            break
        if speed:
            await asyncio.sleep(playback.pause_ms / 1000 / speed)
        playback.seek(playback.position + 1)
    if not last.ended:
        write("The log stops here, before the end of the match.")
