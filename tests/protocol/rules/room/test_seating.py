from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.room.seating import MOST_OWN_CHANGES, MOST_ROOM_EVENTS
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire import commands as c
from tests.support.games import Table, table, types


def test_the_last_seat_starts_the_match():
    game = table("ana", "bo", seats=3)
    assert game.state.round is None
    assert types(game.join("cy")) == ["player_joined", "round_started"]
    assert game.refusal("di", c.Join) == "match_full"


def test_a_match_that_has_started_is_full_with_seats_to_spare():
    game = table("ana", "bo", seats=9)
    game.do("ana", c.Start)
    assert game.refusal("cy", c.Join) == "match_full"


def test_leaving_the_lobby_frees_the_seat():
    game = table("ana", "bo", seats=3)
    game.do("bo", c.Leave)
    game.join("cy")
    assert game.state.round is None
    game.join("bo")
    assert list(game.state.round.hunts) == ["ana", "cy", "bo"]


def test_leaving_a_started_match_is_for_good_and_counts_as_resigning():
    game = table("ana", "bo", rounds=3, late_join=True)
    game.guess("bo", 50)
    game.guess("ana", 37)
    assert types(game.do("bo", c.Leave)) == ["player_left", "round_ended", "round_started"]
    assert game.refusal("bo", c.Join) == "match_full"
    assert game.refusal("bo", c.Guess, 2, 37) == "not_a_player"
    game.guess("ana", 37)
    game.guess("ana", 37)
    assert [(row.player, row.rank) for row in game.state.ended.standings] == [("ana", 1), ("bo", 2)]


def test_a_finder_who_leaves_keeps_the_find():
    game = table("ana", "bo")
    game.guess("bo", 37)
    game.do("bo", c.Leave)
    game.guess("ana", 50, 37)
    assert game.state.ended.winners == ("bo",)


def test_a_match_that_every_player_has_left_ends_its_round_and_is_abandoned():
    game = table("ana", "bo", rounds=3, late_join=True)
    game.do("bo", c.Leave)
    _, round_ended, match_ended = game.do("ana", c.Leave)
    assert (round_ended.secret, match_ended.reason) == (37, "abandoned")


def test_bots_do_not_play_on_for_nobody():
    game = table(seats=2)
    game.do("ana", c.AddBot)
    game.do("ana", c.Leave)
    assert game.state.ended.reason == "abandoned"


def test_bots_play_on_for_a_host_who_is_watching():
    game = table(seat=False, seats=2)
    bot = game.do("ana", c.AddBot)[0].player
    game.do("ana", c.AddBot)
    assert types(game.do("ana", c.Remove, bot)) == ["player_left"]


def test_a_lobby_stays_open_for_a_host_without_a_seat_but_a_started_match_does_not():
    game = table("ana", "bo", seat=False, seats=30)
    assert types(game.do("bo", c.Leave)) == ["player_left"]
    game.join("cy")
    game.do("ana", c.Start)
    game.do("cy", c.Leave)
    assert game.state.ended.reason == "abandoned"


def test_a_host_who_leaves_hands_on_to_a_person_before_a_bot():
    game = table(seats=9)
    game.do("ana", c.AddBot)
    game.join(Player("script", "Script", bot=True))
    game.join("bo")
    game.do("ana", c.Leave)
    assert game.state.host == "bo"


def test_a_latecomer_plays_from_the_next_round():
    game = table("ana", seats=4, rounds=2, late_join=True)
    game.do("ana", c.Start)
    game.join("bo")
    assert game.refusal("bo", c.Guess, 1, 37) == "round_not_open"
    game.guess("ana", 37)
    assert list(game.results(1)) == ["ana"]
    assert game.guess("bo", 37).status == "found"
    assert game.refusal("cy", c.Join) == "match_full"


