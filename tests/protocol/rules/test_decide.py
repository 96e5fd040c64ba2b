"""Sending twice, and which error is given where several fit."""

import pytest

from hotcold_protocol.rules.decide import CODE_TAKEN, NOBODY, OfferRematch, Open, decide
from hotcold_protocol.rules.draft import Repeat
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Refusal
from tests.support.games import CODE, START, person, table, types


def test_every_repeat_is_answered_with_its_seq_even_after_the_end():
    game = table("ana", "bo", "cy", "di", seats=5, rounds=2)
    commands = [
        ("di", c.Leave),
        ("ana", c.Start),
        ("ana", c.Guess, 1, 50),
        ("ana", c.Guess, 1, 37),
        ("cy", c.Leave),
        ("bo", c.Resign, 1),
        ("bo", c.Guess, 2, 50),
        ("ana", c.Remove, "bo"),
        ("ana", c.EndRound, 2),
    ]
    done = []
    for command in commands:
        done.append((command, game.do(*command)[0].seq))
        for earlier, seq in done:
            assert game.do(*earlier) == Repeat(seq), earlier
    assert game.state.ended


def test_a_repeated_answer_is_answered_after_the_end():
    game = table(mode="reverse")
    first = game.do("ana", c.Answer, 1, 50, "too_high")[0]
    last = game.do("ana", c.Answer, 1, 25, "correct")[0]
    assert game.do("ana", c.Answer, 1, 50, "too_high") == Repeat(first.seq)
    assert game.do("ana", c.Answer, 1, 25, "correct") == Repeat(last.seq)
    assert game.refusal("bo", c.Answer, 1, 25, "correct") == "not_a_player"


def test_a_repeat_is_of_one_player_and_one_round():
    game = table("ana", "bo", rounds=2, format="sprint")
    game.guess("ana", 50)
    assert types(game.do("bo", c.Guess, 1, 50)) == ["clue"]
    game.guess("bo", 37)
    assert types(game.do("ana", c.Guess, 2, 50)) == ["clue"]


def test_a_start_is_still_a_repeat_once_its_sender_is_no_longer_host():
    game = table("ana", "bo", "cy", seats=5)
    game.do("ana", c.Leave)
    seq = game.do("bo", c.Start)[0].seq
    game.do("bo", c.Leave)
    assert game.do("bo", c.Start) == Repeat(seq)


@pytest.mark.parametrize("guests", [(), ("bo",)])
def test_the_leave_of_a_host_without_a_seat_is_a_repeat_too(guests):
    game = table("ana", *guests, seat=False, seats=3)
    (event,) = game.do("ana", c.Leave)
    assert game.do("ana", c.Leave) == Repeat(event.seq)


def test_a_repeat_never_points_past_the_log():
    game = table("ana", "bo", rounds=2, round_seconds=10)
    game.now += 10_000
    assert types(game.do("ana", c.Start, 2)) == ["round_ended", "round_started"]


def test_a_second_join_takes_no_second_seat():
    game = table("ana", "bo", seats=3)
    assert game.join("bo") == game.join("ana") == []
    game.do("ana", c.Start)
    game.wait(120_000)
    assert game.join("bo") == []


def test_the_same_player_and_key_give_the_same_match():
    def opening(token, key):
        return Open(CODE, openings.created(person("ana"), token, c.Create(), key))

    game = table("ana")
    assert game.send(NOBODY, opening("token of ana", "key")) == Repeat(1)
    for other in (opening("token of ana", "other"), opening("token of bo", "key")):
        assert decide(game.state, NOBODY, other, START, game.draw).code == CODE_TAKEN


def test_a_command_for_an_empty_log_finds_no_match():
    assert decide(None, person("ana"), c.Guess(CODE, 1, 5), START, None).code == "no_such_match"


def test_the_order_of_errors_for_a_guess():
    game = table("ana", "bo", "cy")
    game.guess("bo", 37)
    assert game.refusal("zed", c.Guess, 2, 500) == "not_a_player"
    assert game.refusal("bo", c.Guess, 2, 500) == "round_not_open"
    assert game.refusal("bo", c.Guess, 1, 500) == "already_finished"
    assert game.refusal("ana", c.Guess, 1, 500) == "out_of_range"


def test_the_order_of_errors_for_the_other_commands():
    game = table("ana", "bo", "cy")
    game.guess("bo", 37)
    assert game.refusal("zed", c.AddBot) == "match_full"
    assert game.refusal("zed", c.Start, 7) == "not_host"
    assert game.refusal("bo", c.Start) == "not_host"
    assert game.refusal("zed", c.Resign, 7) == "not_a_player"
    assert game.refusal("zed", c.Leave) == "not_a_player"
    assert game.refusal("bo", c.Resign, 7) == "round_not_open"
    assert game.refusal("bo", c.Resign, 1) == "already_finished"
    assert table(seat=False, seats=2).refusal("ana", c.Start, 7) == "not_a_player"


@pytest.mark.parametrize("number", [0, -1, -2, 3, 2**53])
def test_a_round_that_does_not_exist_is_not_open(number):
    game = table(rounds=2)
    game.guess("ana", 37)
    assert game.refusal("ana", c.Guess, number, 37) == "round_not_open"


def test_a_rematch_is_offered_once_and_only_after_the_end():
    game = table()
    with pytest.raises(Refusal, match="not ended"):
        game.send(NOBODY, OfferRematch("NEXT22"))
    game.guess("ana", 37)
    assert types(game.send(NOBODY, OfferRematch("NEXT22"))) == ["rematch_offered"]
    assert (game.send(NOBODY, OfferRematch("NEXT33")), game.state.next) == ([], "NEXT22")
