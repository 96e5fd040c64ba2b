import pytest

from hotcold_clients.bots.levels import THINKING_MS, next_guess, think_ms
from hotcold_protocol.analysis.solver.costs import halving_choices, halving_cost
from hotcold_protocol.client.game import turn_of
from hotcold_protocol.wire.modes import MODES
from tests.support.games import table

LEVELS = ["easy", "steady", "perfect"]


def play(level, seed="seed", **settings):
    """The bot's guesses and its result. Every guess must be in range, new and repeatable."""
    game, values = table(**settings), []
    while turn := turn_of(game.state, "ana"):
        value = next_guess(level, turn, seed)
        assert turn.settings.low <= value <= turn.settings.high
        assert value not in values
        assert len(values) > 3 or value == next_guess(level, turn, seed)
        values.append(game.guess("ana", value).value)
    return values, game.results()["ana"]


@pytest.mark.parametrize(
    ("level", "total", "worst"), [("steady", 580, 7), ("perfect", 365, 6)], ids=["5.80", "3.65"]
)
@pytest.mark.parametrize("seed", ["one", "two", "three"])
def test_the_guesses_needed_over_every_classic_secret(level, total, worst, seed):
    results = [play(level, seed, secret=secret)[1] for secret in range(1, 101)]
    assert all(result.found for result in results)
    guesses = [result.guesses for result in results]
    assert sum(guesses) == total and max(guesses) <= worst


def test_easy_is_beatable_but_not_hopeless():
    results = [play("easy", str(secret), secret=secret)[1] for secret in range(1, 101)]
    assert 80 <= sum(result.found for result in results) < 100
    assert 620 < sum(result.guesses for result in results) < 750


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    "game",
    [
        {},
        {"mode": "casual"},
        *({"mode": mode, "high": 10**6} for mode in ("hilo", "warmcold", "both")),
    ],
    ids=str,
)
def test_a_bots_guesses_depend_on_its_seed(level, game):
    assert len({tuple(play(level, str(seed), **game)[0]) for seed in range(10)}) > 2


@pytest.mark.parametrize("size", range(1, 70))
def test_steady_chooses_among_exactly_the_guesses_as_good_as_halving(size):
    costs = [halving_cost(at, 99) + halving_cost(size - 1 - at, 99) for at in range(size)]
    assert list(halving_choices(size)) == [at for at in range(size) if costs[at] == min(costs)]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("mode", ["casual", "classic", "expert"])
@pytest.mark.parametrize("assist", [False, True])
def test_every_level_plays_the_scored_modes_to_an_end(level, mode, assist):
    for secret in (1, 23, 50):
        values, result = play(level, mode=mode, assist=assist, secret=secret)
        assert result.guesses == len(values)
        assert result.found == (values[-1] == secret)
        assert result.found or (level, len(values)) == ("easy", MODES[mode].rules.attempts)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("mode", ["hilo", "warmcold", "both"])
@pytest.mark.parametrize(
    ("low", "high", "secrets"),
    [(0, 1, [0, 1]), (-5, 4, [-5, 0, 4]), (1, 100, [1, 62]), (-(10**12), 10**12, [-987_654_321])],
)
def test_every_level_finds_the_number_at_any_range(level, mode, low, high, secrets):
    for secret in secrets:
        assist = secret == low
        _, result = play(level, mode=mode, low=low, high=high, secret=secret, assist=assist)
        assert result.found
        assert result.guesses < 120


@pytest.mark.parametrize("level", LEVELS)
def test_the_pace_is_a_persons_and_the_same_on_every_node(level):
    times = [think_ms(level, "seed", guesses) for guesses in range(20)]
    assert times == [think_ms(level, "seed", guesses) for guesses in range(20)]
    assert 1000 <= THINKING_MS[level][0] <= min(times) < max(times) <= THINKING_MS[level][1]
