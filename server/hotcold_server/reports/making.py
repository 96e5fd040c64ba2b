"""Makes a report from a stored log. Each starts from `view`, so it shows no hidden secret.
`Accuracy` alone does not: accuracy.py decides who is shown it.

This runs in a worker process, so the analysis is imported only where a report needs it.
"""

import zlib
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, assert_never

from msgspec import Struct

from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import revealed_round, view_log
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import AnyEvent, Event
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.store.deleted import decode_deleted, is_deleted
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


class Retry(Struct, frozen=True):
    """Another `value` in place of one of a player's guesses, judged."""

    round: int
    player: str
    guess: int
    value: int


class Accuracy(Struct, frozen=True):
    """A finished match's `Marks`."""


class Marks(Struct):
    """Each player's `accuracy`. Until `sealed_until`, each may see only their own."""

    accuracy: dict[str, int] = {}
    sealed_until: int = 0


Wanted = Export | Table | RoundReview | Why | Retry | Accuracy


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
        if type(wanted) is Accuracy and is_deleted(page):
            return Report(encode(Marks(decode_deleted(page).accuracy)), True, None)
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
    of_a_round = type(wanted) in (RoundReview, Retry)
    final = of_a_round or (type(wanted) in (Table, Why, Accuracy) and settled)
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

            return encode(review(_up_to(wanted.round, events, state, viewer, now), wanted.round))
        case Retry(round, player, guess, value):
            from hotcold_protocol.analysis.review.review import retry

            seen = fold(_up_to(round, events, state, viewer, now))
            return encode(retry(seen, round, player, guess, value))
        case Accuracy():
            return encode(Marks(accuracy_of(state), state.created.sealed_until or 0))
        case Why():
            from hotcold_protocol.analysis.review.summary import summary

            return encode(summary(view_log(events, viewer, state, now)))
        case _:
            assert_never(wanted)


def accuracy_of(state: Match) -> dict[str, int]:
    from hotcold_protocol.analysis.review.accuracy import accuracies

    return accuracies(state)


def _up_to(
    round: int, events: list[Event], state: Match, viewer: str | None, now: int
) -> Sequence[AnyEvent]:
    """The viewer's log to the end of a round. Refuses one whose secret they may not see."""
    played, _ = revealed_round(state, round, viewer, now)
    assert played.ended
    return view_log(events[: played.ended.seq], viewer, state, now)
