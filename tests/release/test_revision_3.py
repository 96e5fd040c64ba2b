"""Matches that were stored under revision 3 of the rules verify and count as they did.

The files in `revision3/` are never made again. A rule that would change them is a new revision.
"""

import json
from pathlib import Path

import pytest
from msgspec import to_builtins

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.game.timing import player_time
from hotcold_protocol.rules.room import rooms
from hotcold_protocol.rules.view import view_log
from hotcold_protocol.wire.codec import decode_event, encode
from hotcold_protocol.wire.vocabulary import REVISION
from hotcold_server.records.projection import seat_records

FOLDER = Path(__file__).with_name("revision3")
LOGS = sorted(FOLDER.glob("*.jsonl"))


def counted(state):
    """What a match gives to its players, beyond what its events say."""
    seats = {
        seat.player: {"bests": seat.bests, "ranked": seat.ranked, "daily": seat.daily}
        for seat in seat_records([state])
    }
    times = [{p: player_time(round, p) for p in round.hunts} for round in state.rounds]
    wins = {player: member.wins for player, member in rooms.members(state).items()}
    return json.loads(json.dumps(to_builtins({"records": seats, "times": times, "wins": wins})))


def test_the_latest_revision_is_pinned():
    assert list(FOLDER.with_name(f"revision{REVISION}").glob("*.jsonl"))


@pytest.mark.parametrize("path", LOGS, ids=lambda path: path.stem)
def test_a_stored_match_reads_whole_verifies_and_counts_the_same(path):
    lines = path.read_bytes().splitlines()
    events = [decode_event(line) for line in lines]
    assert [json.loads(encode(event)) for event in events] == [json.loads(line) for line in lines]
    state = fold(events)
    verification = verify(view_log(events, None, state, state.at + 10**9), whole=True)
    assert verification.ok, verification.message
    assert counted(state) == json.loads((FOLDER / "expected.json").read_text())[path.stem]
