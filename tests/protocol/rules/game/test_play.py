import pytest

from hotcold_protocol.rules.draft import Repeat
from hotcold_protocol.rules.game import play
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.events import Result
from tests.support.games import table, types


def test_a_correct_last_guess_wins():
    game = table(secret=37)
    assert game.guess("ana", *range(1, 10)).attempts_left == 1
    assert game.guess("ana", 37).attempts_left == 1
    assert game.results()["ana"] == Result("ana", found=True, guesses=10, rank=1, score=100)
    assert game.state.ended.winners == ("ana",)


def test_the_last_attempt_spent_puts_the_player_out():
    game = table("ana", "bo", mode="expert", secret=37)
    last = game.guess("ana", *range(1, 8))
    assert (last.status, last.attempts_left) == ("out", 0)
    assert game.refusal("ana", c.Guess, 1, 37) == "already_finished"


def test_a_loss_shows_the_secret_and_the_earlier_of_the_closest_guesses():
    game = table(mode="hilo", high=10, challenge=True, secret=5)
    game.guess("ana", 1, 7, 3, 10)
    assert game.results()["ana"] == Result("ana", found=False, guesses=4, rank=1, closest=7)
    assert (game.state.round.ended.secret, game.state.round.ended.winners) == (5, ())
    assert (game.state.ended.reason, game.state.ended.winners) == ("completed", ())


def test_giving_up_without_a_guess_scores_nothing_and_has_no_closest():
    game = table()
    assert types(game.do("ana", c.Resign, 1)) == ["player_resigned", "round_ended", "match_ended"]
    assert game.results()["ana"] == Result("ana", found=False, guesses=0, rank=1, score=0)


@pytest.mark.parametrize("mode", ["casual", "classic", "expert", "hilo", "warmcold", "both"])
def test_a_repeated_number_is_free(mode):
    game = table(mode=mode)
    first = game.guess("ana", 10)
    game.guess("ana", 20)
    assert game.do("ana", c.Guess, 1, 10) == Repeat(first.seq)
    assert game.guess("ana", 30).guesses == 3


def test_hilo_counts_a_number_out_of_range():
    game = table(mode="hilo", challenge=True)
    low, high = game.guess("ana", 0), game.guess("ana", 101)
    assert (low.direction, high.direction) == ("too_low", "too_high")
    assert (high.guesses, high.attempts_left, high.possible) == (2, 5, ((1, 100),))


@pytest.mark.parametrize("mode", ["casual", "classic", "expert", "warmcold", "both"])
def test_other_modes_refuse_it_at_no_cost(mode):
    game = table(mode=mode)
    for value in (0, game.state.settings.high + 1, 2**53):
        assert game.refusal("ana", c.Guess, 1, value) == "out_of_range"
    assert game.guess("ana", 1, game.state.settings.high).guesses == 2


def test_a_number_that_was_ruled_out_counts_as_usual():
    clue = table(secret=37).guess("ana", 50, 80)
    assert (clue.guesses, clue.attempts_left, clue.possible) == (2, 8, ((1, 49),))


@pytest.mark.parametrize(("last", "status"), [(1000, "out"), (5000, "found")])
def test_unlimited_ends_at_a_thousand_guesses(last, status):
    game = table(mode="hilo", high=5000, secret=5000)
    assert game.guess("ana", *range(1, 1000)).status == "playing"
    assert game.guess("ana", last).status == status
    assert game.state.ended


def test_a_match_at_its_limit_of_events_takes_no_guess_but_still_ends(monkeypatch):
    monkeypatch.setattr(play, "MOST_EVENTS", 5)
    game = table(mode="hilo")
    game.guess("ana", 1, 2)
    assert game.refusal("ana", c.Guess, 1, 3) == "limit_reached"
    assert game.do("ana", c.Guess, 1, 2) == Repeat(5)
    game.do("ana", c.Resign, 1)
    assert game.state.ended


def think_of(number, **settings):
    game = table(mode="reverse", **settings)
    while not game.state.round.ended:
        value = game.state.round.questions[-1].value
        said = "correct" if value == number else "too_low" if value < number else "too_high"
        game.do("ana", c.Answer, 1, value, said)
    return game.state.round


def test_in_reverse_the_computer_guesses_the_midpoint_rounded_down():
    round = think_of(37)
    assert [(q.guesses, q.value, q.possible) for q in round.questions] == [
        (1, 50, ((1, 100),)),
        (2, 25, ((1, 49),)),
        (3, 37, ((26, 49),)),
    ]
    assert (round.started.commitment, round.ended.secret, round.ended.salt) == (None, None, None)
    assert (round.ended.outcome, round.ended.results[0].guesses) == ("found", 3)
    assert think_of(-10, low=-10, high=-1).questions[0].value == -6


def test_the_computer_never_needs_more_than_it_says():
    assert max(len(think_of(number).questions) for number in range(1, 101)) == 7
    assert len(think_of(10**12, high=10**12).questions) == 40


@pytest.mark.parametrize("number", [0, 37.5, 101])
def test_answers_that_empty_the_range_end_the_round(number):
    ended = think_of(number).ended
    assert (ended.outcome, ended.winners) == ("no_number_fits", ())


def test_a_reverse_round_that_is_given_up_is_unfinished():
    game = table(mode="reverse")
    game.do("ana", c.Resign, 1)
    assert game.state.round.ended.outcome == "unfinished"


def test_an_answer_must_be_about_the_number_that_was_asked():
    game = table(mode="reverse")
    game.do("ana", c.Answer, 1, 50, "too_low")
    assert game.refusal("ana", c.Answer, 1, 50, "too_high") == "out_of_range"
    assert game.refusal("ana", c.Guess, 1, 50) == "bad_message"
    assert table().refusal("ana", c.Answer, 1, 50, "too_low") == "bad_message"


def test_what_a_miss_costs_is_one_rule_for_play_and_the_score(monkeypatch):
    monkeypatch.setattr(play, "miss_cost", lambda settings, temperature: temperature != "boiling")
    game = table(mode="expert", secret=37)
    game.guess("ana", 32, 33, 34, 35, 36, 38, 39, 40, 41, 90, 37)
    assert game.results()["ana"].score == 900
