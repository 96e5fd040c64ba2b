"""Judges one guess. Skill is what was chosen, whatever the secret; luck is what came of it."""

from hotcold_protocol.analysis.solver.best_guess import Advice
from hotcold_protocol.analysis.solver.costs import MISS, halving_cost
from hotcold_protocol.analysis.solver.position import told_by
from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.rules.game.clues import Hint, fitting
from hotcold_protocol.rules.game.modes import MOST_GUESSES
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.reports import GuessReview, Luck, Verdict
from hotcold_protocol.wire.vocabulary import Settings

GOOD_LOSS = 0.15
"""A good guess costs at most this many guesses more than the best one, on average."""
MISS_LOSS = 3
"""How many guesses it counts for to lose a secret that could have been found in time."""
LUCK_SWING = 0.5
"""A clue is lucky or unlucky if it saves or adds this many guesses, against the average clue."""


def judge(
    clue: Clue, split: dict[Hint, int], advice: Advice, ruled_out_by: str | None
) -> GuessReview:
    """`advice` holds the cost of this guess, then that of the middle number that still fitted."""
    assert clue.value is not None
    cost, plain_cost = advice.costs
    before, after = sum(split.values()), split[told_by(clue)]
    (missed, guesses), (fewest_missed, fewest) = divmod(cost, MISS), divmod(advice.cost, MISS)
    loss = (guesses - fewest + MISS_LOSS * (missed - fewest_missed)) / before
    verdict: Verdict = "loose"
    if cost <= advice.cost:
        verdict = "best"
    elif ruled_out_by and (cost > plain_cost or len(split) == 1) and loss > 0:
        verdict = "wasted"
    elif loss <= GOOD_LOSS:
        verdict = "good"

    value, best = f"{clue.value:,}", f"{advice.best:,}"
    if verdict == "wasted":
        choice = f"{value} was already ruled out by {ruled_out_by}"
    elif verdict == "best":
        choice = "No guess was better" if advice.exact else "No better guess was found"
        if before == 1:
            choice = "The only number left"
        elif ruled_out_by:
            choice = f"{value} could not be right, but no guess told more"
    elif advice.exact and missed > fewest_missed:
        chances = f"{before - fewest_missed:,} in {before:,}, not {before - missed:,}"
        choice = f"With {best} the chance to find it in time was {chances}"
    elif loss < 0.005:
        choice = f"{best} was better by a hair"
    else:
        choice = (
            f"{best} would save {'' if advice.exact else 'about '}{loss:.2f} guesses on average"
        )

    luck = _luck(split, told_by(clue))
    return GuessReview(
        clue.value,
        before,
        after,
        clue.value if verdict == "best" else advice.best,
        verdict,
        100 if verdict == "best" else min(max(round(100 * (1 - loss)), 0), 99),
        luck,
        f"{choice}{_outcome(clue, luck, before, after)}.",
        0 if verdict == "best" else round(max(loss, 0), 3),
    )


def ruling(settings: Settings, value: int, clue: Clue, previous: int | None) -> str:
    """Names the part of this clue that `value` does not fit."""
    assert clue.value is not None
    parts = {
        clue.direction: Hint(direction=clue.direction),
        clue.temperature: Hint(temperature=clue.temperature),
        clue.trend: Hint(trend=clue.trend),
    }
    word = next(
        word
        for word, told in parts.items()
        if word and not fitting(settings, ((value, value),), clue.value, previous, told)
    )
    return f'"{word.replace("_", " ")}" on {clue.value:,}'


def _luck(split: dict[Hint, int], told: Hint) -> Luck:
    still_to_make = {
        clue: 0 if clue.direction == "correct" else halving_cost(size, MOST_GUESSES)
        for clue, size in split.items()
    }
    saved = sum(still_to_make.values()) / sum(split.values()) - still_to_make[told] / split[told]
    return "lucky" if saved >= LUCK_SWING else "unlucky" if saved <= -LUCK_SWING else "even"


def _outcome(clue: Clue, luck: Luck, before: int, after: int) -> str:
    if clue.direction == "correct":
        return f"; a lucky hit, 1 in {before:,}" if before > 1 else ""
    if after == before:
        return "; it told nothing new"
    left = counted(after, "number")
    return {
        "lucky": f"; a lucky clue left only {left}",
        "even": f"; it left {left}",
        "unlucky": f"; an unlucky clue left {left}",
    }[luck]
