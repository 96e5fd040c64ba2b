import pytest

from hotcold_protocol.rules.game.clues import Hint, hint, relative_bands
from hotcold_protocol.rules.game.modes import resolve_settings
from hotcold_protocol.wire import commands as c
from tests.support.games import table


def told(clue):
    return clue.direction, clue.temperature, clue.trend


def test_the_worked_example():
    game = table(secret=37)
    first, second, third = (game.guess("ana", value) for value in (50, 25, 37))
    assert (*told(first), first.possible) == ("too_high", "warm", None, ((1, 49),))
    assert (*told(second), second.possible) == ("too_low", "hot", None, ((26, 49),))
    assert (*told(third), third.status) == ("correct", None, None, "found")
    assert game.results()["ana"].score == 870


@pytest.mark.parametrize("mode", ["casual", "classic", "expert"])
@pytest.mark.parametrize(
    ("temperature", "nearest", "farthest"),
    [("boiling", 1, 5), ("hot", 6, 12), ("warm", 13, 24), ("cold", 25, 39), ("freezing", 40, 49)],
)
def test_fixed_temperatures(mode, temperature, nearest, farthest):
    for distance in (nearest, farthest):
        above = table(mode=mode, secret=1).guess("ana", 1 + distance)
        below = table(mode=mode, secret=50).guess("ana", 50 - distance)
        assert told(above) == ("too_high", temperature, None)
        assert told(below) == ("too_low", temperature, None)


@pytest.mark.parametrize(
    ("size", "limits"),
    [
        (100, [2, 5, 10, 20, 40]),
        (10, [1, 2, 3, 4, 5]),
        (2, [1, 2, 3, 4, 5]),
        (149, [2, 7, 14, 29, 59]),
        (10**12, [2 * 10**10, 5 * 10**10, 10**11, 2 * 10**11, 4 * 10**11]),
    ],
)
def test_relative_temperatures_reach_up_to_and_including_their_limit(size, limits):
    assert [limit for _, limit in relative_bands(size)][:-1] == limits
    settings = resolve_settings(c.Create(mode="both", high=size))
    names = ["boiling", "hot", "warm", "cool", "cold", "freezing"]
    assert [hint(settings, 1, 1 + far, None).temperature for far in limits] == names[:-1]
    assert [hint(settings, 1, 2 + far, None).temperature for far in limits] == names[1:]


def test_the_trend_compares_with_the_previous_counted_guess():
    game = table(mode="warmcold", secret=50)
    assert [game.guess("ana", value).trend for value in (10, 40, 60, 90)] == [
        None,
        "warmer",
        "same",
        "colder",
    ]
    game.guess("ana", 40)
    assert game.refusal("ana", c.Guess, 1, 101) == "out_of_range"
    assert game.guess("ana", 80).trend == "warmer"


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("hilo", ("too_high", None, None)),
        ("warmcold", (None, "hot", "warmer")),
        ("both", ("too_high", "hot", "warmer")),
    ],
)
def test_each_mode_gives_its_own_clues(mode, expected):
    game = table(mode=mode, secret=37)
    assert told(game.guess("ana", 90, 40)) == expected
    assert Hint(*told(game.guess("ana", 37))) == Hint("correct")


def test_without_assist_only_the_direction_narrows():
    assert table(mode="both").guess("ana", 50, 25).possible == ((26, 49),)
    assert table(mode="warmcold").guess("ana", 50, 25).possible == ((1, 100),)


def test_assist_narrows_by_every_clue():
    assert table(assist=True).guess("ana", 50).possible == ((26, 37),)
    assert table(mode="casual").guess("ana", 25).possible == ((31, 37),)
    assert table(mode="casual", assist=False).guess("ana", 25).possible == ((26, 50),)
    game = table(mode="warmcold", assist=True)
    assert game.guess("ana", 50).possible == ((30, 39), (61, 70))
    assert game.guess("ana", 30).possible == ((36, 39),)
