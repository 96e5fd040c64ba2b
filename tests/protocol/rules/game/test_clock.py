import pytest

from hotcold_protocol.rules.game.clock import DAY_MS, next_deadline
from hotcold_protocol.wire import commands as c
from tests.support.games import START, table, types


def test_a_countdown_comes_before_every_round():
    game = table("ana", "bo", rounds=2, format="sprint", countdown_seconds=3)
    assert game.events[-1].starts_at == next_deadline(game.state) == START + 3000
    assert game.wait(2999) == []
    assert game.refusal("ana", c.Guess, 1, 37) == "round_not_open"
    assert types(game.wait(1)) == ["round_started"]
    assert types(game.do("ana", c.Guess, 1, 37)) == ["clue", "round_ended", "round_scheduled"]


def test_a_guess_at_the_deadline_is_late_even_before_the_timer_fires():
    game = table("ana", "bo", round_seconds=10)
    assert game.state.round.deadline == next_deadline(game.state) == START + 10_000
    game.now += 9_999
    assert game.guess("ana", 50).guesses == 1
    game.now += 1
    assert game.refusal("bo", c.Guess, 1, 37) == "round_not_open"
    assert types(game.wait(0)) == ["round_ended", "match_ended"]
    assert (game.state.ended.reason, next_deadline(game.state), game.wait(1)) == (
        "completed",
        None,
        [],
    )


def test_a_guess_after_the_countdown_opens_the_round_if_the_timer_has_not():
    game = table("ana", "bo", countdown_seconds=3)
    game.now += 3000
    assert types(game.do("ana", c.Guess, 1, 50)) == ["round_started", "clue"]


def test_a_late_timer_takes_no_time_from_the_next_round():
    game = table("ana", "bo", rounds=3, round_seconds=10)
    assert types(game.wait(60_000)) == ["round_ended", "round_started"]
    assert game.state.round.deadline == START + 70_000


@pytest.mark.parametrize(("seconds", "milliseconds"), [(0.25, 250), (1.1, 1100), (0.00001, 1)])
def test_times_may_be_fractions(seconds, milliseconds):
    assert table(round_seconds=seconds).state.round.deadline == START + milliseconds
    assert table(countdown_seconds=seconds).state.round.starts_at == START + milliseconds


def test_a_node_with_a_slow_clock_does_not_turn_time_back():
    game = table()
    game.now -= 5000
    assert game.guess("ana", 50).at == START


def test_a_day_without_an_event_abandons_the_match_and_reveals_the_secret():
    game = table(rounds=3)
    game.wait(1000)
    game.guess("ana", 50)
    assert game.wait(DAY_MS - 1) == []
    round_ended, match_ended = game.wait(1)
    assert (round_ended.secret, match_ended.reason) == (37, "abandoned")


def test_an_idle_lobby_is_abandoned_too():
    assert types(table(seats=2).wait(DAY_MS)) == ["match_ended"]
