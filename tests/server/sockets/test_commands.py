"""Frames, replies and their order, over real sockets."""

import json

import pytest
from websockets.exceptions import ConnectionClosedError

from hotcold_server.eventsourcing import registry
from hotcold_server.matchmaking.opening import Opener

GUESS = '{"type":"guess","id":7,"match":"CODE","round":1,"value":%s}'


async def test_the_worked_example_crosses_the_wire_as_the_contract_has_it(rig):
    ana = await rig.player("Ana")
    code = await ana.create()
    await ana.guess(code.lower(), 50, 25, 37)
    assert [message["type"] for message in ana.heard] == [
        *("welcome", "match_created", "player_joined", "round_started", "ok"),
        *("clue", "ok", "clue", "ok", "clue", "round_ended", "match_ended", "ok"),
    ]
    first = ana.events("clue")[0]
    assert first == {
        "type": "clue",
        "match": code,
        "seq": 4,
        "at": first["at"],
        "round": 1,
        "player": ana.id,
        "guesses": 1,
        "status": "playing",
        "attempts_left": 9,
        "value": 50,
        "direction": "too_high",
        "temperature": "warm",
        "possible": [[1, 49]],
    }
    assert ana.events("round_ended")[0]["results"][0]["score"] == 870
    assert "null" not in json.dumps(ana.heard)


@pytest.mark.parametrize(
    ("frame", "re", "cause"),
    [
        ("hello", None, "JSON"),
        ("", None, "truncated"),
        ("[]", None, "object"),
        ('{"id":7}', 7, "type"),
        ('{"id":7,"type":"dance"}', 7, "dance"),
        ('{"id":7,"type":"create","sets":2}', 7, "sets"),
        ('{"id":7,"type":"create","low":null}', 7, "low"),
        ('{"id":7,"type":"hello"}', 7, "already"),
        ('{"id":"x","type":"ping"}', None, "id"),
        ('{"id":7,"type":"rename","match":"CODE","name":"\\ud800"}', 7, "command"),
        ((GUESS % 5).encode(), 7, "binary"),
        (GUESS % "true", 7, "value"),
        (GUESS % "4.5", 7, "value"),
        (GUESS % "4.0", 7, "value"),
        (GUESS % '"4"', 7, "value"),
        (GUESS % (2**53 + 1), 7, "value"),
        (GUESS % ("9" * 400), 7, "value"),
        ('{"x":' + "[" * 2000 + "]" * 2000 + ',"type":"ping"}', None, "command"),
    ],
    ids=lambda value: str(value)[-30:],
)
async def test_a_frame_that_is_no_command_gets_its_cause_and_changes_nothing(rig, frame, re, cause):
    ana = await rig.player()
    code = await ana.create()
    await ana.socket.send(frame.replace("CODE", code) if isinstance(frame, str) else frame)
    error = await ana.read()
    assert (error["type"], error["code"]) == ("error", "bad_message")
    assert cause in error["message"] and (re is None or error["re"] == re)
    assert (await ana.do("watch", match=code, after=3))["seq"] == 3


async def test_text_that_is_not_utf8_closes_the_socket(rig):
    ana = await rig.socket()
    await ana.socket.send(b'{"type":"hello","name":"\xff"}', text=True)
    await ana.socket.wait_closed()
    assert ana.socket.close_code == 1007


async def test_a_message_may_come_in_fragments(rig):
    ana = await rig.socket()
    await ana.socket.send(['{"type":"hel', "", 'lo","name":"Añ', 'a"}'])
    assert (await ana.read())["name"] == "Aña"


async def test_an_oversize_message_closes_the_socket(rig):
    ana = await rig.player()
    await ana.socket.send("x" * 4097)
    with pytest.raises(ConnectionClosedError) as closed:
        await ana.read()
    assert closed.value.rcvd.code == 1009


