import pytest

from hotcold_protocol.rules.decide import ComeBack, HoldStart
from hotcold_protocol.rules.room.lobby import moved_to
from hotcold_protocol.rules.room.succession import PATIENCE_MS
from hotcold_protocol.wire import commands as c
from tests.support.games import table, types


def race_of(game):
    it = game.state.settings
    return it.format, it.goal, it.rounds, it.round_seconds, it.spectators_see


def test_the_host_changes_the_race_and_a_rematch_keeps_it():
    game = table("ana", seats=2)
    game.do("ana", c.SetRace, "sprint")
    assert race_of(game) == ("sprint", 5, 25, 30, "progress")
    game.do("ana", c.SetRace, "duel", spectators_see="everything")
    assert race_of(game) == ("duel", None, 3, 120, "everything")
    assert game.do("ana", c.SetRace, "duel", rounds=3) == []
    game.do("ana", c.SetRace, first_to=1)
    game.join("bo")
    assert game.seen_by("bo")[-3].settings == game.state.settings
    game.guess("bo", 37)
    assert game.state.ended.winners == ("bo",)
    assert race_of(game.rematch("ana")) == ("sprint", 1, 25, 30, "everything")


def test_a_clock_that_the_host_chose_stays():
    game = table("ana", seats=2, round_seconds=45)
    game.do("ana", c.SetRace, "sprint")
    assert (game.state.settings.countdown_seconds, game.state.settings.round_seconds) == (0, 45)


@pytest.mark.parametrize(
    "asked", [{"rounds": 0}, {"rounds": 26}, {"first_to": 26}, {"format": "duel", "first_to": 3}]
)
def test_a_race_that_cannot_be_played_is_refused(asked):
    assert table("ana", seats=2).refusal("ana", c.SetRace, **asked) == "bad_settings"


def test_only_the_host_of_a_lobby_changes_a_race():
    assert table("ana", "bo", seats=3).refusal("bo", c.SetRace, "sprint") == "not_host"
    for game in (table("ana", "bo", countdown_seconds=3), table("ana", manual_start=True)):
        assert game.refusal("ana", c.SetRace, spectators_see="heat") == "not_allowed"


def test_a_held_race_waits_for_its_maker_and_its_rematch_does_not():
    game = table("ana", "bo", hold_start=True)
    assert (game.wait(PATIENCE_MS), game.state.round) == ([], None)
    game.do("ana", c.Start)
    game.do("ana", c.EndMatch)
    assert game.rematch("ana", "bo").state.round


def test_a_moved_lobby_tells_only_those_who_could_have_sat_and_its_log_tells_nobody():
    race = "TABC234"
    assert table("ana", "bo").refusal("ana", c.EndMatch, race) == "not_allowed"
    assert table("ana", seats=2).refusal("ana", c.EndMatch, "../x") == "no_such_tournament"
    for invite_only, told in ((False, race), (True, None)):
        game = table("ana", seats=2, invite_only=invite_only)
        game.do("ana", c.EndMatch, race)
        assert [moved_to(game.state, one, None) for one in ("ana", "bo")] == [race, told]
        assert race not in repr([game.seen_by(), game.seen_by("ana")])


def test_only_the_host_holds_a_rematch():
    game = table("ana", "bo")
    game.do("ana", c.EndMatch)
    lobby = game.rematch("bo")
    assert lobby.send("bo", HoldStart()) == []
    lobby.send("ana", HoldStart())
    assert types(lobby.send("ana", ComeBack())) == ["host_arrived", "player_joined"]


@pytest.mark.parametrize("gone", ["left", "called in vain"])
def test_a_held_race_starts_when_its_maker_is_replaced(gone):
    game = table("ana", "bo", "cy", seat=False, hold_start=True)
    if gone == "left":
        game.do("ana", c.Leave)
    else:
        game.wait(PATIENCE_MS)
        game.do("bo", c.TakeOver)
        game.wait(PATIENCE_MS)
    assert types(game.events)[-2:] == ["host_changed", "round_started"]
