"""The stage and a Rush's screens, for games played straight through the rules."""

import re

import pytest

from hotcold_protocol.analysis.review.summary import summary
from hotcold_protocol.analysis.stage import pacing
from hotcold_protocol.analysis.stage.script import Sight, live_script
from hotcold_protocol.analysis.stage.stage import finished_stage, stage
from hotcold_protocol.analysis.wording import named
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.terminal.screen.keyboard import LateNumber, Repeats
from hotcold_protocol.terminal.session.pacing import Moment, Pacer
from hotcold_protocol.terminal.text import transcript
from hotcold_protocol.terminal.views import layout
from hotcold_protocol.terminal.views.desk import desk
from hotcold_protocol.terminal.views.lines import width_of
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire import commands as c
from tests.support.games import table

WIDTH, HEIGHT = 76, 18
CLASS = [f"pupil {number}" for number in range(30)]


def stages(game):
    state = fold(game.seen_by(None))
    return {r.number: finished_stage(state, r.number) for r in state.rounds if r.ended}


def picture(game, viewer=None, draw=layout.body, width=WIDTH, **parts):
    scene = Scene(fold(game.seen_by(viewer)), viewer, game.now, stages=stages(game), **parts)
    lines = draw(scene, width, HEIGHT)
    assert len(lines) <= HEIGHT or width < WIDTH
    assert max(map(width_of, lines)) <= max(width, WIDTH)
    return "\n".join("".join(words for _, words in line) for line in lines)


def play(game, *moves, pause=1_000):
    for player, value in moves:
        game.wait(pause)
        game.guess(player, value)


def rush(*winners, players=("ana", "ben"), **settings):
    game = table(*players, format="sprint", first_to=5, **settings)
    for winner in winners:
        game.wait(2_000)
        play(game, *((player, 50) for player in players), (winner, 37))
    return game


@pytest.fixture
def race():
    """A round that Ana won, and the first guess of the next."""
    game = table("ana", "ben", format="sprint", first_to=5, secrets=[37, 80])
    play(game, ("ana", 50), ("ben", 10), ("ana", 30), ("ana", 37), ("ben", 61))
    return game


def test_a_spectator_sees_the_numbers_shrink_and_the_secret_last(race):
    pacer, known, seen = Pacer(), stages(race), []
    for now in (0, 1_000, 2_000, 3_000, 4_500):
        moment = pacer.advance(known, now)
        seen.append(picture(race, moment=moment, stage_is_playing=pacer.playing))
    assert [re.findall(r"(\d+) left", shown) for shown in seen[:4]] == [
        ["100", "100"],
        ["12", "100"],
        ["12", "15"],
        ["2", "15"],
    ]
    assert re.search(r"Ana +50 is too high, warm +\w+.*► ahead", seen[1])
    assert not any("37" in shown or "★" in shown for shown in seen[:4])
    assert "the number was 37" in seen[4] and "Ana 1 ★" in seen[4]
    assert all(re.search("Round 2 is live +Ana +Ben ○", s) and "61" not in s for s in seen)


def test_the_result_waits_for_a_stage_that_has_not_come_yet():
    game = table("ana", "ben", format="sprint")
    play(game, ("ana", 37))
    assert "37" in picture(game)
    assert "37" not in picture(game, stage_is_playing=True)


def played_for(pacer, known):
    """Each round's time on the stage."""
    times, now = {}, 0
    while pacer.advance(known, now) and pacer.playing:
        times[pacer.round] = times.get(pacer.round, 0) + 10
        now += 10
    return times


def test_dead_time_is_skipped_and_a_long_round_is_squeezed():
    slow, long = table("ana"), table("ana", mode="hilo")
    play(slow, ("ana", 50), ("ana", 37), pause=600_000)
    play(long, *(("ana", value) for value in range(1, 38)))
    ending = pacing.BEFORE_SECRET + pacing.RESULT
    assert played_for(Pacer(), stages(slow)) == {1: 2 * pacing.LONGEST_WAIT + ending}
    assert played_for(Pacer(), stages(long))[1] == pytest.approx(
        pacing.LONGEST_ROUND + ending, abs=40
    )


def test_a_stage_that_is_behind_hurries_and_leaves_out_no_round():
    known = stages(rush("ana", "ben", "ana"))
    live, replay = played_for(Pacer(), known), played_for(Pacer(keep_up=False), known)
    assert live[1] < live[2] < live[3] == pytest.approx(replay[3], abs=10)
    assert replay[1] == pytest.approx(replay[3], abs=10)


def test_a_result_stays_as_long_when_later_rounds_are_waiting():
    known, pacer = stages(rush("ana", "ben", "ana")), Pacer()
    moments = [pacer.advance(known, now) for now in range(0, 8_000, 10)]
    shown = 10 * sum(moment.over and moment.stage.round == 1 for moment in moments)
    assert shown == pytest.approx(known[1].pace.result_ms, abs=10)


def test_a_round_that_was_seen_live_is_not_played_again():
    game, pacer = table("ana", "ben", format="sprint"), Pacer()
    play(game, ("ana", 50))
    assert len(pacer.advance({1: stage(live_script(game.state, Sight(), game.now))}, 0).beats) == 1
    play(game, ("ana", 37))
    assert pacer.advance(stages(game), 1).over and not pacer.playing


