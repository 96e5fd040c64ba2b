"""Near misses between far ones cut what is possible into ever more ranges."""

import random

import pytest

from hotcold_clients.bots.levels import next_guess
from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.solver.position import Position
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.client.game import turn_of
from hotcold_protocol.rules.game.play import MOST_RANGES
from hotcold_protocol.rules.game.ranges import count, holds, within
from hotcold_protocol.wire.codec import encode
from tests.support.games import table

HIGH = 10**12
SECRET = HIGH // 10


def scattered(guesses, mode="warmcold", **settings):
    game = table(mode=mode, high=HIGH, assist=True, secret=SECRET, **settings)
    for step in range(1, guesses // 2 + 1):
        game.guess("ana", HIGH - step, SECRET + (-1) ** step * step * 1000)
    return game


def clues(game):
    return game.state.round.hunts["ana"].clues


@pytest.mark.parametrize("mode", ["warmcold", "both"])
def test_a_clue_stays_small_however_many_came_before(mode):
    game = scattered(998, mode)
    assert max(len(encode(clue)) for clue in clues(game)) < 700
    game.guess("ana", SECRET)
    assert verify(game.seen_by(None), whole=True).ok


@pytest.mark.parametrize("seed", range(8))
def test_possible_holds_all_that_fits_and_is_exact_wherever_it_can_be(seed):
    chance, game = random.Random(seed), scattered(60)
    while turn_of(game.state, "ana"):
        near = SECRET + chance.randrange(-40, 40) * chance.choice([1, 1000])
        game.guess("ana", chance.choice([near, near, HIGH - chance.randrange(10**6)]))
    position, cut = Position(game.state.settings), 0
    for clue in clues(game):
        position.learn(clue)
        exact = position.numbers
        cut += len(exact) > MOST_RANGES
        assert len(clue.possible) == min(len(exact), MOST_RANGES)
        assert clue.possible[: MOST_RANGES - 1] == exact[: MOST_RANGES - 1]
        assert all(within(clue.possible, *part) == (part,) for part in exact)
        assert clue.possible == exact or len(exact) > MOST_RANGES
    assert cut


def test_revision_1_keeps_every_range_and_its_review_is_the_same():
    old, new = scattered(60, revision=1), scattered(60)
    exact = clues(old)[-1].possible
    assert len(exact) > MOST_RANGES == len(clues(new)[-1].possible)
    for game in (old, new):
        game.guess("ana", SECRET)
        assert verify(game.seen_by(None), whole=True).ok
    judged = review(new.seen_by(None), 1)
    assert judged == review(old.seen_by(None), 1)
    assert judged.players[0].guesses[-1].before == count(exact)


@pytest.mark.parametrize("level", ["easy", "steady", "perfect"])
def test_a_bot_guesses_as_if_it_were_shown_every_range(level):
    old, new = (turn_of(scattered(60, revision=n).state, "ana") for n in (1, 2))
    assert holds(new.possible, SECRET + 30_000) and not holds(old.possible, SECRET + 30_000)
    for seed in "abc":
        assert next_guess(level, new, seed) == next_guess(level, old, seed)
