"""What the full screen draws, for games played straight through the rules."""

import re
from types import SimpleNamespace
from typing import get_args

import pytest

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.state import Player
from hotcold_protocol.terminal.screen.notes import situation
from hotcold_protocol.terminal.session.session import PlayOptions, PlaySession
from hotcold_protocol.terminal.text import outcomes, transcript
from hotcold_protocol.terminal.text.roster import find_player
from hotcold_protocol.terminal.views import layout
from hotcold_protocol.terminal.views.lines import clip, text, width_of, wrap
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.vocabulary import Mode
from tests.support.games import Table, table

WIDTH, HEIGHT = 76, 18
"""The body's share of 80×24."""
CLASS = [f"pupil {number}" for number in range(30)]


def drawn(game, viewer, check=None):
    scene = Scene(fold(game.seen_by(viewer)), viewer, game.now, check)
    return layout.body(scene, WIDTH, HEIGHT)


def picture(game, viewer, check=None):
    return "\n".join("".join(words for _, words in line) for line in drawn(game, viewer, check))


def test_a_guess_shows_six_things_at_once():
    game = table("ana", "ben")
    game.guess("ana", 50, 25)
    game.guess("ben", 1)
    shown = picture(game, "ana")
    facts = ("▲ 25", "HOT", "8 left", "50 +▼.*warm", "26–49", "Ben +1")
    assert [fact for fact in facts if not re.search(fact, shown)] == []


def test_the_meter_follows_the_band_and_not_the_distance():
    near, far = table("ana", secret=44), table("ana", secret=38)
    for game in (near, far):
        game.guess("ana", 50)
    assert drawn(near, "ana") == drawn(far, "ana")


@pytest.mark.parametrize(
    ("level", "lane"),
    [("progress", "●●●●●●●●○○ 8 left"), ("heat", "▄▆●"), ("everything", "50▼ 25▲ ●")],
)
def test_a_lane_shows_as_much_as_was_sent(level, lane):
    game = table("ana", "ben", rivals_see=level)
    game.guess("ben", 50, 25)
    assert lane in picture(game, "ana")
    assert lane in picture(game, None)


def test_a_loss_shows_the_secret_and_the_closest_guess():
    game = table("ana", mode="expert")
    game.guess("ana", 1, 2, 40, 3, 34, 4, 5)
    assert re.search(r"(?s)closest\D+40.*number\D+37", picture(game, "ana"))


def test_a_round_that_a_walkover_stopped_is_not_called_a_miss():
    game = table("ana", "ben")
    game.guess("ana", 50)
    game.do("ben", c.Leave)
    *_, round_ended, _ = game.events
    told = transcript.describe(round_ended, None, fold(game.events[:-1]), "ana")
    assert "walkover" in picture(game, "ana")
    assert "Not this time" not in picture(game, "ana") + str(told)


def test_a_match_that_ends_in_a_countdown_is_headed_by_the_round_of_its_result():
    game = table("ana", "ben", format="sprint", first_to=5, countdown_seconds=2)
    game.wait(2_000)
    game.guess("ana", 37)
    assert "round 2" in str(layout.title(Scene(game.state, "ana", game.now)))
    game.do("ben", c.Leave)
    assert "round 1" in str(layout.title(Scene(game.state, "ana", game.now)))


def test_fair_play_waits_for_a_check_that_covers_the_round():
    game = table("ana")
    early = verify(game.seen_by("ana"))
    game.guess("ana", 37)
    assert "Fair play" not in picture(game, "ana") + picture(game, "ana", early)
    assert "Fair play verified" in picture(game, "ana", verify(game.seen_by("ana")))


@pytest.mark.parametrize("viewer", [CLASS[0], None])
def test_thirty_players_fit_on_one_screen(viewer):
    game = table(*CLASS)
    for pupil in CLASS:
        game.guess(pupil, 50, 25)
    lines = drawn(game, viewer)
    assert len(lines) <= HEIGHT and max(map(width_of, lines)) <= WIDTH
    assert len(set(re.findall(r"Pupil \d+", picture(game, viewer)))) == 30 - bool(viewer)


@pytest.mark.parametrize("mode", [mode for mode in get_args(Mode) if mode != "reverse"])
def test_every_mode_fits_with_the_widest_names(mode):
    wide = "漢" * 24
    game = table("ana", wide, mode=mode, rivals_see="everything", rounds=2, manual_start=True)
    game.send("ana", c.Start(game.code))
    for values in ((1, 2, 3, 4, 5, 50), (37,)):
        for player in ("ana", wide):
            game.guess(player, *values)
        for viewer in ("ana", None):
            lines = drawn(game, viewer)
            assert len(lines) <= HEIGHT
            assert max(map(width_of, lines)) <= WIDTH + 1


def test_text_is_cut_and_wrapped_by_cells():
    assert clip(text("漢字漢字"), 6) == text("漢字…")
    assert wrap("one two three", 7) == [text("one two"), text("three")]
    assert wrap("x" * 10, 7) == [text("x" * 7), text("xxx")]


