"""Seats held under a name, each for whoever has its invitation."""

import pytest

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.room import openings, rooms
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import Table, person


def invited(*names, **settings):
    command = c.Create(**{"seats": len(names), "seat": False, "countdown_seconds": 0, **settings})
    game = Table(openings.created(person("host"), "token", command, "key", names))
    return game, dict(openings.guest_invitations(game.state, "token"))


@pytest.mark.parametrize("settings", [{}, {"invite_only": True}, {"made_up_names": True}])
def test_a_guest_sits_under_the_name_of_the_invitation_even_in_a_locked_room(settings):
    game, links = invited("Mara", "Noor", **settings)
    game.do("host", c.Lock)
    game.join("bo", invitation=links["Noor"].lower())
    assert game.state.label("bo") == "Noor"
    assert game.refusal("bo", c.Rename, "Zed") == "not_allowed"
    assert game.state.own_name("bo") != "Noor"

    game.join("ana", invitation=links["Mara"])
    game.guess("ana", 37)
    game.guess("bo", 50, 37)
    assert game.state.ended.winners == ("ana",)
    assert verify(game.seen_by()).ok


def test_an_unused_invitation_holds_its_seat_and_its_name_is_not_sent():
    game, links = invited("Mara", "Noor", seats=3)
    game.join("cy")
    assert game.refusal("di", c.Join) == "match_full"
    assert game.refusal("host", c.SetRoom, seats=2) == "bad_settings"
    assert rooms.own_place(game.state, "di", links["Mara"], ()).can_sit
    assert b"Mara" not in game.export()
    assert links["Mara"].encode() not in game.export()
    assert openings.guest_invitations(game.state, "another token") == []


def test_one_invitation_is_one_player_for_good():
    game, links = invited("Mara", "Noor")
    game.join("ana", invitation=links["Mara"])
    assert game.join("ana", invitation=links["Mara"]) == []
    assert game.refusal("ana", c.Join, invitation=links["Noor"]) == "not_invited"
    game.do("ana", c.Leave)
    assert game.refusal("bo", c.Join, invitation=links["Mara"]) == "not_invited"
    game.do("host", c.Lock)
    game.join("ana")
    assert game.state.label("ana") == "Mara"


def test_names_and_unused_invitations_last_through_a_rematch():
    game, links = invited("Mara", "Noor")
    game.join("ana", invitation=links["Mara"])
    game.do("host", c.Start)
    game.guess("ana", 37)
    again = game.rematch("ana")
    assert again.refusal("cy", c.Join, invitation=links["Mara"]) == "not_invited"
    again.join("bo", invitation=links["Noor"])
    assert dict(again.state.labels()) == {"ana": "Mara", "bo": "Noor"}
    assert verify(again.seen_by()).ok


def test_guests_need_seats():
    with pytest.raises(Refusal, match="need 3 seats, not 2"):
        invited("Mara", "Noor", seat=True)
