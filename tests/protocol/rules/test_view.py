import json

import pytest

from hotcold_protocol.rules.view import revealed_round
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import table

PROGRESS = {"type", "match", "seq", "at", "round", "player", "guesses", "status", "attempts_left"}
HEAT = PROGRESS | {"temperature", "trend"}
EVERYTHING = HEAT | {"value", "direction", "possible"}
LEVELS = {"progress": PROGRESS, "heat": HEAT, "everything": EVERYTHING}


def race(**settings):
    """Ana hosts without a seat. Bo has guessed twice, Cy not yet, and Di left the lobby."""
    game = table(
        "ana", "bo", "cy", "di", seat=False, seats=9, mode="both", challenge=True, **settings
    )
    game.do("di", c.Leave)
    game.do("ana", c.Start)
    game.guess("bo", 50, 25)
    return game


def last_clue(game, viewer):
    """The fields that reach the viewer."""
    clues = [event for event in game.seen_by(viewer) if isinstance(event, Clue)]
    return set(json.loads(encode(clues[-1])))


@pytest.mark.parametrize("rivals", LEVELS)
@pytest.mark.parametrize("spectators", LEVELS)
def test_who_sees_what_of_a_wrong_guess(rivals, spectators):
    game = race(rivals_see=rivals, spectators_see=spectators)
    assert last_clue(game, "bo") == last_clue(game, "ana") == EVERYTHING
    assert last_clue(game, "cy") == last_clue(game, "di") == LEVELS[rivals]
    assert last_clue(game, "zed") == last_clue(game, None) == LEVELS[spectators]


def test_a_host_who_plays_is_a_rival():
    game = table("ana", "bo")
    game.guess("bo", 50)
    assert last_clue(game, "ana") == PROGRESS


def test_the_number_of_a_correct_guess_goes_to_its_guesser_alone():
    game = race(rivals_see="everything")
    game.guess("bo", 37)
    assert last_clue(game, "bo") == PROGRESS | {"value", "direction", "possible"}
    for viewer in ("ana", "cy", "di", None):
        assert last_clue(game, viewer) == PROGRESS | {"direction"}


@pytest.mark.parametrize("viewer", ["ana", "bo", "cy", None])
def test_nobody_gets_the_secret_or_the_salt_early_not_even_a_player_who_is_out(viewer):
    game = race(high=10**9, secret=987_654_321)
    game.guess("bo", *range(100, 128))
    assert game.state.round.hunts["bo"].status == "out"
    sent = encode(game.seen_by(viewer)).decode()
    for hidden in ("987654321", game.state.round.started.salt, game.state.created.hidden.origin):
        assert hidden not in sent


def test_a_finished_round_goes_to_everyone_whole_while_the_next_is_hidden():
    game = race(rounds=2)
    game.guess("bo", 37)
    game.do("cy", c.Resign, 1)
    game.guess("bo", 50)
    for viewer in ("cy", None):
        values = [event.value for event in game.seen_by(viewer) if isinstance(event, Clue)]
        assert values == [50, 25, 37, None]
    assert revealed_round(game.state, 1, None, game.now)[1] == 37


def test_a_round_that_has_no_secret_to_show_says_why():
    def refusal(game, number):
        with pytest.raises(Refusal) as refused:
            revealed_round(game.state, number, "ana", game.now)
        return refused.value.code

    game = table(rounds=2)
    assert [refusal(game, number) for number in (1, 2)] == ["not_ended"] * 2
    assert [refusal(game, number) for number in (0, 3)] == ["round_not_open"] * 2
    assert refusal(table(mode="reverse"), 1) == "not_allowed"
    left_in_the_countdown = table(countdown_seconds=3)
    left_in_the_countdown.do("ana", c.Leave)
    assert refusal(left_in_the_countdown, 1) == "round_not_open"
