"""View links: who may make one, and when it ends."""

import pytest

from hotcold_protocol.rules.decide import GrantView
from hotcold_protocol.rules.room import sharing
from hotcold_protocol.rules.view import view_log
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import table


def share(game, player):
    game.send(player, GrantView(sharing.new_key(player, player, f"salt {game.state.seq}")))
    return sharing.link_for(game.state, player, player)


def values(game, viewer, link):
    log = view_log(game.events, viewer, game.state, game.now, sharing.read_link(game.state, link))
    return [event.value for event in log if isinstance(event, Clue)]


def test_a_link_is_neither_stored_nor_sent_and_nor_is_its_digest_sent():
    game = table("ana", "bo")
    link = share(game, "bo")
    game.do("ana", c.EndMatch)
    again = game.rematch("ana", "bo")
    assert link.encode() not in encode(game.events + again.events)
    assert game.state.views["bo"].digest.encode() not in game.export() + again.export()


@pytest.mark.parametrize(
    ("maker", "act"),
    [
        ("bo", ("bo", c.WithdrawView)),
        ("bo", ("host", c.WithdrawView, "bo")),
        ("bo", ("bo", c.Leave)),
        ("bo", ("host", c.Remove, "bo")),
        ("bo", ("host", c.Leave)),
        ("host", ("host", c.Leave)),
        ("host", ("host", c.Join)),
    ],
    ids=str,
)
def test_a_link_ends_when_it_is_withdrawn_or_its_makers_role_changes(maker, act):
    game = table("host", "bo", "cy", seat=False, seats=4)
    link, other = share(game, maker), share(game, "cy")
    game.do(*act)
    with pytest.raises(Refusal, match="has ended"):
        sharing.read_link(game.state, link)
    assert sharing.read_link(game.state, other).player == "cy"


def test_a_host_who_has_sat_cannot_show_everyone_and_only_a_host_withdraws_for_another():
    game = table("ana", "bo", "cy")
    link = share(game, "ana")
    game.guess("ana", 10)
    game.guess("bo", 20)
    assert values(game, "zoe", link) == [10, None]
    assert game.refusal("bo", c.WithdrawView, "ana") == "not_host"
    game.do("ana", c.FreeSeat)
    for player in ("ana", "zoe"):
        with pytest.raises(Refusal, match="never sat"):
            share(game, player)


def test_a_link_lasts_through_a_rematch_and_shows_its_members_nothing():
    game = table("host", "ana", "bo", seat=False, format="sprint")
    link = share(game, "host")
    game.guess("ana", 37)
    again = game.rematch("ana", "host")
    again.do("host", c.Start)
    again.guess("ana", 50)
    assert (values(again, "zoe", link), values(again, "bo", link)) == ([50], [None])