def test_a_view_link_shows_one_lane_and_says_that_the_other_is_hidden(race):
    race.guess("ana", 50)
    live = stage(live_script(race.state, Sight(only="ana"), race.now))
    shown = picture(race, moment=Moment(live, live.beats, False))
    assert re.search("Ana +50 is too low", shown)
    assert re.search("Ben +1 guess\n─+clues hidden", shown)


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 14, 15, 30])
@pytest.mark.parametrize("settings", [{}, {"mode": "both", "low": -(10**12), "high": 10**12}])
def test_any_crowd_fits_and_everyone_is_shown_or_counted(size, settings):
    game = table(*CLASS[:size], format="sprint", first_to=2, **settings)
    play(
        game,
        *((pupil, 60 + n) for n, pupil in enumerate(CLASS[:size])),
        (CLASS[size - 1], 37),
        pause=9,
    )
    whole = stages(game)[1]
    for beats, over in ((whole.beats[:-1], False), (whole.beats, True)):
        shown = picture(game, moment=Moment(whole, beats, over), stage_is_playing=True)
        lanes = re.findall(r"(?m)^[ ►]?Pupil \d+ .*(?:left|found in \d)", shown)
        others = re.search(r"(\d+) more: ", shown)
        assert len(lanes) + int(others[1] if others else 0) == size
    assert re.search(rf"Pupil {size - 1} .*found in 2", shown)
    picture(game, width=20, moment=Moment(whole, beats, over), stage_is_playing=False)


def test_the_knot_is_pulled_towards_the_leader_and_the_reader_is_on_the_left():
    def knot(game, viewer):
        left, right = re.search("(━*)◆(━*)", picture(game, viewer)).groups()
        return len(left) - len(right)

    assert knot(rush("ana", "ben"), "ana") == 0
    assert knot(rush("ana", "ana"), "ana") < knot(rush("ana"), "ana") < 0 < knot(rush("ana"), "ben")


def test_a_rush_shows_match_point_and_who_took_the_last_number_by_how_much():
    game = rush(*["ben"] * 3, countdown_seconds=2)
    assert "Match point" not in picture(game, "ana")
    game = rush(*["ben"] * 4, countdown_seconds=2)
    assert "Match point for you" in picture(game, "ben")
    shown = picture(game, "ana")
    assert "Match point for Ben" in shown
    assert re.search(r"Ben\D+3\.0 s.*Ana\D+12", shown)
    assert "25" not in str(layout.title(Scene(game.state, "ana", game.now)))


def test_a_rush_of_many_shows_the_reader_beside_the_leaders():
    shown = picture(rush(CLASS[3], players=CLASS[:8]), CLASS[7])
    assert re.search(r"First to 5 +★1 Pupil 3.*★0 .*7 \(you\)", shown)


def test_between_the_rounds_of_a_duel_the_loser_is_not_told_that_they_win():
    game = table("ana", "ben", rounds=3, countdown_seconds=3)
    for moves in ([("ana", 37), *(("ben", v) for v in (1, 2, 3, 37))], [("ben", 37), ("ana", 37)]):
        game.wait(3_000)
        play(game, *moves)
    shown = picture(game, "ben")
    assert "Ana leads by 3 guesses" in shown.splitlines()[0]
    told = transcript.describe(game.state.rounds[1].ended, None, game.state, "ben")
    assert "You win" not in shown + str(told)
    assert "2 of 2" in str(told)


def test_the_result_says_why_and_splits_skill_from_luck():
    game = table("ana", "ben")
    play(game, ("ana", 50), ("ana", 37), *(("ben", value) for value in (1, 2, 3, 37)))
    shown = " ".join(picture(game, "ben", summary=summary(game.seen_by(None))).split())
    made = summary(game.seen_by(None))
    assert all(named(said, str.title) in shown for said in (made.sentence, made.players[1].note))


def test_the_desk_holds_a_class_and_is_the_same_whatever_was_guessed():
    def drawn(value):
        game = table("host", *CLASS, seat=False)
        game.do("host", c.Remove, CLASS[2])
        play(game, (CLASS[0], value), (CLASS[1], 37))
        return picture(game, "host", desk, away=frozenset([CLASS[5]]))

    assert drawn(36) == drawn(99)
    assert len(set(re.findall(r"Pupil \d+", drawn(36)))) == 30
    assert re.search("Pupil 1 +✓1", drawn(36)) and re.search("Pupil 2 +removed", drawn(36))


def test_a_held_key_counts_once_and_another_key_at_once():
    keys = Repeats()
    assert [keys.press("up", n / 30) for n in range(30)] == [False] + [True] * 29
    assert not keys.press("down", 1)
    assert not keys.press("down", 1.4)


def test_a_late_number_goes_on_while_its_digits_do():
    late = LateNumber()
    assert not late.going_on(0)
    for now in (0, 0.5, 1):
        late.digit_dropped(now)
        assert late.going_on(now + 0.5)
    assert not late.going_on(1.7)
