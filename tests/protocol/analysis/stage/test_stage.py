"""What the stage says of a round, and the summary of a match."""

import re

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
    assert all(f"{{{beat.player}}}" in beat.says for beat in made.beats)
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
    assert (last.status, last.player) == ("resigned", "cy")


def rush_of(players, winners, **settings):
    game = table(*players, format="sprint", first_to=3, **settings)
    for winner in winners:
        game.guess(winner, 37)
    return game


def named_in(sentence):
    return re.findall(r"\{(\w+)\}", sentence)


def test_match_point_is_for_everyone_who_has_it_and_a_crowd_has_no_score_of_two():
    game = rush_of("abc", "abcabc")
    outlooks = [finished_stage(game.state, number).outlook for number in range(1, 7)]
    assert not any(re.search(r"\d–\d|both", outlook) for outlook in outlooks)
    at_match_point = [named_in(one) for one in outlooks if "Match point" in one]
    assert at_match_point == [["a"], ["a", "b"], ["a", "b", "c"]]
    assert "2–2" in finished_stage(rush_of("ab", "abab").state, 4).outlook


def test_thirty_are_counted_and_not_listed():
    crowd = [f"p{number}" for number in range(30)]
    outlook = finished_stage(rush_of(crowd, ["p7"]).state, 1).outlook
    assert named_in(outlook) == ["p7"] and "29 players" in outlook


def test_a_rounds_stage_does_not_change_with_what_happened_later():
    game = rush_of("abc", "a")
    then = finished_stage(game.state, 1)
    game.do("a", c.Leave)
    game.do("b", c.Remove, "c")
    assert finished_stage(game.state, 1) == then


def test_a_photo_finish_is_shown_by_the_players_own_times():
    game = table("ana", "bo", format="sprint", round_trips={"bo": 300})
    game.wait(2_000)
    game.guess("ana", 37)
    game.now += 200
    game.guess("bo", 37)
    made = finished_stage(fold(game.seen_by()), 1)
    assert [(beat.ms, beat.ahead[0]) for beat in made.beats] == [(2_000, "ana"), (1_900, "bo")]
    assert named_in(made.result) == ["bo", "ana"]
    assert re.findall(r"([\d.]+) s\b", made.result) == ["1.9", "0.1"]


def test_a_player_who_is_not_playing_is_never_ahead():
    game = table("ana", "bo", "cy")
    game.guess("bo", 36)
    for value in (100, 99, 98, 97, 96, 95, 37):
        game.wait(4_000)
        game.guess("ana", value)
    game.wait(120_000)
    ahead = [beat.ahead for beat in finished_stage(game.state, 1).beats]
    assert [one[0] for one in ahead] == ["bo"] * 4 + ["ana"] * 4
    assert not any("cy" in one for one in ahead)


def test_leaving_and_being_removed_are_not_called_giving_up():
    game = table("host", "ana", "bo", "cy", "di", seat=False)
    game.do("ana", c.Resign, 1)
    game.do("bo", c.Leave)
    game.do("host", c.Remove, "cy")
    game.guess("di", 37)
    said = [beat.says for beat in finished_stage(game.state, 1).beats[:3]]
    assert ["gives up" in one for one in said] == [True, False, False]


def test_a_duels_outlook_names_the_leader_and_not_the_rounds_winner():
    first = [("ana", 37), *(("bo", value) for value in (1, 2, 3, 37))]
    game = played(*first, ("bo", 37), ("ana", 1), ("ana", 37), rounds=3)
    second = finished_stage(game.state, 2)
    assert second.winners == ("bo",)
    assert re.match(r"Ana leads by 2\D+3\D+5", told(second.outlook))


def test_a_stage_is_bounded_and_still_shows_how_each_hunt_ended(monkeypatch):
    monkeypatch.setattr(script, "MOST_MOVES", 40)
    game = table("ana", "bo", mode="warmcold", high=10**12, secret=5 * 10**11)
    game.guess("ana", *range(5 * 10**11 - 60, 5 * 10**11 + 1, 2))
    game.do("bo", c.Resign, 1)
    made = finished_stage(game.state, 1)
    assert [beat.guesses for beat in made.beats] == [*range(1, 21), 31, 0]
    assert "31 guesses" in made.result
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
