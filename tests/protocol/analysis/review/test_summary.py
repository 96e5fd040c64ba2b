"""Why a match went as it did. The sentences themselves are pinned in the transcripts."""

import re

import pytest
from msgspec.structs import replace

from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.review.summary import summary
from hotcold_protocol.analysis.stage.stage import finished_stage
from hotcold_protocol.rules.decide import NOBODY, NoteAway
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Refusal
from tests.protocol.analysis.review import simulated
from tests.protocol.analysis.review.simulated import Habits
from tests.protocol.analysis.stage.test_stage import DUEL, played
from tests.support.games import Table, person, table

RUSH = {"format": "sprint", "first_to": 5}


def why(game):
    return summary(game.seen_by()).sentence


@pytest.mark.parametrize("format", simulated.FORMATS)
@pytest.mark.parametrize("cause", simulated.OTHERS)
def test_the_one_thing_that_differs_is_named_and_nothing_that_the_log_contradicts(cause, format):
    named, contradicted = simulated.tally(cause, format, range(20))
    assert named >= 19
    assert contradicted == []


@pytest.mark.parametrize("cause", ["pace", "accuracy", "absence"])
def test_in_a_crowd_the_winner_is_set_against_a_rival_who_is_named(cause):
    game = simulated.match_with(cause, "Rush", 1, ["ana", *(f"p{n}" for n in range(9))])
    assert not re.search(r"\d–\d", why(game))
    assert len(set(re.findall(r"\{\w+\}", why(game)))) == 2
    assert all(simulated.holds(game, *claim) for claim in simulated.claims(game))


def test_one_who_opens_fast_and_then_thinks_until_the_round_is_gone_is_the_slower():
    game = table("ana", "bo", **RUSH)
    for _ in range(5):
        game.wait(300)
        game.guess("bo", 50)
        for value in (50, 31, 34, 37):
            game.wait(2_000)
            game.guess("ana", value)
    ana, bo = summary(game.seen_by()).players
    assert (ana.pace_ms, bo.pace_ms) == (2_075, 4_150)
    assert simulated.claims(game)[0] == ("pace", "ana", "bo")


@pytest.mark.parametrize("revision", [2, 3])
@pytest.mark.parametrize("format", simulated.FORMATS)
def test_nobody_is_called_quicker_for_their_network(format, revision):
    same = Habits(think_ms=1_200, jitter=0, copies="ana")
    for far_ms in (250, 900) if revision > 2 else (250,):
        habits = {"ana": same, "bo": same._replace(round_trip_ms=far_ms)}
        game = simulated.play(1, habits, revision=revision, **simulated.FORMATS[format])
        assert "quicker" not in why(game)
        if far_ms > 400:
            assert "connection" in why(game)


@pytest.mark.parametrize(("revision", "margins"), [(2, []), (3, ["8.2"])])
def test_a_tie_with_a_ghost_never_gives_its_hurried_time(revision, margins):
    source = table("bo")
    for value in (50, 37):
        source.wait(5_100)
        source.guess("bo", value)
    offer = Table(openings.ghost_offer(source.state, "bo", c.OfferGhost(source.code), source.now))
    opening = openings.ghost_race(offer.state, person("di"), "token")
    game = Table(replace(opening, revision=revision))
    game.wait(3_000)
    game.wait(2_000)
    game.guess("di", 50, 37)
    while not game.state.ended:
        game.wait(300)
    for sentence in (why(game), finished_stage(fold(game.seen_by()), 1).result):
        assert re.findall(r"([\d.]+) s\b", sentence) == margins


def test_a_walkover_and_a_claim_are_not_put_down_to_play():
    left, claimed = (table("ana", "bo", round_seconds=30, **RUSH) for _ in range(2))
    for game in (left, claimed):
        game.guess("bo", 37)
    left.do("bo", c.Leave)
    claimed.send(NOBODY, NoteAway("bo"))
    claimed.do("ana", c.ClaimWin)
    assert re.fullmatch(r"\{ana\} won \D*\{bo\} left\.", why(left))
    assert re.fullmatch(r"\{ana\} claimed\D*", why(claimed))


def test_a_solo_loss_is_about_its_player():
    game = table("ana", mode="expert")
    game.guess("ana", *range(1, 8))
    assert why(game).startswith("{ana} did not")


def test_the_gap_in_guesses_is_split_by_the_reviews_own_figures():
    game = played(*DUEL)
    lost = {p.player: sum(g.lost for g in p.guesses) for p in review(game.seen_by(), 1).players}
    ana, bo = summary(game.seen_by()).players
    assert (bo.against, bo.gap, bo.skill) == ("ana", 1, round(lost["bo"] - lost["ana"], 1))
    assert (ana.gap, ana.skill, ana.luck) == (-bo.gap, -bo.skill, -bo.luck)


def test_a_solo_game_is_set_against_best_play():
    game = table("ana")
    game.guess("ana", 37)
    (row,) = summary(game.seen_by()).players
    assert (row.against, row.gap) == (None, round(1 - review(game.seen_by(), 1).par, 1))
    with pytest.raises(Refusal, match="not ended"):
        summary(table("ana").seen_by())


def test_a_player_gains_nothing_by_guesses_that_they_never_made():
    wasteful = [("ana", value) for value in (50, 99, 98, 97, 37)]
    game = played(("bo", 50), *wasteful, *wasteful, format="sprint", first_to=2)
    ana, bo = summary(game.seen_by()).players
    assert (ana.skill, bo.skill) == (0, 0)


def test_a_player_with_no_guess_gets_no_split_and_is_nobodys_measure():
    ana, bo = summary(played(("ana", 37), format="sprint").seen_by()).players
    assert (ana.against, bo.against, bo.gap, bo.skill, bo.luck) == (None, None, 0, 0, 0)
    assert "no guess" in bo.note


def test_one_who_guessed_once_and_walked_away_lost_by_absence_and_gets_no_credit():
    game = table("ana", "di", **RUSH)
    game.wait(9_000)
    game.guess("di", 50)
    for _ in range(5):
        for value in (90, 20, 37):
            game.wait(1_000)
            game.guess("ana", value)
    assert simulated.claims(game) == [("absence", "ana", "di")]
    assert "4 of 5 rounds" in why(game)
    assert all(row.too_few and "choices" not in row.note for row in summary(game.seen_by()).players)


def test_one_good_guess_is_not_called_better_choices():
    game = played(("bo", 50), ("ana", 90), ("ana", 20), ("ana", 37), format="sprint")
    assert "choices" not in why(game)
