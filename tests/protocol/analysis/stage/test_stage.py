"""What the stage says of a round, and the summary of a match."""

import pytest

from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.review.summary import summary
from hotcold_protocol.analysis.stage import script
from hotcold_protocol.analysis.stage.script import Sight, live_script
from hotcold_protocol.analysis.stage.stage import finished_stage, stage
from hotcold_protocol.analysis.wording import named
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from tests.protocol.analysis.matches import FINISHED
from tests.support.games import table


def played(*moves, **settings):
    """A match of Ana and Bo, with a second before each of these moves."""
    game = table("ana", "bo", **settings)
    for player, value in moves:
        game.wait(1000)
        game.guess(player, value)
    return game


def told(sentence):
    return named(sentence, str.title)


DUEL = [("ana", 50), ("bo", 90), ("ana", 60), ("bo", 30), ("bo", 36), ("ana", 37), ("bo", 37)]


def test_a_round_reads_as_it_was_played():
    game = played(*DUEL)
    made = finished_stage(fold(game.seen_by()), 1)
    assert [(beat.ms, beat.fits, beat.left, beat.ahead[0]) for beat in made.beats[:2]] == [
        (1000, ((26, 37),), 12, "ana"),
        (2000, ((1, 50),), 50, "ana"),
    ]
    assert [told(beat.says) for beat in made.beats[2:]] == [
        "Ana wastes a guess: 60 was already ruled out.",
        "Bo is down to 7 numbers.",
        "A loose guess leaves Bo 5 numbers.",
        "Ana wins the coin toss.",
        "Bo hits it: a 1 in 5 shot!",
    ]
    assert told(made.result) == "Ana found it in 3 guesses, 1 fewer than Bo."
    assert (made.secret, made.winners, made.ms, made.outlook) == (37, ("ana",), 7000, None)


def test_its_verdicts_and_counts_are_the_reviews():
    game = played(*DUEL)
    beats = finished_stage(game.state, 1).beats
    for player in review(game.seen_by(), 1).players:
        own = [
            (beat.verdict, beat.luck, beat.left) for beat in beats if beat.player == player.player
        ]
        assert own == [(guess.verdict, guess.luck, guess.after) for guess in player.guesses]


def test_a_live_stage_sent_piece_by_piece_is_the_finished_one():
    game, beats = table("ana", "bo", "cy"), []
    for player, value in (*DUEL, ("cy", 5)):
        game.guess(player, value)
        beats += stage(live_script(game.state, Sight(found=True), game.now), len(beats)).beats
    game.do("cy", c.Resign, 1)
    *whole, last = finished_stage(game.state, 1).beats
    assert beats == whole
    assert (last.status, told(last.says)) == ("resigned", "Cy gives up the round.")


def test_a_rush_says_who_took_the_number_by_how_much_and_what_is_at_stake():
    round = [("bo", 32), ("bo", 35), ("ana", 37)]
    game = played(*round, ("bo", 37), *round, ("bo", 37), format="sprint", first_to=3)
    stages = [finished_stage(game.state, number) for number in range(1, 5)]
    assert told(stages[0].beats[1].says) == "Two numbers left for Bo: a coin toss."
    assert told(stages[0].result) == "Ana took it in 3.0 s, with Bo down to 2 numbers."
    assert [told(one.outlook) for one in stages] == [
        "Ana leads 1–0. The first to 3 wins.",
        "Level at 1–1. The first to 3 wins.",
        "Match point for Ana, 2–1.",
        "2–2: match point for both.",
    ]


def test_a_duels_outlook_names_the_leader_and_not_the_rounds_winner():
    first = [("ana", 37), *(("bo", value) for value in (1, 2, 3, 37))]
    game = played(*first, ("bo", 37), ("ana", 1), ("ana", 37), rounds=3)
    second = finished_stage(game.state, 2)
    assert second.winners == ("bo",)
    assert told(second.outlook).startswith("Ana leads by 2 guesses, 3 to 5, with 1 round to go.")


