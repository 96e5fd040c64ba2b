"""A held match as a file, a table or a review. Each starts from `view`, like any other way out."""

import asyncio
from collections.abc import Sequence
from typing import Literal

from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import revealed_round, view_log
from hotcold_protocol.wire.codec import decode_event, encode
from hotcold_protocol.wire.events import Event
from hotcold_protocol.wire.reports import Review
from hotcold_server.live.match import LiveMatch
from hotcold_server.live.matches import Matches

Table = Literal["guesses", "rounds"]
CHUNK = 500


async def export(matches: Matches, match: LiveMatch) -> bytes:
    """The log as JSON Lines, in the spectator's view."""
    state = await match.current()
    return await _lines(match.events[: state.seq], None, state, matches.clock())


async def table(matches: Matches, match: LiveMatch, name: Table, decimal_comma: bool) -> bytes:
    return await matches.workers.run(_table, await export(matches, match), name, decimal_comma)


async def review(matches: Matches, match: LiveMatch, number: int, viewer: str | None) -> Review:
    """A finished round's review. A whole class that asks at once shares one piece of work."""
    state, now = await match.current(), matches.clock()
    round, _ = revealed_round(state, number, viewer, now)
    assert round.ended
    events = match.events[: round.ended.seq]

    async def work() -> Review:
        lines = await _lines(events, viewer, state, now)
        return await matches.workers.run(_review, lines, number)

    task = match.reviews.get(number)
    if task is None or (task.done() and task.exception()):
        task = match.reviews[number] = matches.tasks.start(work())
    return await asyncio.shield(task)


async def _lines(events: Sequence[Event], viewer: str | None, state: Match, now: int) -> bytes:
    lines = []
    for start in range(0, len(events), CHUNK):
        seen = view_log(events[start : start + CHUNK], viewer, state, now)
        lines += [encode(event) + b"\n" for event in seen]
        await asyncio.sleep(0)
    return b"".join(lines)


# These two run in a worker, and only there are their imports paid for.


def _review(lines: bytes, number: int) -> Review:
    from hotcold_protocol.analysis.review import review

    return review([decode_event(line) for line in lines.splitlines()], number)


def _table(lines: bytes, name: Table, decimal_comma: bool) -> bytes:
    from hotcold_protocol.analysis.tables import guesses_csv, rounds_csv

    write = guesses_csv if name == "guesses" else rounds_csv
    return write([decode_event(line) for line in lines.splitlines()], decimal_comma)
