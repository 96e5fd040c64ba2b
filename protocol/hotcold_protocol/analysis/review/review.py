"""The game review: every guess of a finished round, beside the best that could have been made."""

from bisect import bisect_left
from collections.abc import Sequence

from msgspec.structs import replace

from hotcold_protocol.analysis.review.verdicts import MISS_LOSS, judge, ruling
from hotcold_protocol.analysis.solver.best_guess import BREADTH, Solver, opened
from hotcold_protocol.analysis.solver.costs import MISS
from hotcold_protocol.analysis.solver.position import Position, told_by
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.game.clues import hint
from hotcold_protocol.rules.game.modes import MOST_GUESSES, counts
from hotcold_protocol.rules.game.ranges import holds, middle
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.view import revealed_round
from hotcold_protocol.wire.events import AnyEvent, Clue
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.reports import GuessReview, PlayerReview, Review
from hotcold_protocol.wire.vocabulary import Ranges

CANDIDATES = 8_000
"""The guesses that the heuristic weighs in one review, shared evenly among those that it judges."""
NARROWEST = 3

_EXACT = "Exact: the best guess is the one that needs the fewest guesses on average."
_HEURISTIC = (
    "Heuristic for {estimated:,} of {all:,} guesses, where too many numbers were in play to solve "
    "exactly: it looks one guess ahead among up to {breadth} candidates, then assumes halving."
)


def review(events: Sequence[AnyEvent], round: int) -> Review:
    """Judges a round of a log as some viewer was sent it. Refuses one whose secret is not there."""
    return review_of(fold(events), round)


def review_of(state: Match, round: int, share: int = 1) -> Review:
    """The same from a folded log. When `share` rounds are reviewed together, the heuristic
    divides its effort among them."""
    settings = state.settings
    # `view` has already left out a sealed secret, so pass a time at which nothing is sealed.
    played, secret = revealed_round(state, round, None, state.created.sealed_until or 0)
    assert played.ended
    guesses = sum(len(hunt.clues) for hunt in played.hunts.values())
    breadth = min(max(CANDIDATES // (guesses * share or 1), NARROWEST), BREADTH)
    solver, spread = opened(settings, breadth)

    ranks = {result.player: result.rank for result in played.ended.results}
    players, positions, estimated = [], [], 0
    for player in sorted(played.hunts, key=lambda player: ranks.get(player, 0)):
        hunt = played.hunts[player]
        positions.append(Position(settings))
        judged, inexact = _follow(positions[-1], secret, hunt.clues, solver)
        estimated += inexact
        name, found = state.label(player), hunt.status == "found"
        players.append(PlayerReview(player, name, found, judged, _accuracy(judged)))
    # The solver's steps are limited, so `short` is worked out after every verdict has had its own.
    players = [
        player if player.found else replace(player, short=still_needed(solver, position))
        for player, position in zip(players, positions, strict=True)
    ]

    method = _HEURISTIC.format(estimated=estimated, all=guesses, breadth=breadth)
    found_by_best = sum(times for _, times in spread)
    return Review(
        state.code,
        round,
        secret,
        settings.size,
        not estimated,
        method if estimated else _EXACT,
        tuple(players),
        sum(needed * times for needed, times in spread) / found_by_best if spread else None,
        spread,
    )


def still_needed(solver: Solver, position: Position) -> float:
    """The guesses that best play takes from here, on average. A player with no attempts left is
    measured as if there were no limit."""
    position.left = position.left or MOST_GUESSES
    missed, guesses = divmod(solver.advise(position).cost, MISS)
    return round((guesses + MISS_LOSS * missed) / position.size, 3)


def _follow(
    position: Position, secret: int, clues: Sequence[Clue], solver: Solver
) -> tuple[tuple[GuessReview, ...], int]:
    """One player's guesses, judged, and how many of them by the heuristic. Moves `position` on."""
    settings = position.settings
    after_each: list[Ranges] = []
    judged, estimated = [], 0
    for clue in clues:
        value = _checked_value(position, secret, clue)
        advice = solver.advise(position, value, middle(position.numbers))
        estimated += not advice.exact
        ruled_out_by = None
        if not settings.low <= value <= settings.high:
            ruled_out_by = "the range"
        elif not holds(position.numbers, value):
            first = bisect_left(after_each, True, key=lambda numbers: not holds(numbers, value))
            ruled_out_by = ruling(
                settings, value, clues[first], clues[first - 1].value if first else None
            )
        judged.append(judge(clue, position.split(value), advice, ruled_out_by))
        position.learn(clue)
        after_each.append(position.numbers)
    return tuple(judged), estimated


def _checked_value(position: Position, secret: int, clue: Clue) -> int:
    """The guess in a clue. A file may hold anything, and only a true clue can be reasoned from."""
    settings, value = position.settings, clue.value
    if value is None:
        raise Refusal(
            "not_ended", f"Event {clue.seq} was saved before its round ended, without its guess."
        )
    allowed = counts(settings, value)
    playable = allowed and position.left > 0 and position.tried.isdisjoint((value, secret))
    true = told_by(clue) == hint(settings, secret, value, position.previous)
    if not (playable and true and holds(position.numbers, secret)):
        raise Refusal("damaged", f"Event {clue.seq} is not a clue that the rules would give.")
    return value


def _accuracy(guesses: Sequence[GuessReview]) -> int | None:
    """Rounded down, so that 100 means that every guess was a best one."""
    return sum(guess.accuracy for guess in guesses) // len(guesses) if guesses else None
