"""Tournaments that were stored in their format 1 open whole, and still verify.

The logs in `tournaments1/` are never made again. The snapshot is, with each new `SNAPSHOT_FORMAT`.
"""

import json
from pathlib import Path
from typing import get_args

import msgspec

from hotcold_protocol.analysis.tournaments.verify import check_log
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.tournaments.events import TournamentEvent
from hotcold_server.store.tournament_logs import SNAPSHOT_FORMAT, TOURNAMENTS

FILES = Path(__file__).with_name("tournaments1")


def read(system):
    events, state = [], None
    for line in (FILES / f"{system}.jsonl").read_bytes().splitlines():
        ((event, state),) = TOURNAMENTS.fold("TABC234", state, [line])
        assert json.loads(line).items() <= json.loads(encode(event)).items()
        events.append(event)
    return events, state


def test_every_kind_of_event_is_read_whole_and_follows_todays_rules():
    logs = [read(system)[0] for system in ("knockout", "round_robin", "swiss", "ladder")]
    assert all(check_log(events) for events in logs)
    assert {type(event) for events in logs for event in events} == set(get_args(TournamentEvent))
    assert TOURNAMENTS.stream("TABC234").key == "hc:{92}:tournament:TABC234"


def test_a_snapshot_of_this_format_is_what_its_log_gives():
    format, _, state = msgspec.json.decode((FILES / "ladder-snapshot.json").read_bytes())
    assert format == SNAPSHOT_FORMAT
    assert state == json.loads(encode(read("ladder")[1])), "raise SNAPSHOT_FORMAT"
