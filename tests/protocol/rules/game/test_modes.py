import msgspec
import pytest

from hotcold_protocol.rules.game.modes import attempts, resolve_settings
from hotcold_protocol.wire.commands import Create
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import table


@pytest.mark.parametrize(
    ("mode", "high", "limit", "assist"),
    [
        ("casual", 50, 10, True),
        ("classic", 100, 10, False),
        ("expert", 100, 7, False),
        ("hilo", 100, None, False),
        ("warmcold", 100, None, False),
        ("both", 100, None, False),
        ("reverse", 100, None, False),
    ],
)
def test_the_table_of_modes(mode, high, limit, assist):
    settings = resolve_settings(Create(mode=mode))
    assert (settings.low, settings.high) == (1, high)
    assert (attempts(settings), settings.assist) == (limit, assist)


@pytest.mark.parametrize("mode", ["hilo", "warmcold", "both"])
def test_the_challenge_allows_what_halving_needs(mode):
    limits = {10: 4, 100: 7, 127: 7, 128: 8, 1000: 10, 10**4: 14, 10**6: 20, 10**9: 30}
    for size, limit in limits.items():
        assert (
            attempts(resolve_settings(Create(mode=mode, low=-3, high=size - 4, challenge=True)))
            == limit
        )


@pytest.mark.parametrize(
    ("mode", "scores"),
    [
        ("casual", {1: 1090, 3: 870, 7: 430, 10: 100}),
        ("classic", {1: 1090, 3: 870, 7: 430, 10: 100}),
        ("expert", {1: 1185, 3: 855, 7: 195}),
        ("hilo", {1: None}),
        ("warmcold", {1: None}),
        ("both", {1: None}),
    ],
)
def test_the_table_of_scores(mode, scores):
    for guesses, score in scores.items():
        game = table(mode=mode, secret=37)
        game.guess("ana", *range(1, guesses), 37)
        assert game.results()["ana"].score == score


def test_the_defaults_alone():
    assert msgspec.to_builtins(resolve_settings(Create())) == {
        "mode": "classic",
        "low": 1,
        "high": 100,
        "challenge": False,
        "assist": False,
        "seats": 1,
        "rounds": 1,
        "format": "duel",
        "rivals_see": "progress",
        "spectators_see": "everything",
        "public": False,
        "countdown_seconds": 0,
        "round_seconds": 0,
        "invite_only": False,
        "made_up_names": False,
        "late_join": False,
        "manual_start": False,
        "mode_rules": {
            "high": 100,
            "attempts": 10,
            "direction": True,
            "temperature": "fixed",
            "score_percent": 100,
        },
    }


def test_a_race_has_clocks_and_spectators_see_what_rivals_see():
    race = resolve_settings(Create(seats=2))
    assert (race.countdown_seconds, race.round_seconds, race.spectators_see) == (3, 120, "progress")
    assert resolve_settings(Create(seats=2, rivals_see="heat")).spectators_see == "heat"


def test_every_limit_can_be_reached():
    asked = Create("both", -(10**12), 10**12, seats=100, rounds=25, round_seconds=86_400)
    assert resolve_settings(asked).size == 2 * 10**12 + 1


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"seats": 0}, "seats"),
        ({"seats": 101}, "seats"),
        ({"rounds": 0}, "rounds"),
        ({"rounds": 26}, "rounds"),
        ({"countdown_seconds": -0.5}, "countdown_seconds"),
        ({"countdown_seconds": 601}, "countdown_seconds"),
        ({"round_seconds": 86_401}, "round_seconds"),
        ({"round_seconds": float("nan")}, "round_seconds"),
        ({"mode": "hilo", "high": 10**12 + 1}, "high"),
        ({"mode": "hilo", "low": -(10**12) - 1}, "low"),
        ({"mode": "hilo", "low": 5, "high": 5}, "below"),
        ({"mode": "hilo", "low": 200}, "below"),
        ({"high": 1000}, "always 1–100"),
        ({"mode": "casual", "high": 100}, "always 1–50"),
        ({"challenge": True}, "challenge"),
        ({"mode": "reverse", "challenge": True}, "challenge"),
        ({"mode": "reverse", "seats": 2}, "seats must be 1"),
        ({"mode": "reverse", "assist": True}, "assist"),
    ],
)
def test_bad_settings_name_their_cause(asked, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        resolve_settings(Create(**asked))
    assert refused.value.code == "bad_settings"
