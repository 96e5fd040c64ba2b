import random
from collections import Counter, defaultdict
from functools import cache

import pytest

from hotcold_protocol.analysis.solver import position as positions
from hotcold_protocol.analysis.solver.best_guess import Solver, best_guess
from hotcold_protocol.analysis.solver.costs import MISS
from hotcold_protocol.analysis.solver.position import Position
from hotcold_protocol.analysis.solver.search import Search
from hotcold_protocol.rules.game.clues import hint
from hotcold_protocol.rules.game.modes import halvings, resolve_settings
from hotcold_protocol.rules.game.ranges import holds
from hotcold_protocol.wire.commands import Create
from tests.support.games import table


def play(secret, **settings):
    """The hunt of a player who always takes the solver's advice."""
    game = table("ana", secret=secret, **settings)
    while not game.state.ended:
        hunt = game.state.round.hunts["ana"]
        value = best_guess(game.state.settings, hunt.clues)
        assert game.state.settings.low <= value <= game.state.settings.high
        assert value not in hunt.values
        game.guess("ana", value)
    return game.state.round.hunts["ana"]


def after(secret, *values, **settings):
    game = table("ana", secret=secret, **settings)
    position = Position(game.state.settings)
    for value in values:
        position.learn(game.guess("ana", value))
    return position


def members(position):
    return [number for low, high in position.numbers for number in range(low, high + 1)]


def by_brute_force(position, miss_cost=lambda _: 1):
    """The cost of each guess, by trying every way of playing on. It shares only `hint`."""
    settings = position.settings
    everything = range(settings.low, settings.high + 1)
    trend = settings.mode in ("warmcold", "both")

    @cache
    def best(numbers, previous, left, tried):
        if left <= 0:
            return len(numbers) * MISS
        if len(numbers) <= 2:
            return cost(numbers, previous, left, tried, numbers[0])
        return min(cost(numbers, previous, left, tried, v) for v in everything if v not in tried)

    def cost(numbers, previous, left, tried, value):
        groups = defaultdict(list)
        for secret in numbers:
            if secret != value:
                groups[hint(settings, secret, value, previous)].append(secret)
        previous, tried = (value, tried | {value}) if trend else (None, tried)
        return len(numbers) + sum(
            best(tuple(group), previous, left - miss_cost(told.temperature), tried)
            for told, group in groups.items()
        )

    start = tuple(members(position)), position.previous, position.left, frozenset(position.tried)
    return {value: cost(*start, value) for value in everything if value not in position.tried}


@pytest.mark.parametrize(
    ("mode", "size", "total", "most"),
    [
        ("classic", 100, 365, 5),
        ("expert", 100, 365, 5),
        ("casual", 50, 170, 5),
        ("hilo", 100, 580, 7),
        ("both", 100, 330, 5),
    ],
)
def test_every_secret_played_through_the_rules(mode, size, total, most):
    hunts = [play(secret, mode=mode) for secret in range(1, size + 1)]
    assert {hunt.status for hunt in hunts} == {"found"}
    needed = Counter(len(hunt.clues) for hunt in hunts)
    assert sum(needed.elements()) == total
    assert max(needed) <= most
    settings = resolve_settings(Create(mode))
    assert Solver(settings).spread(Position(settings)) == tuple(sorted(needed.items()))


def test_the_heuristic_opens_warmcold_well():
    needed = [len(play(secret, mode="warmcold").clues) for secret in range(1, 101)]
    assert sum(needed) <= 390
    assert max(needed) <= 6


@pytest.mark.parametrize("mode", ["hilo", "warmcold", "both", "casual", "expert"])
def test_the_cost_of_every_guess_agrees_with_brute_force(mode):
    chance, compared = random.Random(mode), 0
    while compared < 12:
        fixed = {"casual": 50, "expert": 100}.get(mode)
        low = 1 if fixed else chance.randint(-20, 5)
        high = fixed or low + chance.randint(5, 13)
        secret, *values = chance.sample(range(low, high + 1), chance.randint(1, 3))
        position = after(secret, *values, mode=mode, low=low, high=high)
        position.left = chance.randint(1, 3 if fixed else 4)
        if not 3 <= position.size <= (12 if fixed else 14):
            continue
        costs = by_brute_force(position)
        advice = Solver(position.settings, steps=10**7).advise(position, *costs)
        if advice.exact:
            assert advice.costs == tuple(costs.values())
            assert advice.cost == costs[advice.best] == min(costs.values())
            compared += 1


