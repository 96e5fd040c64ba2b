"""The exact solver: branch and bound over every guess of a small range, ruled out or not.

A set of numbers is an integer with one bit for each, and a guess is the index of its bit. A plan
depends only on its position, never on what was solved before. A search keeps what it has solved,
and can take only so many steps, which bounds both its time and its memory.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from typing import NamedTuple, get_args

from hotcold_protocol.analysis.solver.costs import MISS, least_cost
from hotcold_protocol.analysis.solver.position import Position, attempt_cost
from hotcold_protocol.rules.game.clues import fit_trend, fitting, hint
from hotcold_protocol.rules.game.modes import MOST_GUESSES
from hotcold_protocol.wire.reports import Spread
from hotcold_protocol.wire.vocabulary import Ranges, Settings, Trend


class OutOfSteps(Exception):
    """The search has weighed as many guesses as it may."""


class _Node(NamedTuple):
    numbers: int
    previous: int | None = None
    left: int = MOST_GUESSES
    # Kept only with a trend: there a repeated number would tell something new, but the rules
    # answer a repeat with its earlier clue.
    tried: int = 0
    # Whether the last guess told nothing and only set up a trend. A second such guess in a row
    # is never better than one, so it is not tried.
    idled: bool = False


class _Plan(NamedTuple):
    cost: int
    guess: int
    attempts: int
    """The most that it needs."""
    uses: int
    """Every number that it may guess."""


class Search:
    def __init__(self, settings: Settings, steps: int) -> None:
        self.steps = steps
        self._low, self._size = settings.low, settings.size
        self._trend = settings.rules.trend
        self._plans: dict[_Node, _Plan] = {}
        self._floors: dict[tuple[int, int], int] = {}

        # Without its trend, a clue depends only on how far the secret is from the guess, so
        # the groups of one guess, shifted, are those of every other.
        reach = self._size - 1
        clues = [hint(settings, secret, 0, None) for secret in range(-reach, reach + 1)]
        groups = [
            _bits(fitting(settings, ((-reach, reach),), 0, None, told), -reach)
            for told in dict.fromkeys(clues)
            if told.direction != "correct"
        ]
        self._miss_costs = [attempt_cost(settings, told.temperature) for told in clues[reach:]]
        self._free_misses = 0 in self._miss_costs[1:]
        self._groups = [[bits >> reach - guess for bits in groups] for guess in range(self._size)]
        # A trend depends only on the sum of the two guesses.
        self._sides = [
            [_bits(fit_trend(((0, reach),), total, trend, 0), 0) for trend in get_args(Trend)]
            for total in range(2 * reach + 1 if self._trend else 0)
        ]
        changes = sum(1 << at for at in range(1, len(clues)) if clues[at] != clues[at - 1])
        self._ways = [0] + [
            max(_ways(changes, start, length, reach) for start in _indices(changes >> 1))
            for length in range(1, self._size + 1)
        ]

    def fork(self) -> "Search":
        """A search that knows what this one has solved, and goes on by itself."""
        fork = copy(self)
        fork._plans, fork._floors = self._plans.copy(), self._floors.copy()
        return fork

    def best(self, position: Position) -> tuple[int, int]:
        """The best guess, and the cost of best play from here."""
        plan = self._solve(self._node(position))
        return self._low + plan.guess, plan.cost

    def equals(self, position: Position, least: int) -> Iterator[int]:
        """Each guess that costs no more than `least`, which is the cost of best play."""
        node = self._node(position)
        for guess in _indices((1 << self._size) - 1 & ~node.tried):
            after = [self._after(node, guess, part) for part in self._split(node, guess)]
            floors = [self._floor(part.numbers, part.left) for part in after]
            cost = position.size + sum(floors)
            for part, floor in zip(after, floors, strict=True):
                if cost <= least:
                    cost += self._solve(part).cost - floor
            if cost <= least:
                yield self._low + guess

    def cost(self, position: Position, value: int) -> int:
        """The cost of guessing `value`, and of best play after it."""
        node, guess = self._node(position), value - self._low
        parts = self._split(node, guess)
        return position.size + sum(self._solve(self._after(node, guess, p)).cost for p in parts)

    def spread(self, position: Position) -> Spread:
        """How many secrets best play finds with each count of guesses."""
        found: Counter[int] = Counter()
        nodes = [(self._node(position), 1)]
        for node, depth in nodes:
            if node.left:
                guess = self._solve(node).guess
                found[depth] += node.numbers >> guess & 1
                for part in self._split(node, guess):
                    nodes.append((self._after(node, guess, part), depth + 1))
        return tuple(sorted((+found).items()))

    def _node(self, position: Position) -> _Node:
        numbers = _bits(position.numbers, self._low)
        if position.previous is None:
            return _Node(numbers, None, position.left)
        tried = sum(1 << value - self._low for value in position.tried)
        return _Node(numbers, position.previous - self._low, position.left, tried)

    def _solve(self, node: _Node) -> _Plan:
        numbers = node.numbers
        if node.left == 0:
            return _Plan(numbers.bit_count() * MISS, 0, 0, 0)
        if numbers.bit_count() == 1:
            return _Plan(1, numbers.bit_length() - 1, 1, numbers)
        if plan := self._plans.get(node):
            return plan
        if node.tried or node.left < MOST_GUESSES:
            # Many positions share the best plan that ignores attempts and tried numbers. If it
            # breaks neither limit here, it is the best here too.
            free = self._solve(_Node(numbers, node.previous, idled=node.idled))
            if free.attempts <= node.left and not free.uses & node.tried:
                return free
        plan = self._plans[node] = self._search(node)
        return plan

    def _search(self, node: _Node) -> _Plan:
        inside = _indices(node.numbers)
        size, middle = len(inside), inside[(len(inside) - 1) // 2]
        best = self._improve(_Plan((size + 1) * MISS, 0, 0, 0), node, inside, middle)
        # A guess outside the numbers costs at least what it would if it were one more of them,
        # less the one guess that would find that number.
        if self._least_cost(size + 1, node.numbers, node.left) - 1 < best.cost:
            others = (1 << self._size) - 1 & ~node.numbers & ~node.tried
            best = self._improve(best, node, _indices(others), middle)
        return best

    def _improve(self, best: _Plan, node: _Node, guesses: Iterable[int], middle: int) -> _Plan:
        """Tries the guesses, most promising first, until none that is left can beat the best."""
        size = node.numbers.bit_count()
        left = node.left if node.left == MOST_GUESSES else node.left - 1
        options = []
        for guess in guesses:
            parts = self._split(node, guess)
            if parts == [node.numbers] and (node.idled or not self._trend):
                continue
            floors = [self._floors.get((part, left)) or self._floor(part, left) for part in parts]
            options.append((size + sum(floors), abs(guess - middle), guess, parts, floors))
        for cost, _, guess, parts, floors in sorted(options):
            if cost >= best.cost:
                break
            attempts, uses = 1, 1 << guess
            for part, floor in zip(parts, floors, strict=True):
                plan = self._solve(self._after(node, guess, part))
                cost += plan.cost - floor
                if cost >= best.cost:
                    break
                attempts = max(attempts, self._miss_cost(guess, part) + plan.attempts)
                uses |= plan.uses
            else:
                best = _Plan(cost, guess, attempts, uses)
        return best

    def _split(self, node: _Node, guess: int) -> list[int]:
        """The groups that the clue would tell apart, if the guess is wrong. This is one step."""
        self.steps -= 1
        if self.steps < 0:
            raise OutOfSteps
        numbers = node.numbers
        parts = [part for group in self._groups[guess] if (part := numbers & group)]
        if node.previous is None:
            return parts
        sides = [side for side in self._sides[guess + node.previous] if side & numbers]
        if len(sides) == 1:
            return parts
        return [piece for part in parts for side in sides if (piece := part & side)]

    def _floor(self, numbers: int, left: int) -> int:
        floor = self._least_cost(numbers.bit_count(), numbers, left)
        self._floors[numbers, left] = floor
        return floor

    def _least_cost(self, size: int, numbers: int, left: int) -> int:
        # If some misses are free, the attempts that are left do not bound the guesses.
        guesses = MOST_GUESSES if self._free_misses else left
        return least_cost(size, self._most_ways(numbers), guesses)

    def _miss_cost(self, guess: int, part: int) -> int:
        """All the numbers of a part give one temperature, so any of them tells its cost."""
        return self._miss_costs[abs(part.bit_length() - 1 - guess)]

    def _after(self, node: _Node, guess: int, part: int) -> _Node:
        left = node.left
        if left < MOST_GUESSES:
            left = max(left - self._miss_cost(guess, part), 0)
        if not self._trend:
            return _Node(part, None, left)
        return _Node(part, guess, left, node.tried | 1 << guess, part == node.numbers)

    def _most_ways(self, numbers: int) -> int:
        """No guess divides these numbers, or any part of them, into more groups."""
        span = numbers.bit_length() - (numbers & -numbers).bit_length() + 1
        return self._ways[span] + 2 * self._trend


def _ways(changes: int, start: int, length: int, guess: int) -> int:
    """How many stretches of wrong numbers with one clue each lie in this window."""
    stretches = 1 + (changes >> start + 1 & (1 << length - 1) - 1).bit_count()
    return stretches - (start <= guess < start + length)


def _bits(numbers: Ranges, first: int) -> int:
    return sum((1 << high - low + 1) - 1 << low - first for low, high in numbers)


def _indices(bits: int) -> list[int]:
    found = []
    while bits:
        lowest = bits & -bits
        found.append(lowest.bit_length() - 1)
        bits ^= lowest
    return found
