import io

import pandas as pd
import pytest

from hotcold_protocol.analysis.export.tables import guesses_csv, rounds_csv, standings_csv
from hotcold_protocol.wire import commands as c
from tests.protocol.analysis import matches
from tests.support.games import CODE, table


def frame(make, game, viewer=None):
    return pd.read_csv(io.BytesIO(make(game.seen_by(viewer))))


def named(name):
    game = table("ana")
    game.send("ana", c.Rename(CODE, name))
    game.guess("ana", 37)
    return game


def test_a_guess_is_a_row():
    rows = frame(guesses_csv, matches.race("both"))
    assert len(rows) == 12
    assert rows["seq"].is_monotonic_increasing
    assert rows.iloc[1].dropna().to_dict() == {
        "match": CODE, "round": 1, "player": "bo", "name": "Bo", "bot": False, "guess": 2,
        "value": 20, "direction": "too_low", "temperature": "cool", "trend": "colder",
        "status": "playing", "still_possible": 29, "seconds": 3.0, "seq": 7, "accuracy": 50,
    }  # fmt: skip


def test_a_find_has_the_same_time_in_both_tables_net_of_the_network():
    game = table("ana", "bo", round_trips={"bo": 250})
    for player, value in (("bo", 50), ("ana", 37), ("bo", 37)):
        game.wait(1000)
        game.guess(player, value)
    assert list(frame(guesses_csv, game)["seconds"]) == [0.75, 2.0, 2.5]
    assert list(frame(rounds_csv, game)["seconds"]) == [2.0, 2.5]


def test_a_player_s_round_is_a_row():
    rows = frame(rounds_csv, matches.race("classic"))
    assert list(rows["name"]) == ["Ana", "Bo", "Cy"] * 2
    assert rows.iloc[0].dropna().to_dict() == {
        "match": CODE, "round": 1, "mode": "classic", "low": 1, "high": 100, "secret": 37,
        "player": "ana", "name": "Ana", "bot": False, "rank": 1, "won": True, "found": True,
        "guesses": 2, "score": 980, "seconds": 3.7, "started_unix": 1_800_000_000,
        "accuracy": 81,
    }  # fmt: skip
    assert (rows["closest"][2], rows["found"].dtype) == (1, bool)


def test_a_player_s_place_and_totals_are_a_row():
    game = matches.race("classic")
    rows, rounds = frame(standings_csv, game), frame(rounds_csv, game).groupby("player")
    assert list(rows["rank"]) == [row.rank for row in game.state.ended.standings]
    assert tuple(rows["player"][rows["won"]]) == game.state.ended.winners
    totals = rounds[["guesses", "score", "found", "won"]].sum().loc[rows["player"]]
    ours = rows[["guesses", "score", "rounds_found", "rounds_won"]]
    assert ours.to_numpy().tolist() == totals.to_numpy().tolist()


def test_negative_numbers_stay_numbers():
    game = matches.out_of_attempts()
    assert list(frame(guesses_csv, game)["value"]) == [0, -100, 3, -5]
    assert b",-5,4,-2," in rounds_csv(game.seen_by(None))


@pytest.mark.parametrize("make", [guesses_csv, rounds_csv])
@pytest.mark.parametrize(
    "name",
    ["=1+1", "+1", "-Ana", "@SUM(A1)", "＝1", "'tis", "007", "1e5", "1/2", "May 5", "NA", "true"],
)
def test_a_name_that_would_be_misread_stays_text(make, name):
    assert frame(make, named(name))["name"][0] == f"'{name}"


@pytest.mark.parametrize("name", ["Zoë 李 🎯", 'A, "B"', "a;=1+1", "2pac", "Mark 2", "May", "#1"])
def test_any_other_name_is_kept_as_it_is(name):
    assert frame(rounds_csv, named(name))["name"][0] == name


def test_the_file_is_as_spreadsheets_expect_it():
    data = rounds_csv(named("a;=1+1").seen_by(None))
    assert data.startswith(b"\xef\xbb\xbfmatch,round,")
    assert data.count(b"\r\n") == data.count(b"\n") == 2
    assert b'"a;=1+1"' in data


def test_what_the_log_hides_stays_empty():
    game = matches.sealed_daily()
    assert frame(guesses_csv, game)[["value", "direction", "temperature"]].isna().all(axis=None)
    assert frame(rounds_csv, game)["secret"].isna().all()
    assert frame(rounds_csv, table("ana")).empty


def test_in_reverse_the_rows_are_the_computer_s_guesses():
    rows = frame(guesses_csv, matches.reverse("too_low", "correct"))
    assert rows[["guess", "value", "direction"]].values.tolist() == [
        [1, 5, "too_low"],
        [2, 8, "correct"],
    ]


@pytest.mark.parametrize("make", [guesses_csv, rounds_csv])
def test_with_decimal_commas_a_table_holds_the_same(make):
    for game in (matches.race("classic"), matches.out_of_attempts(), named('A.; 1,5 "B"')):
        data = make(game.seen_by(None), decimal_comma=True)
        assert data.startswith(b"\xef\xbb\xbfmatch;round;")
        assert pd.read_csv(io.BytesIO(data), sep=";", decimal=",").equals(frame(make, game))


@pytest.mark.parametrize("name", ["WAHR", "faux", "1,5e3", "5 €", "1. März", "5 mai", "dic 24"])
def test_with_decimal_commas_what_those_locales_would_misread_stays_text(name):
    log = named(name).seen_by(None)
    assert f""";"'{name}";""" in rounds_csv(log, decimal_comma=True).decode()
    assert f',"{name}",' in rounds_csv(log).decode()
