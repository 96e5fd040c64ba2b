import asyncio
import json
from functools import partial

import pytest
from typer.testing import CliRunner

from hotcold_server.cli.common import Failure
from hotcold_server.cli.main import app
from hotcold_server.cli.players.following import follow_log
from tests.support.games import table
from tests.support.nodes import eventually


async def test_a_live_match_is_streamed_as_a_spectator_is_sent_it(rig, capfd):
    ana, written = await rig.player("Ana"), []
    code = await ana.create(spectators_see="progress")

    def has(type):
        written.extend(map(json.loads, capfd.readouterr().out.splitlines()))
        return written and written[-1]["type"] == type

    following = asyncio.create_task(follow_log(f"{rig.url}/m/{code}", None))
    await eventually(partial(has, "round_started"))
    await ana.guess(code, 63)
    await eventually(partial(has, "clue"))
    assert not {"value", "direction", "secret", "hidden"} & {key for one in written for key in one}
    await ana.guess(code, 37)
    await following
    assert has("match_ended") and written[-2]["secret"] == 37
    assert [one["seq"] for one in written] == [one["seq"] for one in await rig.export(code)]
    with pytest.raises(Failure, match="tournament"):
        await follow_log("TAAAAAA", rig.url)


def test_the_state_after_an_event(tmp_path):
    game, file = table("ana", secret=37), tmp_path / "game.jsonl"
    game.guess("ana", 50, 25, 37)
    file.write_bytes(game.export())

    def replay(*flags):
        return CliRunner().invoke(app, ["replay", str(file), *flags])

    state = json.loads(replay("--at", "5", "--json").stdout)
    assert state["seq"] == 5 and state["ended"] is None and state["round"]["ended"] is None
    assert state["round"]["hunts"]["ana"]["possible"] == [[26, 49]]
    assert json.loads(replay("--json").stdout)["ended"]["winners"] == ["ana"]
    assert "no event 99" in str(replay("--at", "99", "--json").exception)
    assert replay("--at", "0").exit_code == 2
