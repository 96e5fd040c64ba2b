import random
import re

import pytest
from msgspec.structs import replace

from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.solver.best_guess import best_guess
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Refusal
from tests.protocol.analysis import matches
from tests.support.games import CODE, table


def reviewed(*values, secret=37, **settings):
    game = table("ana", secret=secret, **settings)
    game.guess("ana", *values)
    if not game.state.ended:
        game.send("ana", c.Resign(CODE, 1))
    return review(game.seen_by(None), 1)


def guesses(*values, **settings):
    return reviewed(*values, **settings).players[0].guesses


def test_the_worked_example():
    report = reviewed(50, 25, 37)
    assert (report.secret, report.size, report.exact, report.par) == (37, 100, True, 3.65)
    assert [(g.value, g.before, g.after, g.verdict) for g in report.players[0].guesses] == [
        (50, 100, 12, "best"),
        (25, 12, 7, "wasted"),
        (37, 7, 1, "loose"),
    ]
    assert report.players[0].accuracy == 71


@pytest.mark.parametrize(
    ("mode", "values", "note"),
    [
        ("classic", (30, 60), '"hot" on 30'),
        ("classic", (50, 29, 60), '"too high" on 50'),
        ("classic", (50, 29, 33), '"hot" on 29'),
        ("both", (20, 50, 33), '"warmer" on 50'),
        ("hilo", (101,), "the range"),
    ],
)
def test_a_wasted_guess_names_the_first_clue_that_ruled_it_out(mode, values, note):
    last = guesses(*values, mode=mode)[-1]
    assert last.verdict == "wasted"
    assert note in last.note


def test_a_guess_that_tells_nothing_has_no_accuracy():
    last = guesses(50, 60, mode="hilo")[-1]
    assert (last.accuracy, last.before, last.after) == (0, 49, 49)


def test_the_verdict_is_the_same_whatever_the_secret_and_the_luck_is_not():
    firsts = [guesses(10, secret=secret, mode="hilo")[0] for secret in (10, 3, 80)]
    # Halving 9 and 90 numbers takes 25 and 510 guesses: 635 in all with this one, against 580.
    assert {(guess.verdict, guess.accuracy, guess.best) for guess in firsts} == {("loose", 45, 50)}
    assert [guess.luck for guess in firsts] == ["lucky", "lucky", "even"]


def test_a_best_guess_can_be_unlucky():
    [guess] = guesses(1, secret=2, mode="hilo", high=2)
    assert (guess.verdict, guess.luck) == ("best", "unlucky")


def test_every_guess_that_ties_with_the_best_is_best():
    verdicts = [guesses(value, secret=1, mode="hilo")[0].verdict for value in (20, 36, 37, 64, 65)]
    assert verdicts == ["loose", "good", "best", "best", "good"]


def test_a_guess_that_risks_running_out_says_so():
    [guess] = guesses(2, secret=9, mode="hilo", high=15, challenge=True)
    assert re.findall(r"\d+", guess.note)[:4] == ["8", "15", "15", "9"]


@pytest.mark.parametrize("mode", ["casual", "classic", "hilo", "warmcold", "both"])
def test_the_solver_s_own_play_is_perfect(mode):
    for secret in (1, 23, 44):
        game = table("ana", secret=secret, mode=mode)
        while not game.state.ended:
            game.guess("ana", best_guess(game.state.settings, game.state.round.hunts["ana"].clues))
        assert review(game.seen_by(None), 1).players[0].accuracy == 100


def test_hilo_is_exact_at_any_range_and_a_heuristic_is_labelled():
    wide = {"low": -(10**12), "high": 10**12}
    exact, estimated = reviewed(0, 5, mode="hilo", **wide), reviewed(0, 5, mode="both", **wide)
    assert exact.exact
    assert sum(times for _, times in exact.best_spread) == 2 * 10**12 + 1
    assert (estimated.exact, estimated.par, estimated.best_spread) == (False, None, ())
    assert "2 of 2" in estimated.method


def test_a_full_room_of_wild_guessers_in_expert_is_judged_exactly():
    chance, names = random.Random(1), [f"p{number}" for number in range(100)]
    game = table(*names, mode="expert", secret=100)
    for name in names:
        game.guess(name, *chance.sample(range(1, 100), 7))
    report = review(game.seen_by(None), 1)
    assert (report.exact, len(report.players)) == (True, 100)


def test_a_thousand_guesses_are_all_judged():
    judged = guesses(*range(1, 1001), secret=10**6, mode="hilo", high=10**6)
    assert [guess.before for guess in judged] == list(range(10**6, 10**6 - 1000, -1))


def test_players_come_by_rank_and_one_who_never_guessed_has_no_accuracy():
    game = table("ana", "bo")
    game.send("ana", c.Resign(CODE, 1))
    game.guess("bo", 37)
    bo, ana = review(game.seen_by(None), 1).players
    assert (bo.name, bo.found, ana.name, ana.found, ana.accuracy) == (
        "Bo",
        True,
        "Ana",
        False,
        None,
    )


def test_a_daily_is_reviewed_for_its_player_before_anyone_else():
    assert review(matches.sealed_daily().seen_by("ana"), 1).secret == 64
    assert review(matches.daily().seen_by(None), 1).secret == 64


@pytest.mark.parametrize(
    ("game", "round", "code"),
    [
        (table("ana"), 1, "not_ended"),
        (matches.race("classic"), 3, "round_not_open"),
        (matches.race("classic"), 0, "round_not_open"),
        (matches.sealed_daily(), 1, "sealed"),
        (matches.reverse("correct"), 1, "not_allowed"),
    ],
)
def test_a_round_without_a_revealed_secret_is_refused(game, round, code):
    with pytest.raises(Refusal) as refusal:
        review(game.seen_by(None), round)
    assert refusal.value.code == code


@pytest.mark.parametrize("change", [{"temperature": "boiling"}, {"value": None}, {"value": 900}])
def test_a_false_or_partial_clue_is_refused_by_its_number(change):
    events = matches.race("classic").seen_by(None)
    events[5] = replace(events[5], **change)
    with pytest.raises(Refusal, match="Event 6 "):
        review(events, 1)