def test_a_player_is_named_by_name_before_number_and_never_by_a_guess():
    state = table("ana", "ana maria", "1", "ANA").state
    assert find_player(state, "ana maria Mia") == ("ana maria", "Mia")
    assert find_player(state, "Ana (2)") == ("ANA", "")
    assert find_player(state, "1") == ("1", "")
    assert find_player(state, "2") == ("ana maria", "")
    with pytest.raises(ValueError, match="whole name"):
        find_player(state, "An")


def test_a_dozen_bots_and_huge_numbers_are_cut_nowhere_that_matters():
    game = table("ana", seats=13, mode="both", low=-(10**12), high=10**12)
    for number in range(12):
        game.do("ana", c.AddBot, "steady", f"bot {number}")
    game.guess("ana", -(10**12), 5 * 10**11, 3 * 10**11)
    shown = picture(game, "ana")
    assert len(set(re.findall(r"│ (.*) \(bot\)", shown))) == 12
    for row in ("▲ freezing", "▼ cold +warmer", "▼ cool +warmer"):
        assert re.search(f",000  {row}", shown)


def test_names_that_differ_by_their_number_keep_it():
    game = table("ana", *(f"a pupil of the class {number}" for number in range(12)))
    assert len(set(re.findall(r"│ A Pupil.*…(\d+)", picture(game, "ana")))) == 12


def test_names_that_are_the_same_once_cut_end_in_their_seat_numbers():
    game = table("ana", *(f"alexandria the great {letter}" for letter in "bcdefghijklm"), seats=14)
    in_the_lobby = picture(game, "ana")
    game.send("ana", c.Start(game.code))
    in_the_round = picture(game, "ana")
    game.send("ana", c.EndRound(game.code, 1))
    for shown in (in_the_lobby, in_the_round, picture(game, "ana")):
        assert set(re.findall(r"Alex[\w ]*…#(\d+)", shown)) == set(map(str, range(2, 14)))
    assert find_player(game.state, "#3") == ("alexandria the great c", "")


def test_a_twin_from_another_alphabet_is_found_by_typing_what_shows():
    game = table("ana", Player("twin", "\u0410na"))
    assert "\u0410na (2)" in picture(game, "ana")
    assert find_player(game.state, "Ana (2)") == ("twin", "")


def test_a_winner_who_has_not_taken_the_rematch_is_told_from_a_namesake_who_has():
    game = table("ana", Player("twin", "Ana"), format="sprint")
    game.guess("ana", 37)
    rematch = Table(openings.rematch(game.state, "twin"))
    rematch.join(Player("twin", "Ana"))
    assert outcomes.tally(rematch.state) == "Matches won: Ana (2) 1 · Ana 0"


def series(players):
    """Two rounds of three. The second player is second in them, each later one further back."""
    game = table(*players, rounds=3, manual_start=True)
    for _ in range(2):
        game.do(players[0], c.Start, len(game.state.rounds) + 1)
        for place, player in enumerate(players):
            game.guess(player, *range(1, min(place, 2) + 1), 37)
    return game


def won_by_the_runner_up(game, players):
    game.do(players[0], c.Start, 3)
    for player in (players[1], players[0], *players[2:]):
        game.guess(player, 37)


def test_the_last_screen_of_a_series_gives_the_place_in_the_match():
    players = CLASS[:6]
    game = series(players)
    assert picture(game, players[1]).count("2 of 6") == 2
    won_by_the_runner_up(game, players)
    assert "2 of 6" in picture(game, players[1])
    assert "1 of 6" not in picture(game, players[1])
    told = transcript.describe(game.events[-1], None, game.state, players[1])
    assert "2 of 6" in str(told)


@pytest.mark.parametrize("size", [2, 4, 6, 9, 10, 11, 16, 30])
def test_every_standing_shows_without_scrolling(size):
    def in_view():
        lines = picture(game, CLASS[1], verify(game.seen_by(None))).splitlines()
        visible = "\n".join(lines if len(lines) <= HEIGHT else lines[: HEIGHT - 1])
        block = re.search(r"(?:Standings|Places) *\n((?:.+\n?)+)", visible)[1]
        return len(re.findall(r"\d+  P", block))

    game = series(CLASS[:size])
    assert in_view() == size
    won_by_the_runner_up(game, CLASS[:size])
    assert in_view() == size


@pytest.mark.parametrize(
    ("settings", "back", "waits_for"),
    [
        ({"manual_start": True}, ["ana", "ben", "cy"], "the host to start"),
        ({"seats": 30}, ["ana", "ben", "cy"], "the host to start"),
        ({}, ["ana", "ben"], "the others to take the rematch"),
        (
            {"manual_start": True},
            ["ben"],
            "the others to take the rematch, and for the host to start",
        ),
    ],
)
def test_a_rematch_says_whom_it_waits_for(settings, back, waits_for):
    last = table("ana", "ben", "cy", format="sprint", **settings)
    last.do("ana", c.Start)
    last.guess("ana", 37)
    game = Table(openings.rematch(last.state, "ben"))
    for player in back:
        game.join(player)
    client = SimpleNamespace(player="ben", online=True, now=lambda: game.now)
    session = PlaySession(client, game, None, PlayOptions())
    assert situation(session, Scene(game.state, "ben", game.now)) == f"Waiting for {waits_for}."
