"""Streams: how one is named, how far it has got, and how its stored events are folded."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple

from msgspec import Struct

from hotcold_server.errors import Damaged
from hotcold_server.eventsourcing.decider import Command, Decider, Event, Stamped, State
from hotcold_server.redis import keys

PAGE = 250
"""The most events that are read or folded in one go, which takes a few milliseconds."""

Version = str
"""A stream's last entry, as `<seq>-<at>`, and `/<edition>` once it has been rewritten.

With the time in it, a stream that was rolled back and has grown again has another version.
"""

EMPTY: Version = ""
UNKNOWN: Version = "0-1"
"""No stream has this version, so whoever expects it is told to read from the start."""

Steps = list[tuple[Event, State]]
"""Events, each with the state after it."""


class Stream(Struct, frozen=True, gc=False):
    code: str
    key: str
    partition: str


class RawLog(NamedTuple):
    """A whole stream, as stored."""

    code: str
    payloads: list[bytes]
    version: Version


class Log(NamedTuple, Generic[State, Event]):
    """A whole stream's events, and the state after the last of them."""

    events: list[Event]
    state: State
    version: Version


@dataclass(frozen=True, slots=True)
class Category(Generic[State, Command, Event]):
    """A kind of stream, such as "match": its rules, and how its stored events are read."""

    name: str
    decider: Decider[State, Command, Event]
    decode: Callable[[str, bytes], Event]
    """Takes a stream's code and a stored event. It raises ValueError for damage, or else a
    `Refusal` of its own. This is the place to upcast an old event to today's form."""

    def stream(self, code: str) -> Stream:
        partition = keys.partition(code)
        return Stream(code, keys.key(partition, self.name, code), partition)

    def fold(self, code: str, state: State | None, stored: Sequence[bytes]) -> Steps[Event, State]:
        """Decodes and evolves the stored events that follow `state`."""
        steps = []
        for seq, payload in enumerate(stored, start=state.seq + 1 if state else 1):
            try:
                event = self.decode(code, payload)
                if event.seq != seq:
                    raise ValueError
                state = self.decider.evolve(state, event)
            except ValueError:
                raise Damaged.of(code, f"event {seq} is not as hotcold writes it") from None
            steps.append((event, state))
        return steps

    async def fold_log(self, raw: RawLog) -> Log[State, Event] | None:
        """None for an empty stream. Other work runs between the pages of a long one."""
        events: list[Event] = []
        state = None
        for start in range(0, len(raw.payloads), PAGE):
            if start:
                await asyncio.sleep(0)
            steps = self.fold(raw.code, state, raw.payloads[start : start + PAGE])
            events += [event for event, _ in steps]
            state = steps[-1][1]
        return Log(events, state, raw.version) if state else None


def version_after(version: Version, last: Stamped) -> Version:
    """A stream's version after an append at `version` whose last event is this one."""
    _, slash, edition = version.partition("/")
    return f"{last.seq}-{last.at}{slash}{edition}"


def stamp(version: Version) -> tuple[int, int]:
    """The `seq` and `at` of the event at which a version was reached. `EMPTY` has zeros."""
    seq, _, at = version.partition("/")[0].partition("-")
    return int(seq or 0), int(at or 0)


def reach(version: Version) -> tuple[int, int]:
    """A version's edition and `seq`. Of two versions of one stream, the later has the greater."""
    return int(version.partition("/")[2] or 0), stamp(version)[0]
