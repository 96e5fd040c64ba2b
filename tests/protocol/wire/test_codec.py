import json

import pytest

from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import (
    command_id,
    decode_command,
    decode_message,
    encode,
    is_from_newer,
)
from hotcold_protocol.wire.events import PlayerLeft, UnknownEvent
from hotcold_protocol.wire.replies import Error, Ok, Refusal, Welcome
from hotcold_protocol.wire.reports import Profile


def guess(value):
    return b'{"type":"guess","id":7,"match":"ABC234","round":1,"value":%s}' % value


def test_a_command_is_read():
    assert decode_command(guess(b"-9007199254740992")) == c.Guess("ABC234", 1, -(2**53), id=7)
    assert decode_command(b'{"name":"null","type":"hello"}') == c.Hello("null")


@pytest.mark.parametrize(
    "value", [b"4.0", b"4.5", b"true", b'"4"', b"null", b"[4]", b"9007199254740993", b"9" * 400]
)
def test_a_value_that_is_no_integer_is_named_and_its_command_keeps_its_id(value):
    with pytest.raises(Refusal, match="value") as refused:
        decode_command(guess(value))
    assert (refused.value.code, command_id(guess(value))) == ("bad_message", 7)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (b"", "not a command"),
        (b"fifty", "not a command"),
        (b"[]", "object"),
        (b"{}", "type"),
        (b'{"type":"dance"}', "dance"),
        (b'{"type":"create","seets":2}', "seets"),
        (b'{"type":"create","mode":"hard"}', "mode"),
        (b'{"type":"create","low":null}', "low"),
        (b'{"type":"create","round_seconds":1e999}', "round_seconds"),
        (b'{"type":"guess","match":"ABC234","value":4}', "round"),
        (b'{"type":"watch","match":"ABC234","after":-1}', "after"),
        (b'{"type":"hello","name":"\xff"}', "not a command"),
        (b'{"type":"hello","name":"\\ud800"}', "not a command"),
        (b'{"a":' + b"[" * 100_000, "nested"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_no_command_gets_an_error_that_names_the_cause(frame, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        decode_command(frame)
    assert refused.value.code == "bad_message"
    assert command_id(frame) is None


def test_what_does_not_apply_is_left_out_and_what_is_promised_is_not():
    assert json.loads(encode(Ok(re=0))) == {"type": "ok", "re": 0}
    assert json.loads(encode(Welcome("p", "t", "Ana", 1)))["protocol"] == 1


def test_a_client_passes_over_what_it_does_not_know():
    stamp = '"match":"ABC234","seq":4,"at":9'
    left = decode_message(f'{{"type":"player_left",{stamp},"player":"bo","mood":"sad"}}')
    assert left == PlayerLeft("ABC234", 4, 9, "bo")
    unknown = decode_message(f'{{"type":"confetti",{stamp}}}')
    assert unknown == UnknownEvent("confetti", "ABC234", 4, 9)
    assert decode_message('{"type":"error","code":"new","message":"Hm."}') == Error("new", "Hm.")
    assert decode_message('{"type":"news"}') is None


@pytest.mark.parametrize(
    ("fields", "newer"),
    [
        ('"type":"reaction","emoji":"wave"', True),
        ('"type":"match_ended","reason":"cancelled","winners":[],"standings":[]', True),
        ('"type":"match_ended","reason":"completed","winners":[],"standings":[]', False),
        ('"type":"match_ended"', False),
        ('"type":"\\u0000junk"', False),
        ('"type":', False),
    ],
)
def test_a_newer_message_is_told_from_a_broken_one(fields, newer):
    assert is_from_newer('{"match":"ABC234","seq":2,"at":1,' + fields + "}") is newer


@pytest.mark.parametrize(
    ("rating", "newer"),
    [
        ('"mode":"turbo"', True),
        ('"mode":"hilo"', False),
        ('"mode":7', False),
        ('"mode":"?"', False),
    ],
)
def test_a_newer_word_is_found_at_any_depth_of_any_type(rating, newer):
    assert is_from_newer('{"player":"any_word","ratings":[{' + rating + "}]}", Profile) is newer