@pytest.mark.parametrize(("mode", "high"), [("classic", 100), ("both", 60), ("warmcold", 30)])
def test_pruning_by_the_shape_of_the_bands_loses_nothing(mode, high, monkeypatch):
    position = after(1, mode=mode, high=high)
    values = range(1, high + 1, 4)
    pruned = Solver(position.settings, steps=10**7).advise(position, *values)
    monkeypatch.setattr(Search, "_most_ways", lambda self, numbers: high)
    unpruned = Solver(position.settings, steps=10**7).advise(position, *values)
    assert pruned.exact
    assert (pruned.cost, pruned.costs) == (unpruned.cost, unpruned.costs)


def test_the_best_guess_can_be_one_that_cannot_be_right():
    found = []
    for secret in range(1, 101, 7):
        position = after(secret, 60, 3, mode="warmcold")
        advice = Solver(position.settings).advise(position, *members(position))
        if advice.exact and not holds(position.numbers, advice.best):
            found.append(advice.cost < min(advice.costs))
    assert found and all(found)


def test_the_previous_guess_changes_what_the_same_numbers_cost():
    one, other = after(37, 50, 99, mode="both"), after(37, 50, 99, mode="both")
    other.previous = 34
    solver = Solver(one.settings)
    assert one.numbers == other.numbers
    assert solver.advise(one).cost > solver.advise(other).cost


def test_the_last_attempt_goes_to_a_number_that_fits():
    position = after(100, 1, 2, 3, 4, 5, 6, mode="expert")
    advice = Solver(position.settings).advise(position)
    assert holds(position.numbers, advice.best)
    assert divmod(advice.cost, MISS) == (position.size - 1, position.size)


@pytest.mark.parametrize("mode", ["hilo", "warmcold", "both"])
@pytest.mark.parametrize("secret", [-(10**12), -1, 123_456_789_012, 10**12])
def test_the_widest_range_needs_about_as_many_guesses_as_halving(mode, secret):
    hunt = play(secret, mode=mode, low=-(10**12), high=10**12)
    assert hunt.status == "found"
    assert len(hunt.clues) <= halvings(2 * 10**12 + 1) + (mode == "warmcold")


@pytest.mark.parametrize("mode", ["classic", "hilo", "warmcold", "both"])
def test_a_split_is_what_the_rules_tell_each_number(mode):
    chance = random.Random(mode)
    for _ in range(60):
        secret, *values = chance.sample(range(1, 101), chance.randint(2, 4))
        position = after(secret, *values[1:], mode=mode)
        told = [hint(position.settings, n, values[0], position.previous) for n in members(position)]
        assert position.split(values[0]) == Counter(told)


def test_an_answer_does_not_depend_on_what_was_solved_before():
    positions = [after(secret, 20, mode="both") for secret in (1, 15, 27, 35, 50, 90)]
    used = Solver(positions[0].settings)
    for position in positions:
        assert used.advise(position) == Solver(position.settings).advise(position)


def test_out_of_steps_the_heuristic_answers_and_says_so():
    position = after(37)
    advice = Solver(position.settings, steps=50).advise(position)
    assert (advice.best, advice.exact) == (50, False)


def test_what_a_miss_costs_is_taken_from_the_rules(monkeypatch):
    def miss_cost(temperature):
        return {"boiling": 0, "freezing": 2}.get(temperature, 1)

    monkeypatch.setattr(positions, "miss_cost", lambda _, temperature: miss_cost(temperature))
    game = table("ana", mode="both", high=9, challenge=True, secret=5)
    position = Position(game.state.settings)
    position.left = 2
    costs = by_brute_force(position, miss_cost)
    assert costs != by_brute_force(position)
    advice = Solver(position.settings).advise(position, *costs)
    assert (advice.cost, advice.costs) == (min(costs.values()), tuple(costs.values()))
    position.learn(game.guess("ana", 4))
    assert position.left == 2
