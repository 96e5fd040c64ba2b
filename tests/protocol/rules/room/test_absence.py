"""Absence is handled as people would: leaving, being away, and the claim."""

import pytest

from hotcold_protocol.rules.decide import NOBODY, NoteAway, NoteBack, SeatPlayer
from hotcold_protocol.rules.draft import Repeat
from hotcold_protocol.rules.game.clock import DAY_MS, DOWN_MS
from hotcold_protocol.rules.game.counting import counted_rounds
from hotcold_protocol.rules.room import openings, rooms
from hotcold_protocol.rules.room.calls import match_calls
from hotcold_protocol.rules.room.succession import PATIENCE_MS
from hotcold_protocol.wire import commands as c
from tests.support.games import START, Table, person, table, types


def di_leads(*others, **settings):
    game = table("cy", "di", *others, format="sprint", first_to=5, **settings)
    for _ in range(4):
        game.guess("di", 37)
    return game


def ranks(game):
    return [(row.player, row.rank, row.left) for row in game.state.ended.standings]


def place(game, player):
    return rooms.own_place(game.state, player, None, rooms.members(game.state))


def away(game, player):
    return game.send(NOBODY, NoteAway(player))


def test_the_player_who_stays_wins_at_once_whatever_the_score():
    game = di_leads()
    *_, ended = game.do("di", c.Leave)
    assert (ended.reason, ended.winners, ended.walkover) == ("completed", ("cy",), True)
    assert ranks(game) == [("cy", 1, False), ("di", 2, True)]


def test_under_revision_2_a_leaver_keeps_their_lead():
    game = di_leads(revision=2)
    game.do("di", c.Leave)
    assert away(game, "cy") == []
    game.do("cy", c.Leave)
    assert game.state.ended.winners == ("di",)


def test_a_race_of_three_goes_on_and_ranks_the_leaver_last():
    game = di_leads("ed")
    game.do("di", c.Leave)
    for _ in range(5):
        game.guess("ed", 37)
    assert ranks(game) == [("ed", 1, False), ("cy", 2, False), ("di", 3, True)]
    assert not game.state.ended.walkover


def test_a_race_goes_on_while_somebody_could_join_and_the_last_to_go_is_no_leaver():
    game = di_leads(late_join=True)
    assert types(game.do("di", c.Leave)) == ["player_left"]
    game.do("cy", c.Leave)
    assert ranks(game) == [("cy", 1, False), ("di", 2, True)]
    assert game.state.ended.winners == ()


def test_nobody_could_join_a_locked_room():
    game = di_leads(late_join=True)
    game.do("cy", c.Lock)
    assert game.do("di", c.Leave)[-1].walkover


def test_a_host_who_gives_up_their_seat_has_left_the_race():
    game = table("ana", "bo", rounds=3)
    game.guess("ana", 37)
    assert game.do("ana", c.FreeSeat)[-1].winners == ("bo",)


def test_leaving_in_the_first_countdown_gives_nobody_a_win():
    game = table("ana", "bo", countdown_seconds=3)
    *_, ended = game.do("bo", c.Leave)
    assert (ended.reason, ended.winners, ended.walkover) == ("abandoned", (), False)


def test_a_lead_over_a_bot_is_not_kept_by_leaving():
    game = table("ana", seats=2, rounds=3)
    game.do("ana", c.AddBot)
    game.guess("ana", 37)
    game.do("ana", c.Leave)
    assert (ranks(game)[-1], game.state.ended.winners) == (("ana", 2, True), ())


@pytest.mark.parametrize("guesses", [(), (50,)])
def test_a_leaver_takes_the_loss_once_they_have_guessed(guesses):
    game = table("ana", "bo")
    for value in guesses:
        game.guess("bo", value)
    game.do("bo", c.Leave)
    assert len(counted_rounds(game.state, "bo")) == len(guesses)


