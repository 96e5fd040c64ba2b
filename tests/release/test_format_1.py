"""What was stored in format 1 opens, whole. The files in `format1/` are never made again.

They are one server's games: its data folder, a dump of it, an export of each mode, and the
identity of its player Ana. `expected.json` is what that server answered about them.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.terminal.identity import load_token
from hotcold_protocol.wire.codec import encode
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.dump_reader import read_dump
from hotcold_server.storage import StoreConfig
from tests.support.nodes import Rig
from tests.support.processes import HOTCOLD, require

FILES = Path(__file__).with_name("format1")
EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))
MODES = ("casual", "classic", "expert", "hilo", "warmcold", "both", "reverse")


def lines_of(name):
    return (FILES / name).read_text("utf-8").splitlines()


def holds(now, then):
    """Whether all that was there is still there. A later release may add fields."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    # 0.1 rounded a rating to three places.
    return now == then or (isinstance(now, float) and round(now, 3) == then)


@pytest.mark.parametrize("mode", MODES)
def test_an_exported_game_reads_whole_verifies_and_replays(mode):
    lines = lines_of(f"{mode}.jsonl")
    log = read_log("\n".join(lines))
    assert log.problem is None and log.events[0].settings.mode == mode
    assert holds([json.loads(encode(event)) for event in log.events], [*map(json.loads, lines)])
    assert verify(log.events, whole=True).ok
    replay = [HOTCOLD, "replay", FILES / f"{mode}.jsonl", "--speed", "0", "--plain"]
    assert "Ana" in subprocess.run(replay, capture_output=True, text=True, check=True).stdout


@pytest.fixture(params=["dump", "data folder"])
async def opened(request, tmp_path):
    folder = None
    if request.param == "data folder":
        require("redis-server", "valkey-server")
        folder = shutil.copytree(FILES / "games", tmp_path / "games")
    async with Rig(StoreConfig(data_dir=folder, memory=not folder)) as rig:
        rig.ahead_ms = EXPECTED["now"] - rig.clock()
        await rig.start()
        if not folder:
            await (
                Admin(rig.node.store, clock=rig.clock)
                .importer()
                .add(read_dump(lines_of("dump.jsonl")))
            )
        yield rig


async def test_a_store_opens_whole_and_its_player_plays_on(opened):
    logs = await opened.store.read_all()
    stored = [json.loads(encode(event)) for log in logs for event in log.events]
    assert holds(stored, [*map(json.loads, lines_of("dump.jsonl")[1:-1])])
    for mode in MODES:
        exported = [*map(json.loads, lines_of(f"{mode}.jsonl"))]
        assert holds(await opened.export(exported[0]["match"]), exported)
    assert holds(await opened.json("/api/leaderboard"), EXPECTED["leaderboard"])

    shutil.copytree(FILES / "identities", Path(os.environ["XDG_CONFIG_HOME"], "hotcold/identities"))
    ana = await opened.player("Ana", token=load_token("localhost:8765", "Ana"))
    assert holds((await ana.do("get_stats"))["profile"], EXPECTED["profile"])
    assert (await ana.do("daily"))["match"] == EXPECTED["daily"]
    again = await ana.do("create", key="unfinished")
    assert holds(again, EXPECTED["unfinished"])
    await ana.guess(again["match"], 37)
    assert (await ana.wait_for(type="round_ended"))["results"][0]["guesses"] == 2
