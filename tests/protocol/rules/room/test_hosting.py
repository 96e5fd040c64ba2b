import pytest

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.decide import NOBODY, CallConnectedHost
from hotcold_protocol.rules.room.succession import CONNECTED_ANSWER_MS, PATIENCE_MS
from hotcold_protocol.wire import commands as c
from tests.support.games import table, types


def classroom(**settings):
    """Ana hosts without a seat, and starts each round by hand with no clock."""
    room = {"seat": False, "seats": 30, "rounds": 2, "manual_start": True, "round_seconds": 0}
    return table("ana", "bo", "cy", **{**room, **settings})


@pytest.mark.parametrize(
    "act",
    [(c.Start,), (c.Lock,), (c.Remove, "cy"), (c.Rename, "X", "cy"), (c.EndRound, 1), (c.AddBot,)],
)
def test_only_the_host_hosts(act):
    assert classroom().refusal("bo", *act) == "not_host"


def test_rounds_started_and_ended_by_hand():
    game = classroom(seats=2)
    assert game.state.round is None
    assert game.refusal("ana", c.EndRound, 1) == "round_not_open"
    assert game.do("ana", c.Start, 1)[0].deadline is None
    assert game.refusal("ana", c.Start, 2) == "round_not_open"
    assert game.refusal("ana", c.Guess, 1, 37) == "not_a_player"
    game.guess("bo", 37)
    assert types(game.do("ana", c.EndRound, 1)) == ["round_stopped", "round_ended"]
    assert game.wait(3_600_000) == []
    game.do("ana", c.Start, 2)
    game.do("ana", c.EndRound, 2)
    assert (game.state.ended.reason, game.state.ended.winners) == ("completed", ("bo",))
    assert game.refusal("ana", c.Start, 3) == "round_not_open"


def test_a_locked_room_takes_back_its_players_and_nobody_new():
    game = classroom()
    assert types(game.do("ana", c.Lock)) == ["room_locked"]
    assert game.do("ana", c.Lock) == game.join("bo") == []
    assert game.refusal("di", c.Join) == "match_full"
    game.do("ana", c.Lock, locked=False)
    assert types(game.join("di")) == ["player_joined"]


def test_a_removed_player_cannot_come_back():
    game = classroom()
    assert game.do("ana", c.Remove, "bo")[0].removed
    assert game.refusal("bo", c.Join) == "not_invited"
    assert game.refusal("ana", c.Remove, "zed") == "not_a_player"
    assert table("ana", "bo").refusal("ana", c.Remove, "ana") == "not_allowed"


def test_removing_the_player_whom_everyone_waits_for_ends_the_round():
    game = classroom()
    game.do("ana", c.Start)
    game.guess("bo", 37)
    assert types(game.do("ana", c.Remove, "cy")) == ["player_left", "round_ended"]


def test_a_name_that_the_host_gave_stays():
    game = classroom()
    game.do("bo", c.Rename, "Rude")
    assert game.do("bo", c.Rename, " Rude ") == []
    game.do("ana", c.Rename, "Robert", "bo")
    assert game.refusal("bo", c.Rename, "Rude") == "not_allowed"
    assert game.state.label("bo") == "Robert"


def test_a_bot_is_marked_and_seated_once_for_a_key():
    game = classroom()
    (joined,) = game.do("ana", c.AddBot, "perfect", "one")
    assert (joined.bot, joined.level) == (True, "perfect")
    assert game.do("ana", c.AddBot, "perfect", "one") == []
    game.do("ana", c.AddBot)
    game.do("ana", c.AddBot)
    assert len(game.state.seats) == 5
    assert table(mode="reverse", seat=False, seats=1).refusal("ana", c.AddBot) == "not_allowed"


def test_players_take_over_from_a_host_who_walked_away():
    game = classroom()
    game.wait(PATIENCE_MS - 1)
    assert game.refusal("bo", c.TakeOver) == "not_allowed"
    game.wait(1)
    assert game.refusal("zed", c.TakeOver) == "not_a_player"
    assert types(game.do("bo", c.TakeOver)) == ["host_called"]
    assert game.do("cy", c.TakeOver) == game.wait(PATIENCE_MS - 1) == []
    assert game.wait(1)[0].host == "bo"
    assert types(game.do("bo", c.Start)) == ["round_started"]


@pytest.mark.parametrize("connects_late", [False, True])
def test_a_connected_host_has_five_minutes_and_no_more(connects_late):
    game = classroom()
    game.wait(PATIENCE_MS)
    if connects_late:
        game.do("bo", c.TakeOver)
        game.wait(PATIENCE_MS - 1)
    game.send(NOBODY if connects_late else "bo", CallConnectedHost())
    assert game.wait(CONNECTED_ANSWER_MS - 1) == game.send("cy", CallConnectedHost()) == []
    assert game.wait(1)[0].host == "bo"
    assert verify(game.seen_by(None)).ok


def test_under_revision_2_a_connected_host_has_a_minute():
    game = classroom(revision=2)
    game.wait(PATIENCE_MS)
    game.send("bo", CallConnectedHost())
    assert game.send("bo", CallConnectedHost()) == []
    assert game.wait(PATIENCE_MS)[0].host == "bo"


@pytest.mark.parametrize("act", [("ana", c.TakeOver), ("ana", c.Start), ("bo", c.Leave)])
def test_a_call_lapses_if_the_host_answers_or_moves_on_or_the_caller_goes(act):
    game = classroom()
    game.wait(PATIENCE_MS)
    game.do("bo", c.TakeOver)
    game.do(*act)
    assert (game.wait(PATIENCE_MS), game.state.host) == ([], "ana")


def test_a_host_who_is_guessing_has_not_walked_away():
    game = table("ana", "bo", round_seconds=0)
    game.wait(PATIENCE_MS)
    game.do("bo", c.TakeOver)
    game.guess("ana", 50)
    assert game.wait(PATIENCE_MS) == []


def test_nobody_takes_over_a_round_that_has_a_clock():
    game = table("ana", "bo", round_seconds=600)
    game.wait(2 * PATIENCE_MS)
    assert game.refusal("bo", c.TakeOver) == "not_allowed"


def test_the_creator_takes_the_match_back_even_after_being_removed():
    game = table("ana", "bo", seats=3)
    game.wait(PATIENCE_MS)
    game.do("bo", c.TakeOver)
    game.wait(PATIENCE_MS)
    game.do("bo", c.Remove, "ana")
    game.do("ana", c.TakeOver)
    game.join("ana")
    assert (game.state.host, game.state.seated("ana")) == ("ana", True)


def test_the_final_wall_can_be_moderated_and_its_result_stays():
    game = table("ana", "bo", "cy", seat=False, format="sprint")
    game.guess("bo", 37)
    ended = game.state.ended
    game.do("ana", c.Rename, "Pupil", "cy")
    game.do("ana", c.SetRoom, reactions=False)
    game.do("ana", c.Remove, "bo")
    assert (game.state.ended, game.state.label("cy")) == (ended, "Pupil")
    assert game.refusal("ana", c.SetRoom, 5) == "round_not_open"
    assert game.refusal("cy", c.Rename, "Rude") == "round_not_open"
    assert game.refusal("cy", c.Remove, "bo") == "not_host"
    following = game.rematch("ana", "cy").state
    assert (following.barred, following.label("cy")) == ({"bo"}, "Pupil")