def test_a_claim_needs_a_rival_who_is_away_and_owes_a_guess():
    game = table("ana", "bo", rounds=2)
    assert game.refusal("ana", c.ClaimWin) == "not_allowed"
    game.guess("bo", 37)
    assert (types(away(game, "bo")), away(game, "bo")) == (["player_away"], [])
    assert game.refusal("ana", c.ClaimWin) == "not_allowed"
    assert not place(game, "ana").can_claim

    game.guess("ana", 50, 37)
    assert place(game, "ana").can_claim
    assert game.refusal("bo", c.ClaimWin) == "not_allowed"
    assert game.refusal("zoe", c.ClaimWin) == "not_a_player"
    events = game.do("ana", c.ClaimWin)
    assert types(events) == ["win_claimed", "player_left", "round_ended", "match_ended"]
    assert ranks(game) == [("ana", 1, False), ("bo", 2, True)]
    assert game.do("ana", c.ClaimWin) == Repeat(events[0].seq)


@pytest.mark.parametrize(("claimer", "absent"), [("ana", "bo"), ("bo", "ana")])
def test_one_who_lost_by_a_claim_keeps_their_place_in_the_room_and_is_called(claimer, absent):
    game = table("ana", "bo")
    away(game, absent)
    game.do(claimer, c.ClaimWin)
    lobby = game.rematch(claimer)
    assert (lobby.state.held, lobby.state.host, lobby.state.creator) == ({absent}, "ana", "ana")
    assert [(who, call.kind) for who, call in match_calls(lobby.state)] == [(absent, "rematch")]


@pytest.mark.parametrize("by", ["a socket", "a guess"])
def test_no_win_is_claimed_from_a_rival_who_is_back(by):
    game = table("ana", "bo")
    away(game, "bo")
    back = game.send(NOBODY, NoteBack("bo")) if by == "a socket" else game.do("bo", c.Guess, 1, 50)
    assert types(back)[0] == "player_back"
    assert game.refusal("ana", c.ClaimWin) == "not_allowed"


@pytest.mark.parametrize(
    ("players", "clock"), [(("ana", "bo"), 121), (("ana", "bo"), 0), (("ana", "bo", "cy"), 60)]
)
def test_a_claim_is_for_two_players_with_a_short_clock(players, clock):
    game = table(*players, round_seconds=clock)
    away(game, "bo")
    assert game.refusal("ana", c.ClaimWin) == "not_allowed"


def test_nobody_is_away_in_a_lobby_alone_or_as_a_bot_of_the_servers():
    lobby, alone, with_bot = table("ana", seats=2), table("ana"), table("ana", seats=2)
    bot = with_bot.do("ana", c.AddBot)[0].player
    assert away(lobby, "ana") == away(alone, "ana") == away(with_bot, bot) == []


@pytest.mark.parametrize(("clock", "forfeits"), [(0, None), (600, "ana")])
def test_with_no_clock_a_host_may_end_a_round_that_only_an_absent_player_holds(clock, forfeits):
    game = table("ana", "bo", round_seconds=clock)
    game.guess("ana", 37)
    away(game, "bo")
    assert place(game, "ana").forfeits == bool(forfeits)
    assert game.do("ana", c.EndRound, 1)[0].forfeits == forfeits


def test_a_host_is_called_again_if_the_server_was_down_when_the_call_ran_out():
    game = table("ana", "bo", seats=3)
    game.wait(PATIENCE_MS)
    game.do("bo", c.TakeOver)
    (again,) = game.wait(PATIENCE_MS + DOWN_MS + 1)
    assert (again.until, game.state.host) == (game.now + PATIENCE_MS, "ana")
    assert game.wait(PATIENCE_MS)[0].host == "bo"


def test_starting_without_a_rival_is_offered_only_when_it_works_and_is_no_win():
    game = Table(openings.quick("pair", None))
    for player in ("ana", "bo"):
        game.send(player, SeatPlayer())
    game.wait(DAY_MS)
    lobby = game.rematch("ana")
    lobby.now = place(lobby, "ana").can_start_at - 1
    assert lobby.refusal("ana", c.Start) == "not_allowed"
    lobby.now += 1
    lobby.do("ana", c.Start)
    for _ in range(3):
        lobby.wait(3000)
        lobby.guess("ana", 37)
    assert lobby.state.ended
    assert rooms.members(lobby.state)["ana"].wins == 0


def test_giving_up_a_daily_number_counts_even_with_no_guess():
    game = Table(openings.daily(person("ana"), "token", START // DAY_MS, 64))
    assert not rooms.open_match(game.state, "ana").untouched
    game.do("ana", c.Resign, 1)
    assert len(counted_rounds(game.state, "ana")) == 1
