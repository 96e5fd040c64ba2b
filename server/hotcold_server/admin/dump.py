"""Every game as one file, and such a file into any store.

A dump is JSON Lines: a header, each match's stored events in order, and a footer that shows the
file to be whole. Unlike an export it is not filtered, so it holds the secrets of open rounds.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import BinaryIO

import msgspec
from msgspec import Struct

from hotcold_protocol.rules.clock import DAY_MS
from hotcold_protocol.rules.codes import is_code
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.codec import UNREADABLE, encode
from hotcold_protocol.wire.vocabulary import LOG_VERSION
from hotcold_server.admin.walk import BATCH, Walk
from hotcold_server.live.opening import daily_secret
from hotcold_server.records.projector import count_finished
from hotcold_server.store import keys
from hotcold_server.store.log import (
    Append,
    Damaged,
    Log,
    Request,
    Step,
    head_of,
    indexes,
    read_steps,
)
from hotcold_server.store.shards import Unavailable


class _Line(Struct, omit_defaults=True):
    """Enough of any line to tell what it is."""

    type: str
    version: int | None = None
    matches: int | None = None
    match: str | None = None


async def dump(walk: Walk, file: BinaryIO) -> int:
    """Writes every match that can be read, and says how many."""
    file.write(encode(_Line("hotcold_dump", version=LOG_VERSION)) + b"\n")
    written = 0
    async for logs in walk.batches():
        file.writelines(encode(event) + b"\n" for steps in logs for event, _ in steps)
        written += len(logs)
    file.write(encode(_Line("end_of_dump", matches=written)) + b"\n")
    return written


def read_dump(lines: Iterable[str]) -> Iterator[list[Step]]:
    """Each whole match of a dump. Where the file stops making sense, raises ValueError."""
    numbered = ((number, text) for number, text in enumerate(lines, start=1) if text.strip())
    header = _parse(next(numbered, (1, ""))[1])
    if header is None or header.type != "hotcold_dump":
        raise ValueError("this is not a dump: make one with `hotcold admin dump`")
    if (header.version or 0) > LOG_VERSION:
        raise ValueError(f"this dump is in format {header.version}, of a newer hotcold")
    return _matches_in(numbered)


def _matches_in(numbered: Iterator[tuple[int, str]]) -> Iterator[list[Step]]:
    steps: list[Step] = []
    given = 0
    for number, text in numbered:
        line = _parse(text)
        if line is None:
            raise ValueError(f"line {number} is cut off or is not an event")
        if steps and line.match != steps[0][1].code:
            yield steps
            steps, given = [], given + 1
        if line.type == "end_of_dump":
            if line.matches != given:
                raise ValueError(f"the dump was made with {line.matches} matches and has {given}")
            if more := next(numbered, None):
                raise ValueError(f"line {more[0]} comes after the end of the dump")
            return
        try:
            if not is_code(line.match or ""):
                raise Damaged("", "")
            steps += read_steps(line.match or "", steps[-1][1] if steps else None, [text.encode()])
        except Damaged:
            raise ValueError(f"line {number} is not the next event of its match") from None
    raise ValueError("the dump is cut off: its last line is missing")


def _parse(text: str) -> _Line | None:
    try:
        return msgspec.json.decode(text, type=_Line)
    except UNREADABLE:
        return None


class Importer:
    """Adds what a store lacks of some logs. It never changes an event that the store has."""

    def __init__(self, log: Log, now: int) -> None:
        self.outcomes: Counter[str] = Counter()
        self.clashes: list[str] = []
        """Codes that the store has for another game, or for this one played differently."""
        self._log, self._now = log, now

    async def add(self, logs: Iterator[list[Step]]) -> None:
        while True:
            batch: list[list[Step]] = []
            try:
                batch.extend(islice(logs, BATCH))
            finally:
                # The matches before a break in the file are good.
                await self._add_batch(batch)
            if not batch:
                return

    async def _add_batch(self, logs: list[list[Step]]) -> None:
        states = [steps[-1][1] for steps in logs]
        requests: list[Request] = []
        added: list[Match] = []
        stored = await self._log.read([state.code for state in states])
        for steps, state, held in zip(logs, states, stored, strict=True):
            if isinstance(held, Damaged) or not _same_game(held, steps):
                self.clashes.append(state.code)
            elif len(held) >= len(steps):
                self.outcomes["already there"] += 1
            else:
                requests.append(self._request(held, steps))
                added.append(state)
        ended = []
        for state, result in zip(added, await self._log.append(requests), strict=True):
            if isinstance(result, Unavailable):
                raise result
            if result != "accepted":
                self.clashes.append(state.code)
                continue
            self.outcomes["imported"] += 1
            ended += [state] if state.ended else []
            await self._keep_daily_number(state)
        await count_finished(self._log, ended, [state.code for state in ended])

    def _request(self, held: list[Step], steps: list[Step]) -> Request:
        state = steps[-1][1]
        events = [event for event, _ in steps[len(held) :]]
        # An unfinished match is woken at once, and the node that does it sets the true time.
        index = indexes(state.code, state, None if state.ended else self._now, just_ended=True)
        head = head_of(held[-1][0] if held else None)
        append = Append(keys.stream(state.code), head, len(events), index=index)
        return keys.partition(state.code), append, events

    async def _keep_daily_number(self, state: Match) -> None:
        until, hidden = state.created.sealed_until, state.created.hidden
        if until and until > self._now and hidden and hidden.secret is not None:
            await daily_secret(self._log.shards, until // DAY_MS - 1, hidden.secret)


def _same_game(held: list[Step], steps: list[Step]) -> bool:
    """Whether one log begins with the other. Names may differ: one may have been erased."""
    return all(
        type(ours) is type(theirs) and ours.at == theirs.at
        if hasattr(ours, "name")
        else ours == theirs
        for (ours, _), (theirs, _) in zip(held, steps, strict=False)
    )
