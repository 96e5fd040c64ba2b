"""Makes a report from a stored log. Each starts from `view`, so it shows no hidden secret.

This runs in a worker process, so the analysis is imported only where a report needs it.
"""

import zlib
from collections.abc import Iterable
from typing import Literal, NamedTuple, assert_never

from msgspec import Struct

from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import revealed_round, view_log
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Event
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.store.match_logs import MATCHES


class Export(Struct, frozen=True):
    """The log as JSON Lines."""


class Table(Struct, frozen=True):
    name: Literal["guesses", "rounds", "standings"]
    decimal_comma: bool


class RoundReview(Struct, frozen=True):
    round: int


class Why(Struct, frozen=True):
    """Why the match went as it did."""


Wanted = Export | Table | RoundReview | Why


class Report(NamedTuple):
    content: bytes | Refusal
    final: bool
    """Whether later events leave it as it is."""
    good_until: int | None
    """If it hides a daily number: when that is revealed, and the report must be made again."""


def make_report(
    code: str, pages: Iterable[bytes], wanted: Wanted, viewer: str | None, now: int
) -> Report:
    """Each of the `pages` has stored events, one to a line."""
    events: list[Event] = []
    state = None
    for page in pages:
        steps = MATCHES.fold(code, state, page.split(b"\n"))
        events += [event for event, _ in steps]
        state = steps[-1][1]
    assert state
    sealed_until = state.created.sealed_until
    good_until = sealed_until if sealed_until and sealed_until > now else None
    try:
        content = _content(events, state, wanted, viewer, now)
    except Refusal as refusal:
        return Report(refusal.with_traceback(None), False, good_until)
    # A ruling can change how a tournament's table ended, long after its end.
    settled = state.ended is not None and not state.created.table
    final = type(wanted) is RoundReview or (type(wanted) in (Table, Why) and settled)
    return Report(content, final, good_until)


def make_long_report(
    code: str, pages: Iterable[bytes], wanted: Wanted, viewer: str | None, now: int
) -> Report:
    """The same, with the pages and the content compressed. The node's games stand still while it
    copies a job or its result, and a long log has tens of megabytes."""
    report = make_report(code, map(zlib.decompress, pages), wanted, viewer, now)
    if isinstance(report.content, Refusal):
        return report
    return report._replace(content=zlib.compress(report.content, 1))


def _content(
    events: list[Event], state: Match, wanted: Wanted, viewer: str | None, now: int
) -> bytes:
    match wanted:
        case Export():
            return b"".join(encode(event) + b"\n" for event in view_log(events, viewer, state, now))
        case Table():
            from hotcold_protocol.analysis.export.tables import MATCH_TABLES

            write = MATCH_TABLES[wanted.name]
            return write(view_log(events, viewer, state, now), wanted.decimal_comma)
        case RoundReview():
            from hotcold_protocol.analysis.review.review import review

            round, _ = revealed_round(state, wanted.round, viewer, now)
            assert round.ended
            seen = view_log(events[: round.ended.seq], viewer, state, now)
            return encode(review(seen, wanted.round))
        case Why():
            from hotcold_protocol.analysis.review.summary import summary

            return encode(summary(view_log(events, viewer, state, now)))
        case _:
            assert_never(wanted)
