"""The checker of tournaments passes an honest one, and fails each thing that it is there for."""

import json

import pytest

from hotcold_protocol.wire.codec import encode
from tests.faults.evidence import Evidence
from tests.faults.tournament_checker import tournament_problems
from tests.faults.tournaments import Played
from tests.support.tournaments import CODE, Cup


def honest():
    cup = Cup("round_robin", "ana bo cy", entrants=3, game={"countdown_seconds": 0})
    while cup.in_play:
        table = cup.in_play[0]
        cup.match(table).join(min(table.players))
        cup.match(table).wait(60_000)
        cup.settle(table)
    logs = {code: json.loads(encode(match.events)) for code, match in cup.matches.items()}
    played = Played(json.loads(encode(cup.events)), {None})
    return Evidence({}, logs, tournaments={CODE: played}), played.log


def last(log, type):
    return next(event for event in reversed(log) if event["type"] == type)


@pytest.mark.parametrize(
    ("spoil", "kinds"),
    [
        (lambda matches, log: None, set()),
        (lambda matches, log: matches.update(SECOND=next(iter(matches.values()))), {"doubled"}),
        (lambda matches, log: log.append(last(log, "table_ended")), {"doubled", "unverified"}),
        (lambda matches, log: log.remove(last(log, "table_ended")), {"missing", "unverified"}),
        (lambda matches, log: matches.popitem(), {"unverified"}),
        (lambda matches, log: log.pop(), {"unfinished", "unverified"}),
    ],
)
def test_it_finds_just_what_is_wrong(spoil, kinds):
    evidence, log = honest()
    spoil(evidence.logs, log)
    assert {kind for kind, _ in tournament_problems(evidence)} == kinds
