"""The best guess: the one that needs the fewest guesses on average, over every secret that fits.

Which positions are solved exactly follows from their size and from a count of steps. Every
`Solver` starts from the same point, so the same questions get the same answers on any machine.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from hotcold_protocol.analysis.solver.costs import halving_spread
from hotcold_protocol.analysis.solver.heuristic import estimate, likely_best, likely_equals
from hotcold_protocol.analysis.solver.position import Position, bare
from hotcold_protocol.analysis.solver.search import OutOfSteps, Search
from hotcold_protocol.rules.game.clues import bands
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.reports import Spread
from hotcold_protocol.wire.vocabulary import Settings

WIDEST_RANGE = 128
"""The search weighs every number of the range as a guess, so it takes no wider one."""
WIDEST_WITHOUT_DIRECTION = 32
MOST_WITHOUT_DIRECTION = 12
"""Without directions the search can prune little. So it needs a range of at most the first of
these, or at most the second still fitting."""
STEPS = 60_000
BREADTH = 64

_T = TypeVar("_T")
_Question = Callable[["Solver", Position], _T]


class Advice(NamedTuple):
    """The best guess and its cost, beside the `costs` of the guesses that were asked about."""

    best: int
    cost: int
    costs: tuple[int, ...]
    exact: bool


class Solver:
    """Answers for one mode and range, within `steps` for all its answers together."""

    def __init__(self, settings: Settings, steps: int = STEPS, breadth: int = BREADTH) -> None:
        self._breadth = breadth
        self._whole = settings.rules.direction or settings.size <= WIDEST_WITHOUT_DIRECTION
        self._only_direction = not bands(settings)
        searchable = not self._only_direction and settings.size <= WIDEST_RANGE
        self._search = Search(settings, steps) if searchable else None

    def advise(self, position: Position, *values: int) -> Advice:
        """The best guess here. The costs in one piece of advice are all measured the same way."""
        if search := self._search_for(position):
            with suppress(OutOfSteps):
                best, cost = search.best(position)
                return Advice(best, cost, tuple(search.cost(position, v) for v in values), True)
        best, cost = likely_best(position, self._breadth)
        costs = tuple(estimate(position, position.split(value)) for value in values)
        return Advice(best, cost, costs, self._only_direction or position.size <= 2)

    def best_guesses(self, position: Position) -> tuple[int, ...]:
        """The best guess, and all that were found to be as good, in order."""
        advice = self.advise(position)
        found = {advice.best}
        if advice.exact and (search := self._search_for(position)):
            with suppress(OutOfSteps):
                found.update(search.equals(position, advice.cost))
        else:
            found.update(likely_equals(position, advice.best, advice.cost))
        return tuple(sorted(found))

    def spread(self, position: Position) -> Spread:
        """The guesses that best play needs for each secret; nothing if that is not known."""
        if self._only_direction or position.size <= 2:
            return halving_spread(position.size)
        if search := self._search_for(position):
            with suppress(OutOfSteps):
                return search.spread(position)
        return ()

    def fork(self, breadth: int, steps: int) -> "Solver":
        """A solver that knows what this one has solved, and has at most `steps` of those left."""
        fork = copy(self)
        fork._breadth = breadth
        if self._search:
            fork._search = self._search.fork()
            fork._search.steps = min(self._search.steps, steps)
        return fork

    def _search_for(self, position: Position) -> Search | None:
        small = self._whole or position.size <= MOST_WITHOUT_DIRECTION
        return self._search if small and position.size > 2 else None


class Opened(NamedTuple):
    """A solver that has been through the position before any guess, and best play's `spread`."""

    solver: Solver
    spread: Spread


def opened(settings: Settings, breadth: int = BREADTH, steps: int = STEPS) -> Opened:
    """A solver for this mode and range. The opening costs far more than any later position, so it
    is solved once and shared."""
    game = replace(
        _ANY_MATCH,
        mode=settings.mode,
        low=settings.low,
        high=settings.high,
        challenge=settings.challenge,
        mode_rules=settings.rules,
    )
    solver, spread = _opened(game)
    return Opened(solver.fork(breadth, steps), spread)


_ANY_MATCH = Settings("", 0, 0, False, False, 1, 1, "duel", "progress", "progress", False, 0, 0)


@lru_cache(maxsize=16)
def _opened(game: Settings) -> Opened:
    solver = Solver(game)
    return Opened(solver, solver.spread(Position(game)))


def best_guess(settings: Settings, clues: Sequence[Clue]) -> int:
    """The best guess for a player who has had these clues: in range, and not one of theirs."""
    return _solve(_one_best, settings, clues)


def best_guesses(settings: Settings, clues: Sequence[Clue]) -> tuple[int, ...]:
    """The guesses that are as good as `best_guess`, for a player who must not be predictable."""
    return _solve(Solver.best_guesses, settings, clues)


def _one_best(solver: Solver, position: Position) -> int:
    return solver.advise(position).best


def _solve(question: _Question[_T], settings: Settings, clues: Sequence[Clue]) -> _T:
    answer = _remembered if len(clues) <= _REMEMBERED_CLUES else _answer
    return answer(question, settings, tuple(map(bare, clues)))


def _answer(question: _Question[_T], settings: Settings, clues: tuple[Clue, ...]) -> _T:
    position = Position(settings)
    for clue in clues:
        position.learn(clue)
    if not position.size or position.left < 1:
        raise ValueError("these clues leave no number to guess, or no guess to make")
    return question(Solver(settings), position)


_REMEMBERED_CLUES = 4
_remembered = lru_cache(maxsize=2048)(_answer)
