"""Between two rounds: who leads the match, and by the measure that will decide it."""

from collections.abc import Sequence

from hotcold_protocol.analysis.wording import counted, mention, seconds
from hotcold_protocol.wire.events import Standing
from hotcold_protocol.wire.vocabulary import Settings


def outlook(settings: Settings, table: Sequence[Standing], played: int) -> str | None:
    """The race between the first two, after `played` rounds; None where there is no race."""
    ranked = [row for row in table if not row.unranked]
    if len(ranked) < 2:
        return None
    first, second = ranked[:2]
    to_go = f"{counted(settings.rounds - played, 'round')} to go"
    if settings.format == "duel":
        return _duel(first, second, to_go)
    leader, score = mention(first.player), f"{first.rounds_won}–{second.rounds_won}"
    level, goal = first.rounds_won == second.rounds_won, settings.goal
    if goal and first.rounds_won == goal - 1:
        return f"{score}: match point for both." if level else f"Match point for {leader}, {score}."
    lead = f"Level at {score}" if level else f"{leader} leads {score}"
    if goal and settings.rounds - played >= goal - first.rounds_won:
        return f"{lead}. The first to {goal} wins."
    return f"{lead} with {to_go}. The most rounds wins."


def _duel(first: Standing, second: Standing, to_go: str) -> str:
    leader = mention(first.player)
    if not first.rounds_found:
        return f"Nobody has found a number yet, with {to_go}."
    if first.rounds_found > second.rounds_found:
        found = f"{counted(first.rounds_found, 'number')} found to {second.rounds_found}"
        return f"{leader} leads with {found}, and {to_go}. Finds count before guesses."
    if first.guesses < second.guesses:
        gap = counted(second.guesses - first.guesses, "guess")
        return (
            f"{leader} leads by {gap}, {first.guesses:,} to {second.guesses:,}, with {to_go}. "
            "The fewest guesses in all wins."
        )
    level = f"Level on {counted(first.guesses, 'guess')}, with {to_go}."
    if first.time_ms == second.time_ms:
        return level
    lead = seconds(second.time_ms - first.time_ms)
    return f"{level} On a tie time decides, and {leader} is {lead} ahead."
