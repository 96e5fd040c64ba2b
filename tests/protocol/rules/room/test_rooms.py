"""A run of rematches is one room."""

import pytest
from msgspec.structs import replace

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.decide import ComeBack, SeatPlayer
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.room import openings, rooms
from hotcold_protocol.rules.room.succession import PATIENCE_MS
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.events import Hidden, Tally
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import Table, table, types


def won_by(winner, *players, **settings):
    game = table(*players, format="sprint", **settings)
    game.guess(winner, 37)
    return game


def roster(game):
    return {row.player: (row.seat, row.wins) for row in rooms.roster_rows(game.state, None)}


def place(game, player, invitation=None):
    return rooms.own_place(game.state, player, invitation, rooms.members(game.state))


def test_seats_are_held_for_those_who_played():
    lobby = won_by("bo", "ana", "bo").rematch("bo")
    assert roster(lobby) == {"ana": ("held", 0), "bo": ("taken", 1)}
    assert lobby.refusal("zed", c.Join) == "match_full"
    assert "held for those who played" in place(lobby, "zed").why_not
    assert lobby.refusal("ana", c.AddBot) == "match_full"
    assert types(lobby.join("ana")) == ["host_arrived", "player_joined", "round_started"]


def test_one_who_misses_a_match_keeps_seat_and_wins():
    second = won_by("cy", "ana", "bo", "cy").rematch("ana", "bo")
    second.do("ana", c.Start)
    second.guess("bo", 37)
    third = second.rematch("bo")
    assert roster(third) == {"ana": ("held", 0), "bo": ("taken", 1), "cy": ("held", 1)}


def test_the_lock_and_the_invitation_last_and_members_pass_both():
    game = table("ana", seats=4, invite_only=True, seat=False)
    invitation = openings.invitation_for(game.state, "token of ana")
    game.join("bo", invitation=invitation)
    game.do("ana", c.Lock)
    game.do("ana", c.EndMatch)
    lobby = game.rematch("ana")
    assert lobby.refusal("zed", c.Join, invitation=invitation) == "match_full"
    assert lobby.refusal("bo", c.Join) is None
    lobby.do("ana", c.Lock, False)
    assert lobby.refusal("zed", c.Join) == "not_invited"
    assert lobby.refusal("zed", c.Join, invitation=invitation) is None


def test_a_host_whose_seat_is_held_sees_no_guess_and_sits_when_she_starts():
    lobby = won_by("bo", "ana", "bo", "cy").rematch("bo")
    assert types(lobby.do("ana", c.Start)) == ["host_arrived", "player_joined", "round_started"]

    without_her = won_by("bo", "ana", "bo").rematch("bo")
    for _ in range(2):
        without_her.wait(PATIENCE_MS)
        without_her.do("bo", c.TakeOver)
    without_her.do("bo", c.Start)
    without_her.guess("bo", 50)
    assert without_her.seen_by("ana")[-1].value is None


@pytest.mark.parametrize("close", [lambda g: g.do("ana", c.Leave), lambda g: g.wait(DAY_MS)])
@pytest.mark.parametrize("askers", [("ana", "bo"), ("bo", "ana")])
def test_a_room_plays_again_after_a_lobby_that_closed(close, askers):
    lobby = won_by("bo", "ana", "bo").rematch("ana")
    close(lobby)
    assert lobby.state.ended.reason == "abandoned"
    again = lobby.rematch(*askers)
    assert again.state.round.open
    assert roster(again) == {"ana": ("taken", 0), "bo": ("taken", 1)}


def test_a_pupils_rematch_opens_a_lobby_that_the_host_has_not_come_to():
    lobby = won_by("bo", "host", "bo", "cy", seat=False).rematch("bo")
    assert (lobby.state.host, lobby.state.host_away) == ("host", True)
    assert types(lobby.send("host", ComeBack())) == ["host_arrived"]
    assert lobby.send("host", ComeBack()) == []


