"""What a node knows of one stream."""

from typing import Generic

from hotcold_server.eventsourcing.decider import Event, State
from hotcold_server.eventsourcing.stream import EMPTY, Steps, Version


class History(Generic[State, Event]):
    """The events that the store has accepted, and their fold. It only grows: a stream that was
    rolled back or rewritten gets a new history."""

    __slots__ = ("events", "keeps_events", "snapshot_seq", "state", "version")

    def __init__(self, keeps_events: bool = True) -> None:
        self.events: list[Event] = []
        self.keeps_events = keeps_events
        self.state: State | None = None
        self.version = EMPTY
        self.snapshot_seq = 0
        """How far the last snapshot that was loaded or saved had got."""

    def extend(self, steps: Steps[Event, State], version: Version) -> None:
        for event, state in steps:
            self.state = state
            if self.keeps_events:
                self.events.append(event)
        self.version = version

    def includes(self, version: Version) -> bool:
        """Whether it is known to have the event at which this version was reached."""
        seq, _, at = version.partition("/")[0].partition("-")
        kept = seq.isdigit() and 0 < int(seq) <= len(self.events)
        return kept and str(self.events[int(seq) - 1].at) == at
