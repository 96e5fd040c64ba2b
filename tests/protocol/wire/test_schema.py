import json
from typing import get_args

import pytest
from jsonschema import Draft202012Validator

from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Event, SealLifted, TableDecided
from hotcold_protocol.wire.schema import wire_schema
from tests.protocol.rules.fuzzing import fuzzed_matches
from tests.protocol.wire.schemas import validator
from tests.support.games import table


def test_it_is_a_schema_with_no_null_and_nothing_that_is_only_stored():
    Draft202012Validator.check_schema(wire_schema())
    text = json.dumps(wire_schema())
    assert "null" not in text
    assert not any(f'"{word}"' in text for word in ("hidden", "Hidden", "origin", "moves"))


def test_every_shape_of_viewed_event_is_valid():
    verdict = TableDecided("ABC234", 9, 0, "award", 12, "ana")
    told = verdict, SealLifted("ABC234", 9, 0)
    shapes = {(type(event),): json.loads(encode(event)) for event in told}
    for game in fuzzed_matches():
        for viewer in ("ana", "bo", None):
            for event in game.seen_by(viewer):
                sent = json.loads(encode(event))
                shapes[type(event), *sent] = sent
    assert {kind for kind, *_ in shapes} == set(get_args(Event))
    for sent in shapes.values():
        validator("event").validate(sent)


def test_an_event_as_it_is_stored_is_not():
    created, joined, started = (json.loads(encode(event)) for event in table().events)
    valid = [validator("event").is_valid(event) for event in (created, joined, started)]
    assert valid == [False, True, False]


def test_the_commands_that_the_rules_took_are_valid():
    commands = {
        type(command): command
        for game in fuzzed_matches()
        for _, _, command, _ in game.accepted
        if isinstance(command, c.Command)
    }
    assert set(commands) >= set(get_args(c.Move))
    for command in commands.values():
        validator("command").validate(json.loads(encode(command)))


@pytest.mark.parametrize(
    "command",
    [
        {"type": "create", "low": None},
        {"type": "create", "seets": 2},
        {"type": "guess", "match": "ABC234", "round": 1, "value": True},
        {"type": "guess", "match": "ABC234", "round": 1, "value": 2**53 + 1},
        {"type": "guess", "match": "ABC234", "value": 5},
        {"match": "ABC234"},
    ],
)
def test_a_command_that_the_server_refuses_is_not(command):
    assert not Draft202012Validator(wire_schema()).is_valid(command)
