"""Splits the difference in two players' guesses into skill and luck.

The guesses that a player needed in a round are best play's average, plus what their choices lost,
which is skill, less what their clues saved, which is luck.
"""

from hotcold_protocol.analysis.review.efforts import FEWEST_GUESSES, Effort, Efforts, accuracy, pace
from hotcold_protocol.analysis.wording import counted, has_true_times, mention
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.stage import PlayerSummary


def compared(
    state: Match, efforts: dict[str, Efforts], player: str, against: str | None
) -> PlayerSummary:
    """The player against a rival, or against best play if the two never guessed in one round."""
    own, theirs = efforts[player], efforts[against] if against else {}
    pairs = [(effort, theirs[number]) for number, effort in own.items() if number in theirs]
    if any(one.guesses and other.guesses for one, other in pairs):
        lost = sum(_lost_more(one, other) for one, other in pairs)
        saved = sum(one.saved - other.saved for one, other in pairs)
        rounds = [effort for pair in pairs for effort in pair]
    else:
        against, rounds = None, list(own.values())
        lost, saved = sum(one.lost for one in rounds), sum(one.saved for one in rounds)
    gap, skill = _tenths(lost - saved), _tenths(lost)
    luck, guesses = _tenths(gap - skill), sum(effort.guesses for effort in own.values())
    note = f"{mention(player)} made no guess, so there is nothing to compare."
    too_few = not guesses
    if guesses:
        same_rounds = against is None or len(pairs) == len(own) == len(theirs)
        all_found = same_rounds and all(one.hunt.status == "found" for one in rounds)
        lead = _lead(player, against, gap, all_found)
        split = f": {_part('skill', skill)}, and {_part('luck', luck)}"
        note = f"{lead}{split * bool(skill or luck)}."
        if against and not all_found:
            fewest, who = min((guesses, player), (sum(e.guesses for e in theirs.values()), against))
            if too_few := fewest < FEWEST_GUESSES:
                note = f"{mention(who)} made only {counted(fewest, 'guess')}, too few to compare."
    time = pace(own.values()) if has_true_times(state, player) else None
    marks = accuracy(own.values())
    return PlayerSummary(player, guesses, gap, skill, luck, note, against, marks, time, too_few)


def _lost_more(one: Effort, other: Effort) -> float:
    """Choices are compared only as far as both played. A guess that is not made loses nothing, so
    counting the rest would make the idler of the two look the more skilful."""
    if {one.hunt.status, other.hunt.status} <= {"found", "out"}:
        return one.lost - other.lost
    return sum(
        a.lost - b.lost for a, b in zip(one.review.guesses, other.review.guesses, strict=False)
    )


def _tenths(guesses: float) -> float:
    # Adding zero turns -0.0 into 0.0.
    return round(guesses, 1) + 0.0


def _lead(player: str, against: str | None, gap: float, all_found: bool) -> str:
    """Only if every round ran to a find is the gap a count of real guesses."""
    who, size, unit = mention(player), f"{abs(gap):g}", f"guess{'es' * (abs(gap) != 1)}"
    if all_found:
        other = mention(against) if against else "best play does on average"
        amount = f"{size} {'more' if gap > 0 else 'fewer'} {unit} than"
        return f"{who} needed {amount if gap else 'as many guesses as'} {other}"
    place = f"{size} {unit} {'behind' if gap > 0 else 'ahead of'}" if gap else "level with"
    return (
        f"On skill and luck, {who} came out {place} {mention(against) if against else 'best play'}"
    )


def _part(cause: str, guesses: float) -> str:
    if not guesses:
        return f"{cause} made no difference"
    if cause == "skill":
        return f"{'weaker' if guesses > 0 else 'better'} choices {_effect(guesses)}"
    return f"{'bad' if guesses > 0 else 'good'} luck {_effect(guesses)}"


def _effect(guesses: float) -> str:
    return f"{'cost' if guesses > 0 else 'saved'} {abs(guesses):g}"