def test_a_latecomer_is_not_stuck_when_the_others_leave():
    game = table("ana", seats=4, rounds=2, late_join=True, round_seconds=0)
    game.do("ana", c.Start)
    game.join("bo")
    game.do("ana", c.Leave)
    assert (game.state.host, list(game.state.round.hunts)) == ("bo", ["bo"])


def test_a_seat_can_need_an_invitation_that_only_the_creator_can_derive():
    game = table(seats=3, invite_only=True)
    invitation = openings.invitation_for(game.state, "token of ana")
    assert openings.invitation_for(game.state, "token of bo") is None
    assert game.refusal("bo", c.Join) == "not_invited"
    assert game.refusal("bo", c.Join, invitation="2222222222") == "not_invited"
    game.join("bo", invitation=f" {invitation.lower()} ")
    assert game.state.seated("bo")
    assert game.join("bo") == []
    assert invitation not in repr(game.events)


def test_made_up_names_replace_what_players_typed():
    game = table("ana", "bo", made_up_names=True)
    assert game.state.label("bo") == made_up_name("bo")
    assert game.refusal("bo", c.Rename, "Rude") == "not_allowed"


def test_players_with_one_name_are_told_apart():
    game = table("ana", seats=2)
    game.join(Player("other", "Ana"))
    assert [game.state.label(player) for player in ("ana", "other")] == ["Ana", "Ana (2)"]


def test_joining_and_leaving_in_a_loop_meets_a_limit_and_the_match_still_plays():
    game = table(seats=3)
    for number in range(MOST_ROOM_EVENTS // 2):
        game.join(f"bo{number}")
        game.do(f"bo{number}", c.Leave)
    assert game.refusal("bo", c.Join) == "limit_reached"
    assert game.refusal("ana", c.Rename, "Anna") == "limit_reached"
    assert game.refusal("ana", c.Lock) == "limit_reached"
    assert game.refusal("ana", c.AddBot) == "limit_reached"
    game.do("ana", c.Start)
    game.guess("ana", 37)
    assert game.state.ended.winners == ("ana",)


def test_so_does_handing_a_match_on_and_taking_it_back():
    game = table("ana", "bo", seat=False, seats=3)
    for _ in range(MOST_ROOM_EVENTS // 2):
        game.do("ana", c.Leave)
        refusal = game.refusal("ana", c.TakeOver)
    assert refusal == "limit_reached"


def test_one_player_in_a_loop_is_stopped_long_before_the_room_is():
    game = table(seats=3)
    for number in range(MOST_OWN_CHANGES // 2):
        game.join("bo")
        game.do("bo", c.Rename, f"Bo {number}")
        game.do("bo", c.Leave)
    assert game.refusal("bo", c.Join) == "limit_reached"
    assert types(game.join("cy")) == ["player_joined"]


def test_a_name_that_the_host_gave_is_not_shed_by_leaving_and_joining():
    game = table("ana", "bo", seats=3)
    game.do("ana", c.Rename, "Pupil 2", "bo")
    game.do("bo", c.Leave)
    assert game.join("bo")[0].name == "Pupil 2"
    assert game.refusal("bo", c.Rename, "Bo") == "not_allowed"


def test_the_host_can_rename_one_who_was_removed_but_is_still_in_the_standings():
    game = table("ana", "bo", "cy")
    game.do("ana", c.Remove, "bo")
    assert game.refusal("bo", c.Rename, "Rude") == "not_a_player"
    game.do("ana", c.Rename, "Pupil 2", "bo")
    assert game.state.label("bo") == "Pupil 2"


def test_one_whom_the_host_renamed_does_not_get_their_name_back_in_a_rematch():
    game = table("ana", "bo", format="sprint")
    game.do("ana", c.Rename, "Pupil 2", "bo")
    game.guess("ana", 37)
    rematch = Table(openings.rematch(game.state, "bo"))
    assert rematch.join("bo")[0].name == "Pupil 2"
    assert rematch.refusal("bo", c.Rename, "Bo") == "not_allowed"