async def test_hello_comes_first_and_a_token_is_the_same_player_again(rig):
    early = await rig.socket()
    assert (await early.ask("create"))["code"] == "hello_first"
    assert (await early.ask("hello", name="x" * 25))["code"] == "bad_message"
    welcome = await early.ask("hello", name="  \x1b[31mAna\u202e\n B ")
    assert (welcome["name"], welcome["protocol"]) == ("[31mAna B", 1)
    assert (await rig.player(token=welcome["token"])).id == welcome["player"]


async def test_without_an_id_only_errors_are_answered(rig):
    ana = await rig.player()
    code = await ana.create()
    for value in (50, 50, 101):
        await ana.socket.send(
            json.dumps({"type": "guess", "match": code, "round": 1, "value": value})
        )
    assert (await ana.read())["type"] == "clue"
    assert (await ana.read()).keys() == {"type", "code", "message"}


async def test_sending_twice_is_safe_even_after_the_end(rig):
    ana = await rig.player()
    code = await ana.create(key="mine")
    await ana.guess(code, 50, 37)
    again = await ana.do("guess", match=code, round=1, value=50)
    assert (again["repeat"], again["seq"]) == (True, 4)
    assert await ana.create(key="mine") == code
    assert await (await rig.player()).create(key="mine") != code
    assert len(await rig.export(code)) == 7


async def test_commands_sent_without_waiting_run_in_order(rig):
    ana, bob = await rig.player(), await rig.player()
    code = await ana.create(seats=2)
    await bob.send("join", match=code)
    await bob.send("guess", match=code, round=1, value=1)
    await bob.send("unwatch", match=code)
    await bob.send("guess", match=code, round=1, value=2)
    await bob.wait_for(re=await bob.send("watch", match=code, after=5))
    told = [message.get("value") or message["type"] for message in bob.heard[5:]]
    assert told == ["ok", 1, "ok", "ok", "ok", 2, "ok"]
    assert [message["re"] for message in bob.heard if "re" in message] == [1, 2, 3, 4, 5, 6]


async def test_a_long_run_of_unanswered_commands_is_all_answered(redis_rig):
    ana = await redis_rig.player()
    code = await ana.create(mode="hilo")
    ids = [await ana.send("guess", match=code, round=1, value=-n) for n in range(1001)]
    assert (await ana.wait_for(re=ids[-1]))["code"] == "round_not_open"
    assert [clue["value"] for clue in ana.events("clue")] == [-n for n in range(1000)]


@pytest.mark.parametrize("code", ["ZZZZZZ", "", "no such", "{00}"])
async def test_an_unknown_code_is_no_such_match(rig, code):
    ana = await rig.player()
    for type in ("join", "watch", "leave", "rematch"):
        assert (await ana.ask(type, match=code))["code"] == "no_such_match"


async def test_joining_while_watching_doubles_no_event_and_a_refused_join_loses_none(rig):
    ana, bob, cat = [await rig.player() for _ in range(3)]
    code = await ana.create(seats=2)
    for watcher in (bob, cat):
        await watcher.do("watch", match=code)
    await bob.do("join", match=code, after=2)
    assert (await cat.ask("join", match=code, after=4))["code"] == "match_full"
    await ana.guess(code, 50)
    for watcher in (bob, cat):
        await watcher.wait_for(type="clue")
        assert [event["seq"] for event in watcher.events()] == [1, 2, 3, 4, 5]


async def test_a_create_sent_again_subscribes_though_its_match_is_dropped_meanwhile(
    rig, monkeypatch
):
    ana = await rig.player()
    code = await ana.create(key="k")
    await ana.do("unwatch", match=code)

    async def slow_admission(*_):
        monkeypatch.setattr(registry, "LINGER_SECONDS", 0)
        await rig.node.matches.tidy()
        monkeypatch.setattr(registry, "LINGER_SECONDS", 60)
        assert code not in rig.node.matches.held

    monkeypatch.setattr(Opener, "admit", slow_admission)
    await ana.create(key="k")
    await ana.guess(code, 50)
    assert ana.heard[-2]["type"] == "clue"
