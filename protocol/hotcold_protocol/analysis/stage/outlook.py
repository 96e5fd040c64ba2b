"""Between two rounds: who leads the match, and by the measure that will decide it.

A score of two numbers, and the word "both", are for a race of two only.
"""

from collections.abc import Sequence

from hotcold_protocol.analysis.wording import counted, mention, mentions, seconds
from hotcold_protocol.wire.events import Standing
from hotcold_protocol.wire.vocabulary import Settings


def outlook(settings: Settings, table: Sequence[Standing], played: int) -> str | None:
    """The race after `played` rounds; None unless two players can still win it."""
    racing = [row for row in table if not (row.unranked or row.left)]
    if len(racing) < 2:
        return None
    to_go, crowd = settings.rounds - played, len(table) > 2
    if settings.format == "duel":
        return _duel(racing, f"{counted(to_go, 'round')} to go", crowd)
    first, second = racing[:2]
    most, goal = first.rounds_won, settings.goal
    leaders = [row.player for row in racing if row.rounds_won == most]
    score, rounds = f"{most}–{second.rounds_won}", counted(most, "round")
    if goal and most == goal - 1 > 0:
        if crowd:
            return f"Match point for {mentions(leaders)}, on {rounds}{' each' * bool(leaders[1:])}."
        both = f"{score}: match point for both."
        return both if leaders[1:] else f"Match point for {mentions(leaders)}, {score}."
    if not crowd:
        lead = f"Level at {score}" if leaders[1:] else f"{mentions(leaders)} leads {score}"
    elif len(leaders) == len(racing):
        lead = f"All are level on {rounds}"
    elif leaders[1:]:
        lead = f"{mentions(leaders)} share the lead on {rounds}"
    else:
        chasing = mentions([row.player for row in racing if row.rounds_won == second.rounds_won])
        lead = (
            f"{mentions(leaders)} leads on {rounds}, {most - second.rounds_won} clear of {chasing}"
        )
    if goal and to_go >= goal - most:
        return f"{lead}. The first to {goal} wins."
    return f"{lead}, with {counted(to_go, 'round')} to go. The most rounds wins."


def _duel(racing: Sequence[Standing], to_go: str, crowd: bool) -> str:
    first, second = racing[:2]
    if not first.rounds_found:
        return f"Nobody in the race has found a number yet, with {to_go}."
    leader = mention(first.player)
    leads = f"{leader} leads {mention(second.player)}" if crowd else f"{leader} leads"
    if first.rounds_found > second.rounds_found:
        found = f"{counted(first.rounds_found, 'number')} found to {second.rounds_found}"
        return f"{leads} with {found}, and {to_go}. Finds count before guesses."
    if first.guesses < second.guesses:
        gap = counted(second.guesses - first.guesses, "guess")
        return (
            f"{leads} by {gap}, {first.guesses:,} to {second.guesses:,}, with {to_go}. "
            "The fewest guesses in all wins."
        )
    merit = first.rounds_found, first.guesses
    tied = [row.player for row in racing if (row.rounds_found, row.guesses) == merit]
    level = f"{mentions(tied)} are level in front" if crowd else "Level"
    level += f" on {counted(first.guesses, 'guess')}, with {to_go}."
    if first.time_ms == second.time_ms:
        return level
    lead = seconds(second.time_ms - first.time_ms)
    return f"{level} On a tie time decides, and {leader} is {lead} ahead."
