import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.terminal.text import reports
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.reports import Bests, DailyReport, Leader, Leaderboard, Played, Profile
from tests.protocol.analysis.matches import race
from tests.support.games import CODE, START, table

NASTY = "\x1b[2JEve\u202e\n"
SOLO = Played(START, "classic", 1, 100, 1, 1, 1, True, 1, 3, False, 870, None, CODE)
PROFILE = Profile(
    "f00d",
    False,
    2,
    (Bests("classic", 1, 100, 4, 3, 1, 2, ((1, 1), (3, 2)), 1090, 1),),
    1,
    5,
    (SOLO, Played(START, "hilo", -5, 5, 4, 3, 2, False, 2, 9, False, kind="quick")),
    "Ana",
)
BOARD = Leaderboard(
    "classic",
    "today",
    False,
    "Fewest guesses a round.",
    (Leader(1, "f00d", "李小龍", 3.9, 1200), Leader(2, "beef", "Ana", 4.25, 12)),
)


@pytest.mark.parametrize("width", [40, 60, 80, 120])
def test_a_review_fits_its_width_and_keeps_every_note(width):
    report = review(race("classic").seen_by(None), 1)
    text = reports.review_text(report, width)
    assert max(map(cell_len, text.splitlines())) <= width
    for player in report.players:
        assert all(guess.note in " ".join(text.split()) for guess in player.guesses)


@pytest.mark.parametrize("width", [40, 80])
def test_a_review_of_the_widest_range_fits_too(width):
    game = table("ana", mode="both", low=-(10**12), high=10**12, secret=-(10**12))
    game.guess("ana", 10**12, -(10**12))
    text = reports.review_text(review(game.seen_by(None), 1), width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert "Heuristic" in text
    assert "2,000,000,000,001" in text


def test_the_chart_shrinks_with_the_numbers_left():
    game = table("ana", mode="hilo")
    game.guess("ana", 50, 25, 38, 37)
    text = reports.review_text(review(game.seen_by(None), 1))
    first, second, third = (line.count("█") for line in text.splitlines() if "█" in line)
    assert first > second > third


def test_a_class_that_never_guessed_where_best_play_is_unknown():
    game = table("ana", mode="both", high=1000)
    game.send("ana", c.Resign(CODE, 1))
    report = review(game.seen_by(None), 1)
    assert "no guess" in reports.review_text(report)
    assert "0 of 1" in reports.class_text(report) and "Best" not in reports.class_text(report)


def test_a_profile_links_only_to_the_matches_whose_codes_it_has():
    text = reports.profile_text(PROFILE, "https://example.org/play")
    assert [word for word in text.split() if "://" in word] == [
        f"https://example.org/play/m/{CODE}"
    ]


def test_a_leaderboard_lines_up_wide_letters():
    rows = reports.leaderboard_text(BOARD).splitlines()[-2:]
    assert len({cell_len(row) for row in rows}) == 1


def test_a_long_spread_is_grouped():
    text = reports.daily_text(DailyReport("2027-01-15", START, ((1, 2), (1000, 1)), 4))
    assert "3 of 7" in text and len(text.splitlines()) < 24


def test_an_empty_report_says_so():
    assert reports.leaderboard_text(replace(BOARD, leaders=())).endswith("Nobody is on it yet.")
    assert "not finished a match" in reports.profile_text(replace(PROFILE, matches=0), "")
    assert "nobody" in reports.daily_text(DailyReport("2027-01-15", START, (), 0))


def test_a_name_never_acts_on_the_terminal():
    report = review(race("classic").seen_by(None), 1)
    for text in (
        reports.review_text(replace(report, players=(replace(report.players[0], name=NASTY),))),
        reports.profile_text(replace(PROFILE, name=NASTY), ""),
        reports.leaderboard_text(replace(BOARD, leaders=(Leader(1, NASTY, NASTY, 4, 9),))),
    ):
        assert "[2JEve" in text
        assert not {"\x1b", "\u202e"} & set(text)


def test_a_match_that_was_only_hosted_has_no_place():
    hosted = replace(PROFILE.history[1], hosted=True, rank=0)
    text = reports.profile_text(replace(PROFILE, history=(hosted,)), "https://example.org")
    assert text.endswith("hosted 4 players")


@pytest.mark.parametrize(
    ("verdict", "won", "said"),
    [("set_aside", False, "not count"), ("award", True, "won by"), ("forfeit", False, "lost by")],
)
def test_a_table_that_the_tournament_decided_has_no_place(verdict, won, said):
    decided = replace(SOLO, players=2, won=won, verdict=verdict)
    text = reports.profile_text(replace(PROFILE, history=(decided,)), "")
    assert said in text and "place" not in text
