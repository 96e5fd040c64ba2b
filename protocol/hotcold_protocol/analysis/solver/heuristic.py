"""The stand-in for the exact solver: it looks one guess ahead, then assumes plain halving.

Where direction is the only clue, halving really is best play, so this solves hilo exactly.
"""

from collections.abc import Iterator

from hotcold_protocol.analysis.solver.costs import halving_cost
from hotcold_protocol.analysis.solver.position import Position
from hotcold_protocol.rules.game.clues import Hint, bands
from hotcold_protocol.rules.game.ranges import middle, nth

_GRID = 16


def estimate(position: Position, split: dict[Hint, int]) -> int:
    """The cost of a guess that splits the numbers so, if each group were then halved."""
    cost = position.size
    for told, size in split.items():
        if told.direction != "correct":
            cost += halving_cost(size, position.left_after(told))
    return cost


def likely_best(position: Position, breadth: int) -> tuple[int, int]:
    """The cheapest of the first `breadth` candidates, and its estimated cost."""
    settings = position.settings
    costs: dict[int, int] = {}
    for value in _candidates(position):
        allowed = settings.low <= value <= settings.high and value not in position.tried
        if allowed and value not in costs:
            costs[value] = estimate(position, position.split(value))
            if len(costs) >= breadth:
                break
    return min(costs.items(), key=lambda candidate: candidate[1])


def likely_equals(position: Position, best: int, cost: int) -> list[int]:
    """Guesses at all distances from `best` whose estimate is no worse than its `cost`."""
    settings = position.settings
    steps = {settings.size * 2**power // 3**power for power in range(64)} | {1, 2, 3}
    nearby = {best + sign * step for step in steps for sign in (-1, 1)} - position.tried
    return [
        value
        for value in nearby
        if settings.low <= value <= settings.high
        and len(split := position.split(value)) > 1
        and estimate(position, split) <= cost
    ]


def _candidates(position: Position) -> Iterator[int]:
    """Guesses that put a boundary between two clues in a useful place, likeliest first."""
    settings, numbers, previous = position.settings, position.numbers, position.previous
    reaches = [limit for _, limit in bands(settings)[:-1]]
    yield middle(numbers)
    if not reaches or position.size <= 2:
        return
    for sixths in (3, 2, 4):
        mark = nth(numbers, (position.size - 1) * sixths // 6)
        yield mark
        if previous is not None:
            yield 2 * mark - previous
        for reach in reaches:
            yield mark - reach
            yield mark + reach + 1
    for step in range(_GRID + 1):
        yield nth(numbers, (position.size - 1) * step // _GRID)
        yield settings.low + (settings.size - 1) * step // _GRID
