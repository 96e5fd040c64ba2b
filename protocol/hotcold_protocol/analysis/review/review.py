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
from hotcold_protocol.rules.state import Match, Round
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
    played, secret = _revealed(state, round)
    assert played.ended
    guesses, breadth = _guesses_in(played), _breadth(played, share)
    solver, spread = opened(settings, breadth)

    ranks = {result.player: result.rank for result in played.ended.results}
    players, positions, estimated = [], [], 0
    for player in sorted(played.hunts, key=lambda player: ranks.get(player, 0)):
        hunt = played.hunts[player]
        positions.append(Position(settings))
        judged, inexact = _follow(positions[-1], secret, hunt.clues, solver)
        estimated += inexact
        name, found = state.label(player), hunt.status == "found"
        players.append(PlayerReview(player, name, found, judged, mean_accuracy(judged)))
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


def retry(state: Match, round: int, player: str, guess: int, value: int) -> GuessReview:
    """Judges `value` in place of a player's `guess`th guess, from the clues that they had then."""
    settings = state.settings
    played, secret = _revealed(state, round)
    clues = played.hunts[player].clues if player in played.hunts else ()
    if not 1 <= guess <= len(clues):
        raise Refusal("bad_message", f"That player made no guess {guess} in round {round}.")
    if not counts(settings, value):
        raise Refusal("out_of_range", f"Guess from {settings.low:,} to {settings.high:,}.")
    earlier, position = clues[: guess - 1], Position(settings)
    after_each = []
    for clue in earlier:
        position.learn(clue)
        after_each.append(position.numbers)
    if value in position.tried:
        raise Refusal("not_allowed", f"{value:,} had been tried by then. Pick another number.")
    told = hint(settings, secret, value, position.previous)
    instead = replace(
        clues[guess - 1],
        value=value,
        direction=told.direction,
        temperature=told.temperature,
        trend=told.trend,
    )
    solver = opened(settings, _breadth(played, 1)).solver
    return _judged(position, instead, earlier, after_each, solver)[0]


def _revealed(state: Match, round: int) -> tuple[Round, int]:
    # `view` has already left out a sealed secret, so pass a time at which nothing is sealed.
    return revealed_round(state, round, None, state.created.sealed_until or 0)


def _guesses_in(round: Round) -> int:
    return sum(len(hunt.clues) for hunt in round.hunts.values())


def _breadth(round: Round, share: int) -> int:
    return min(max(CANDIDATES // (_guesses_in(round) * share or 1), NARROWEST), BREADTH)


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
    after_each: list[Ranges] = []
    judged, estimated = [], 0
    for clue in clues:
        _check(position, secret, clue)
        verdict, exact = _judged(position, clue, clues, after_each, solver)
        judged.append(verdict)
        estimated += not exact
        position.learn(clue)
        after_each.append(position.numbers)
    return tuple(judged), estimated


def _judged(
    position: Position,
    clue: Clue,
    clues: Sequence[Clue],
    after_each: Sequence[Ranges],
    solver: Solver,
) -> tuple[GuessReview, bool]:
    """The guess in `clue`, judged, and whether exactly. `after_each` has the numbers that fitted
    after each of the player's earlier `clues`."""
    settings, value = position.settings, clue.value
    assert value is not None
    advice = solver.advise(position, value, middle(position.numbers))
    ruled_out_by = None
    if not settings.low <= value <= settings.high:
        ruled_out_by = "the range"
    elif not holds(position.numbers, value):
        first = bisect_left(after_each, True, key=lambda numbers: not holds(numbers, value))
        previous = clues[first - 1].value if first else None
        ruled_out_by = ruling(settings, value, clues[first], previous)
    return judge(clue, position.split(value), advice, ruled_out_by), advice.exact


def _check(position: Position, secret: int, clue: Clue) -> None:
    """A file may hold anything, and only a true clue can be reasoned from."""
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


def mean_accuracy(guesses: Sequence[GuessReview]) -> int | None:
    """Rounded down, so that 100 means that every guess was a best one."""
    return sum(guess.accuracy for guess in guesses) // len(guesses) if guesses else None
