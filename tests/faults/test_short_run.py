"""Every kind of fault once, on each kind of store, and proof that such a run can fail."""

import asyncio
import os
import shutil
import time
from pathlib import Path

import pytest

import hotcold_server
from tests.faults import faults
from tests.faults.checker import check
from tests.faults.evidence import stored_logs, the_bots_side
from tests.faults.players import crowd_at
from tests.faults.rig import nodes_on
from tests.faults.run import nodes_for_faults, play_through_faults
from tests.faults.stores import PATIENCE

pytestmark = pytest.mark.timeout(600)

HEAD_CHECK = 'if (top and version_at(top) or "") ~= request.version then'


async def test_the_promise_holds_through_every_kind_of_fault(store, tmp_path):
    kinds = [fault.__name__ for fault in faults.kinds(store.clustered)]
    with nodes_for_faults(store, tmp_path) as nodes:
        evidence, done = await play_through_faults(
            store, nodes, len(kinds), seed=1, tables=3, longest=0.3
        )
    assert not (problems := check(evidence)), "\n".join(map(": ".join, problems))
    assert evidence.tournaments
    assert sorted(done) == sorted(kinds)
    assert any(log[0].get("kind") == "quick" for log in evidence.logs.values())


async def test_the_checker_fails_a_server_whose_append_has_no_head_check(single, tmp_path):
    copy = shutil.copytree(Path(hotcold_server.__file__).parent, tmp_path / "hotcold_server")
    script = copy / "eventsourcing/streams.lua"
    assert script.read_text().count(HEAD_CHECK) == 1
    script.write_text(script.read_text().replace(HEAD_CHECK, "if false then"))

    found, give_up = set(), time.monotonic() + PATIENCE
    with nodes_on(single, tmp_path, 3, env={**os.environ, "PYTHONPATH": str(tmp_path)}) as nodes:
        async with crowd_at(nodes, tables=6, seed=1) as crowd:
            # Unlike an unfinished match, neither of these can come of looking too early.
            while not found >= {"forked", "different"} and time.monotonic() < give_up:
                await asyncio.sleep(0.2)
                evidence = the_bots_side(crowd.bots)
                evidence.logs = stored_logs(single)
                found = {problem.kind for problem in check(evidence)}
    assert found >= {"forked", "different"}
