"""Replays of a file, which need no server."""

import pytest

from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.terminal.session.playback import Playback
from tests.support.games import table
from tests.support.terminal import END, HOME, LEFT, RIGHT, Piped, Terminal


@pytest.fixture
def export():
    game = table("ana", "ben")
    for player, value in (("ana", 50), ("ben", 40), ("ana", 25), ("ana", 37), ("ben", 37)):
        game.wait(1_000)
        game.guess(player, value)
    return game.export()


@pytest.fixture
def replay(tmp_path, running):
    def start(content, *flags, kind=Piped):
        (tmp_path / "game.jsonl").write_bytes(content)
        return running(kind("replay", tmp_path / "game.jsonl", *flags))

    return start


def test_the_worked_example_is_told_at_any_speed(replay, export):
    at_once, fast = replay(export, "--speed", 0), replay(export, "--speed", 100)
    assert at_once.finish() == fast.finish() == 0
    assert at_once.text == fast.text
    at_once.hear(r"Ana: 50 is too high, go lower. It is warm \(13–24 away\). 9 attempts left.")
    at_once.hear(r"2. Ana: found in 3 guesses, score 870 \(50; 25; 37\)")
    at_once.hear("Fair play verified")
    at_once.hear("Ben wins the match")


def test_a_false_clue_is_not_called_fair(replay, export):
    told = replay(export.replace(b'"warm"', b'"hot"'), "--speed", 0)
    told.finish()
    told.hear("Fair play could NOT be confirmed. Event 5")
    assert "Fair play verified" not in told.text
    assert told.text.splitlines()[-1].startswith("hotcold: Fair play could NOT be confirmed.")


def test_a_cut_off_file_plays_as_far_as_it_goes(replay, export):
    told = replay(export[: export.index(b'"value":25')], "--speed", 0)
    told.finish()
    told.hear("Ben: 40 is too high")
    told.hear("cut off at event 7")


def test_what_a_file_holds_never_acts_on_the_terminal(replay, export):
    hostile = export.replace(b'"Ben"', rb'"\u001b]0;x\u0007\u202eB\nen"')
    told = replay(hostile.replace(b"ABC234", rb"\u009b2J"), "--speed", 0)
    told.finish()
    told.hear(r"\]0;xB en joined")
    assert told.text.replace("\n", "").isprintable()


def test_the_screen_pauses_steps_both_ways_and_changes_speed(replay, export):
    viewer = replay(export, "--speed", 0.25, kind=Terminal)
    viewer.see("playing ×0.25")
    for keys, shown in (
        (" ", "paused"),
        (HOME, " 1/11"),
        (RIGHT * 4, "5/11  Ana: 50 is too high"),
        (LEFT, "4/11  Round 1"),
        (END, "Fair play verified"),
        (HOME + "+" * 8 + " ", "end ×64"),
    ):
        viewer.type(keys)
        viewer.see(shown)
    viewer.type("q")
    assert viewer.finish() == 0


def test_every_place_in_a_long_log_has_the_state_of_its_events():
    game = table("ana", mode="hilo", high=1000, secret=999)
    game.guess("ana", *range(600))
    events = game.seen_by(None)
    playback = Playback(events)
    for position in (602, 513, 512, 511, 256, 300, 1):
        playback.seek(position)
        assert playback.state == fold(events[: position + 1])
        assert playback.before == fold(events[:position])


def test_a_replay_goes_from_round_to_round_both_ways():
    game = table("ana", rounds=3)
    for _ in range(3):
        game.guess("ana", 50, 37)
    playback, seen = Playback(game.seen_by(None)), []
    for step in (1, 1, 1, 1, -1, -1, -1, -1):
        playback.seek(playback.round_start(step))
        seen.append("end" if playback.finished else len(playback.state.rounds))
    assert seen == [1, 2, 3, "end", 3, 2, 1, 0]


def test_a_long_wait_is_cut_short():
    game = table("ana", seats=2)
    game.wait(600_000)
    game.join("ben")
    playback = Playback(game.seen_by(None))
    playback.seek(1)
    assert playback.pause_ms == 3_000
