"""The built-in bots. Each sees a `Turn` and nothing else, as any player in its seat would.

Their chance comes from a hash of a seed, so every node that plays a bot's seat makes the same
move at the same time, and the log takes it once. Whoever knows the seed can play the bot against
every secret and see which fits its count of guesses, so the seed must be kept from rivals.
"""

from collections.abc import Sequence
from typing import assert_never

from hotcold_protocol.analysis.solver.costs import halving_choices
from hotcold_protocol.client.game import Turn
from hotcold_protocol.rules.game import clues, ranges
from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.wire.vocabulary import BotLevel, Ranges

THINKING_MS: dict[BotLevel, tuple[int, int]] = {
    "easy": (1_200, 3_000),
    "steady": (1_800, 3_800),
    "perfect": (2_200, 4_400),
}
"""The least and the most time that each level takes over a guess."""

RUSH_THINKING_MS: dict[BotLevel, tuple[int, int]] = {
    "easy": (2_200, 4_200),
    "steady": (1_100, 2_300),
    "perfect": (1_500, 3_000),
}
"""The same in a Rush, where pace decides. `python -m bench.skill` shows what comes of it."""


def next_guess(level: BotLevel, turn: Turn, seed: str) -> int:
    """A number in range that this player has not tried; the same one for the same arguments."""

    def any_of(choices: Sequence[int]) -> int:
        return choices[_chance(len(choices), "choice", seed, turn.round, len(turn.clues))]

    match level:
        case "easy":
            return _hasty(turn, seed)
        case "steady":
            numbers = _candidates(turn)
            return ranges.nth(numbers, any_of(halving_choices(ranges.count(numbers))))
        case "perfect":
            # Imported late, so that a node with no perfect bot never loads the solver.
            from hotcold_protocol.analysis.solver.best_guess import best_guesses

            return any_of(best_guesses(turn.settings, turn.clues))
        case _:
            assert_never(level)


def textbook_guess(level: BotLevel, turn: Turn, seed: str) -> int:
    """As `next_guess`, but always the same one of equally good guesses: a fixed mark to beat."""
    if level == "steady":
        return ranges.middle(_candidates(turn))
    if level == "perfect":
        from hotcold_protocol.analysis.solver.best_guess import best_guess

        return best_guess(turn.settings, turn.clues)
    return next_guess(level, turn, seed)


def think_ms(level: BotLevel, seed: str, guesses: int, rush: bool = False) -> int:
    """How long a person might take over the guess that follows this many."""
    least, most = (RUSH_THINKING_MS if rush else THINKING_MS)[level]
    return least + _chance(most - least + 1, "pace", seed, guesses)


def _chance(below: int, *about: object) -> int:
    return int(digest("bot chance", *about), 16) % below


def _candidates(turn: Turn) -> Ranges:
    """What the player is shown as still possible. Where that never narrows, what the clues say."""
    if turn.settings.rules.direction:
        return turn.possible
    numbers, previous = turn.possible, None
    for clue in turn.clues:
        assert clue.value is not None
        told = clues.Hint(clue.direction, clue.temperature, clue.trend)
        numbers = clues.fitting(turn.settings, numbers, clue.value, previous, told)
        previous = clue.value
    return numbers


def _hasty(turn: Turn, seed: str) -> int:
    """Stabs anywhere, likes round numbers, heeds only `boiling`, and forgets older clues."""
    settings, moment = turn.settings, (seed, turn.round, len(turn.clues))
    numbers = candidates = _candidates(turn)
    last = turn.clues[-1] if turn.clues else None
    if last and last.value is not None:
        if _chance(6, "forgets", *moment) == 0:
            whole = ((settings.low, settings.high),)
            numbers = clues.fit_direction(whole, last.value, last.direction)
        if last.temperature == "boiling":
            numbers = clues.fit_temperature(numbers, last.value, "boiling", clues.bands(settings))

    def stab(among: Ranges) -> int:
        return ranges.nth(among, _chance(ranges.count(among), "stab", *moment))

    value = stab(numbers)
    step = 5 * 10 ** max(0, len(str(ranges.count(numbers))) - 3)
    rounded = (value + step // 2) // step * step
    if ranges.count(numbers) > 2 * step and ranges.holds(numbers, rounded):
        value = rounded
    return stab(candidates) if any(clue.value == value for clue in turn.clues) else value