def test_a_creator_takes_the_room_back_in_any_later_match():
    game = table("host", "bo", seat=False, seats=3, format="sprint")
    game.wait(PATIENCE_MS)
    game.do("bo", c.TakeOver)
    game.wait(PATIENCE_MS)
    assert rooms.open_match(game.state, "host").seat == "none"
    game.do("bo", c.EndMatch)
    lobby = game.rematch("bo")
    assert place(lobby, "host").can_take_back
    lobby.do("host", c.TakeOver)
    assert lobby.state.host == "host"
    assert not place(lobby, "bo").can_take_back


@pytest.mark.parametrize(
    "act",
    [(c.Lock,), (c.Lock, False), (c.Rename, "B", "bo"), (c.SetRoom, 9), (c.AddBot,),
     (c.Remove, "cy"), (c.Readmit, "cy")],
)  # fmt: skip
def test_any_act_of_the_host_answers_a_call(act):
    game = table("host", "bo", "cy", seat=False, seats=5)
    game.wait(PATIENCE_MS)
    game.do("bo", c.TakeOver)
    game.do("host", *act)
    game.wait(PATIENCE_MS)
    assert game.state.host == "host"
    assert verify(game.seen_by(None)).ok


def test_the_host_ends_a_match_with_the_results_so_far():
    game = table("host", "bo", "cy", seat=False, rounds=5)
    game.guess("bo", 37)
    assert game.refusal("bo", c.EndMatch) == "not_host"
    stopped, _, ended = game.do("host", c.EndMatch)
    assert (ended.reason, ended.winners) == ("completed", ("bo",))
    assert game.do("host", c.EndMatch).seq == stopped.seq


def test_a_host_gives_up_her_seat_and_stays_host():
    game = table("ana", "bo", seats=3)
    game.do("ana", c.FreeSeat)
    assert (game.state.host, list(game.state.seats)) == ("ana", ["bo"])
    assert game.refusal("ana", c.FreeSeat, "bo") == "not_allowed"
    game.do("ana", c.EndMatch)
    lobby = game.rematch("bo", "ana")
    assert (lobby.state.host, list(lobby.state.seats)) == ("ana", ["bo"])


def test_a_held_seat_can_be_freed_or_declined_and_the_wins_stay():
    lobby = won_by("bo", "ana", "bo", "cy").rematch("ana")
    lobby.do("ana", c.FreeSeat, "bo")
    lobby.do("cy", c.Leave)
    lobby.join("zed")
    assert roster(lobby)["bo"] == ("none", 1)
    assert lobby.state.free_seats == 1


def test_seats_and_late_joining_change_and_last():
    game = table("ana", "bo", rounds=2)
    assert game.refusal("cy", c.Join) == "match_full"
    game.do("ana", c.SetRoom, 3, True)
    game.join("cy")
    assert [game.refusal("ana", c.SetRoom, n) for n in (2, 101)] == ["bad_settings"] * 2
    game.do("ana", c.EndMatch)
    settings = game.rematch("cy").state.settings
    assert (settings.seats, settings.late_join) == (3, True)
    assert table("ana").refusal("ana", c.SetRoom, 2) == "not_allowed"


def test_a_removed_player_wins_nothing_until_the_removal_is_undone():
    def played(undo):
        game = table("host", "bo", "cy", seat=False)
        game.guess("bo", 37)
        game.do("host", c.Remove, "bo")
        assert place(game, "bo").why_not == "The host has removed you from this match."
        if undo:
            game.do("host", c.Readmit, "bo")
        game.guess("cy", 50, 37)
        return game.state

    removed, undone = played(False), played(True)
    assert removed.round.ended.winners == removed.ended.winners == ("cy",)
    assert [(row.rank, row.unranked) for row in removed.ended.standings] == [
        (1, None),
        (2, "removed"),
    ]
    assert undone.round.ended.winners == undone.ended.winners == ("bo",)


