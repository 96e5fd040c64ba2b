"""Stored tournaments of each revision open whole, and verify and count under their own rules.

The logs in `tournaments1/` and `tournaments2/` are never made again. The snapshot is, with each
new `SNAPSHOT_FORMAT`.
"""

import json
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from hotcold_protocol.analysis.tournaments.verify import Wrong, check_log
from hotcold_protocol.rules.tournaments.evolve import fold
from hotcold_protocol.rules.tournaments.view import Overview
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.tournaments.events import TournamentEvent
from hotcold_protocol.wire.tournaments.vocabulary import TOURNAMENT_REVISION
from hotcold_server.store.tournament_logs import SNAPSHOT_FORMAT, TOURNAMENTS
from tests.support.tournaments import Cup

HERE = Path(__file__).parent


def read(path):
    events, state = [], None
    for line in (HERE / path).read_bytes().splitlines():
        ((event, state),) = TOURNAMENTS.fold("TABC234", state, [line])
        assert json.loads(line).items() <= json.loads(encode(event)).items()
        events.append(event)
    return events


def test_every_revision_is_read_whole_and_follows_its_own_rules():
    kinds = set()
    for revision in range(1, TOURNAMENT_REVISION + 1):
        logs = [read(path) for path in (HERE / f"tournaments{revision}").glob("*.jsonl")]
        assert {events[0].revision for events in logs} == {revision}
        assert all(check_log(events) for events in logs)
        kinds |= {type(event) for events in logs for event in events}
    assert kinds == set(get_args(TournamentEvent))
    assert TOURNAMENTS.stream("TABC234").key == "hc:{92}:tournament:TABC234"


def test_a_swiss_of_revision_1_keeps_its_byes_and_its_buchholz():
    created, *rest = events = read("tournaments1/swiss-byes.jsonl")
    rows = Overview(fold(events)).standings()
    assert {row.player: row.tiebreak for row in rows} == {
        "p0": 5, "p3": 4, "olga": 4, "p1": 5, "p2": 4,
    }  # fmt: skip
    with pytest.raises(Wrong):
        check_log([msgspec.structs.replace(created, revision=2), *rest])


def test_an_open_ladder_of_revision_1_goes_on_rating_a_forfeit():
    cup = Cup("ladder")
    cup.events = read("tournaments1/ladder.jsonl")
    opened = next(event.seq for event in cup.events if type(event).__name__ == "TableOpened")
    del cup.events[opened:]
    cup.state = fold(cup.events)
    cup.now = cup.state.at
    cup.misses(cup.in_play[0].players[0])
    assert [round(change.after.mu) for change in cup.events[-1].ratings] == [1450, 1550]
    assert check_log(cup.events)


def test_a_snapshot_of_this_format_is_what_its_log_gives():
    format, _, state = json.loads((HERE / "tournaments2/ladder-snapshot.json").read_bytes())
    assert format == SNAPSHOT_FORMAT
    folded = fold(read("tournaments2/ladder.jsonl"))
    assert state == json.loads(encode(folded)), "raise SNAPSHOT_FORMAT"