def test_a_stage_is_bounded_and_still_shows_how_each_hunt_ended(monkeypatch):
    monkeypatch.setattr(script, "MOST_MOVES", 40)
    game = table("ana", "bo", mode="warmcold", high=10**12, secret=5 * 10**11)
    game.guess("ana", *range(5 * 10**11 - 60, 5 * 10**11 + 1, 2))
    game.do("bo", c.Resign, 1)
    made = finished_stage(game.state, 1)
    assert [beat.guesses for beat in made.beats] == [*range(1, 21), 31, 0]
    assert told(made.result) == "Ana found it in 31 guesses, and nobody else did."
    assert len(encode(made)) < 10_000


@pytest.mark.parametrize("kind", [kind for kind in FINISHED if kind not in ("both", "sprint")])
def test_every_kind_of_match_has_a_stage_and_a_summary_or_a_refusal(kind):
    game = FINISHED[kind]()
    if kind.startswith(("reverse", "sealed")):
        with pytest.raises(Refusal):
            finished_stage(fold(game.seen_by()), 1)
        with pytest.raises(Refusal):
            summary(game.seen_by())
        return
    made = summary(game.seen_by())
    sentences = [made.sentence, *(row.note for row in made.players)]
    for round in filter(lambda round: round.ended, game.state.rounds):
        staged = finished_stage(fold(game.seen_by()), round.number)
        sentences += filter(None, [staged.result, staged.outlook, *(b.says for b in staged.beats)])
    for sentence in sentences:
        assert named(sentence, lambda player: game.state.seats[player].name)[-1] in ".!"
    assert all(row.gap == pytest.approx(row.skill + row.luck) for row in made.players)


def test_the_gap_in_guesses_is_split_by_the_reviews_own_figures():
    game = played(*DUEL)
    lost = {p.player: sum(g.lost for g in p.guesses) for p in review(game.seen_by(), 1).players}
    made = summary(game.seen_by())
    ana, bo = made.players
    assert (bo.against, bo.gap, bo.skill) == ("ana", 1, round(lost["bo"] - lost["ana"], 1))
    assert (ana.gap, ana.skill, ana.luck) == (-bo.gap, -bo.skill, -bo.luck)
    assert [told(made.sentence), told(bo.note)] == [
        "Ana won by 1 guess, mostly by luck.",
        "Bo needed 1 more guess than Ana: weaker choices cost 0.3, and bad luck cost 0.7.",
    ]


@pytest.mark.parametrize(
    ("moves", "settings", "sentence"),
    [
        (
            [("ana", 37), ("bo", 37)],
            {},
            "Ana and Bo took 1 guess each, and Ana won by being 1.0 s quicker.",
        ),
        (
            [("ana", 50), ("ana", 37), ("bo", 50), ("bo", 99), ("bo", 98), ("bo", 37)],
            {},
            "Ana won by 2 guesses, mostly by better choices.",
        ),
        (
            [("ana", 50), ("ana", 31), ("ana", 34), ("bo", 50), ("ana", 36), ("ana", 37)],
            {"format": "sprint"},
            "Ana won 1–0, mostly by being quicker: 1.2 s a guess against 4.0 s.",
        ),
    ],
)
def test_the_summary_says_why(moves, settings, sentence):
    assert told(summary(played(*moves, **settings).seen_by()).sentence) == sentence


def test_two_paces_that_read_the_same_are_not_set_against_each_other():
    game = table("ana", "bo", format="sprint")
    for pause, player, value in ((1100, "ana", 50), (20, "bo", 50), (1080, "ana", 31)):
        game.wait(pause)
        game.guess(player, value)
    for pause, player, value in ((40, "bo", 31), (1060, "ana", 34), (60, "bo", 34)):
        game.wait(pause)
        game.guess(player, value)
    for value in (36, 37):
        game.wait(1070)
        game.guess("ana", value)
    assert told(summary(game.seen_by()).sentence) == "Ana won 1–0, mostly by being a shade quicker."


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
    assert [(row.gap, row.skill, row.luck) for row in (ana, bo)] == [(0, 0, 0)] * 2
    level = "Over the 1 guess that can be compared, Bo stood level with Ana"
    assert told(bo.note).startswith(level)


def test_a_player_with_no_guess_gets_no_split_and_is_nobodys_measure():
    ana, bo = summary(played(("ana", 37), format="sprint").seen_by()).players
    assert (ana.against, bo.against, bo.gap, bo.skill, bo.luck) == (None, None, 0, 0, 0)
    assert told(bo.note) == "Bo made no guess, so there is nothing to compare."
