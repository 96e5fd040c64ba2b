"""The guide's backups, restores and repairs, each run from its own code block."""

import json
import stat

from tests.deploy.evening import Evening
from tests.deploy.guide import GUIDE, example, shell
from tests.support.processes import ServerProcess, require


async def test_a_dump_of_a_running_server_restores_into_another_store(tmp_path, redis_server):
    with ServerProcess(tmp_path, "--redis", redis_server.url) as old:
        evening = await Evening().play(old.url)
        shell(example("admin import"), tmp_path, OLD_REDIS=redis_server.url)
    with ServerProcess(tmp_path, "--data-dir", tmp_path / "restored") as new:
        await evening.carries_on_at(new.url, tmp_path)

    dump = tmp_path / "games.jsonl"
    first, *_, last = dump.read_text("utf-8").splitlines()
    assert f"| first | `{first}`" in GUIDE
    assert f"| last | `{last}`" in GUIDE
    assert stat.S_IMODE(dump.stat().st_mode) == 0o600
    assert evening.token not in dump.read_text("utf-8")


async def test_a_rebuild_beside_a_running_node_gives_the_same_records(tmp_path):
    require("redis-server", "valkey-server")
    with ServerProcess(tmp_path, "--data-dir", tmp_path / "games") as node:
        evening = await Evening().play(node.url)
        assert "from 1 match" in shell(example("admin rebuild"), tmp_path)
        assert await evening.as_served_by(node.url) == evening.seen


async def test_a_player_is_found_by_name_and_erased_from_the_disk(tmp_path):
    require("redis-server", "valkey-server")

    def on_disk():
        return b"".join(file.read_bytes() for file in tmp_path.glob("games/appendonlydir/*"))

    with ServerProcess(tmp_path, "--data-dir", tmp_path / "games") as node:
        evening = await Evening().play(node.url)
        found = shell("hotcold admin matches zoë --json --limit 1 --data-dir games", tmp_path)
        (seat,) = json.loads(found)["players"]
        node.stop()
        assert "Zoë".encode() in on_disk()
        said = shell(example("admin forget"), tmp_path, PLAYER=seat["player"])
        assert "2 matches" in said
        assert "Zoë".encode() not in on_disk()
        node.start()
        assert "Zoë" not in str(await evening.as_served_by(node.url))
        shell(f"hotcold verify {evening.finished.link}", tmp_path)