def test_a_removal_lasts_into_rematches_and_can_be_undone_there():
    second = won_by("cy", "ana", "bo", "cy").rematch("ana")
    second.do("ana", c.Remove, "cy")
    second.do("ana", c.EndMatch)
    with pytest.raises(Refusal, match="removed you"):
        second.rematch("cy")
    third = second.rematch("ana")
    assert third.refusal("cy", c.Join) == "not_invited"
    third.do("ana", c.Readmit, "cy")
    assert roster(third)["cy"] == ("held", 1)


@pytest.mark.parametrize("act", [(c.EndRound, 1), (c.EndMatch,), (c.Remove, "bo")])
@pytest.mark.parametrize("stands_first", [False, True])
def test_a_host_who_plays_cannot_win_by_cutting_a_rival_short(act, stands_first):
    game = table("ana", "bo")
    game.guess("ana", 37)
    assert place(game, "ana").forfeits
    if stands_first:
        game.do("ana", c.FreeSeat)
    game.do("ana", *act)
    assert game.state.round.ended.winners == game.state.ended.winners == ()
    assert {row.player: row.unranked for row in game.state.ended.standings}["ana"] == "forfeited"


def test_a_host_who_cuts_nobody_short_can_still_win():
    game = table("ana", "bo", rounds=2, seats=3, late_join=True)
    game.do("ana", c.Start)
    game.join("troll")
    game.do("ana", c.Remove, "troll")
    game.do("bo", c.Resign, 1)
    game.do("ana", c.EndRound, 1)
    game.guess("ana", 37)
    game.do("bo", c.Resign, 2)
    assert game.state.ended.winners == ("ana",)


def test_a_match_of_revision_1_keeps_its_results():
    game = table("ana", "bo", revision=1)
    game.guess("ana", 37)
    game.do("ana", c.EndRound, 1)
    assert game.state.ended.winners == ("ana",)
    assert verify(game.seen_by(None)).ok


def test_a_rematch_of_the_first_release_hands_on_its_tally_and_its_removals():
    opening = openings.created(Player("ana", "Ana"), "token", c.Create(seats=3), "key")
    hidden = Hidden("origin", barred=("cy",), named=("bo",))
    old = Table(replace(opening, revision=1, hidden=hidden))
    old.state = fold([replace(old.events[0], tally=(Tally("bo", 2),)), *old.events[1:]])
    old.wait(DAY_MS)
    lobby = old.rematch("ana", "bo")
    assert roster(lobby) == {"bo": ("taken", 2), "cy": ("removed", 0), "ana": ("taken", 0)}
    assert not place(lobby, "bo").can_rename


def test_a_quick_matchs_rematch_gives_nobody_power_over_a_stranger():
    game = Table(openings.quick("pair", None))
    for player in ("ana", "bo"):
        game.send(player, SeatPlayer())
    game.wait(DAY_MS)
    lobby = game.rematch("bo")
    assert lobby.state.host is None
    assert lobby.refusal("bo", c.Remove, "ana") == "not_host"
    assert lobby.refusal("bo", c.Start) == "not_allowed"
    lobby.wait(PATIENCE_MS)
    assert lobby.refusal("bo", c.TakeOver) == "not_allowed"
    assert lobby.refusal("bo", c.Start) is None


def test_a_rematch_takes_todays_name_unless_it_was_changed_in_the_room():
    game = table("ana", "bo", format="sprint")
    game.do("bo", c.Rename, "Bobby")
    game.guess("ana", 37)
    lobby = game.rematch("bo")
    lobby.send(Player("ana", "Annie"), ComeBack())
    assert lobby.state.labels() == {"bo": "Bobby", "ana": "Annie"}


def test_a_crowded_room_forgets_only_those_with_no_seat_and_the_fewest_wins(monkeypatch):
    monkeypatch.setattr(rooms, "MOST_MEMBERS", 3)
    game = won_by("bo", "ana", "bo", "cy", "di").rematch("ana")
    for player in ("bo", "cy"):
        game.do("ana", c.FreeSeat, player)
    game.do("ana", c.EndMatch)
    game = game.rematch("ana")
    game.do("ana", c.EndMatch)
    assert list(roster(game.rematch("ana"))) == ["ana", "bo", "di"]
