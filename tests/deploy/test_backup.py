"""The guide's backups, restores and repairs, each run from its own code block."""

import asyncio
import json
import shutil
import stat

from hotcold_protocol.client import connect
from hotcold_protocol.client.fetch import fetch
from tests.deploy.guide import GUIDE, example, finish, shell, stored_log
from tests.support.nodes import eventually
from tests.support.processes import RedisProcess, ServerProcess, require


class Evening:
    """What Zoë leaves on a server: one finished match, and one with a guess in an open round."""

    async def play(self, server):
        async with connect(server, name="Zoë") as zoe:
            self.player, self.token = zoe.player, zoe.token
            self.finished = await finish(await zoe.create())
            self.open = await zoe.create(mode="hilo")
            # Hi-Lo counts a guess outside its range, and such a guess cannot end the round.
            await self.open.guess(0)
        async with asyncio.timeout(30):
            while not (await self._records(server))["matches"]:
                await asyncio.sleep(0.02)
        self.seen = await self.as_served_by(server)
        return self

    async def as_served_by(self, server):
        logs = [await stored_log(server, game.code) for game in (self.finished, self.open)]
        return logs, await self._records(server)

    async def carries_on_at(self, server, folder):
        assert await self.as_served_by(server) == self.seen
        async with connect(server, token=self.token) as zoe:
            game = await zoe.join(self.open.code)
            assert [clue.value for clue in game.turn.clues] == [0]
            await finish(game)
        # The commitment was made before the backup, so this shows that the secret came through.
        shell(f"hotcold verify {game.link}", folder)

    async def _records(self, server):
        return json.loads(await fetch(server, f"/api/players/{self.player}"))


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


async def test_a_copy_of_a_data_folder_is_a_data_folder(tmp_path):
    require("redis-server", "valkey-server")

    async def archived(node):
        metrics = await fetch(node.url, "/metrics")
        return b"hotcold_archive_matches 1.0" in metrics and b"hotcold_redis_matches 0.0" in metrics

    with ServerProcess(tmp_path, "--data-dir", tmp_path / "games", "--archive-after", 0) as old:
        evening = await Evening().play(old.url)
        await eventually(lambda: archived(old))
        assert old.stop() == 0
    for entry in (tmp_path / "games").iterdir():
        assert f"`{entry.name}`" in GUIDE
    shell(example("cp -a games"), tmp_path)
    shutil.rmtree(tmp_path / "games")
    with ServerProcess(tmp_path, "--data-dir", tmp_path / "backup") as new:
        await evening.carries_on_at(new.url, tmp_path)


async def test_a_copy_of_a_running_redis_restores_under_a_running_node(tmp_path):
    require("redis-cli")
    with (
        RedisProcess(tmp_path / "redis", "--appendfsync", "always") as redis,
        ServerProcess(tmp_path, "--redis", redis.url) as node,
    ):
        evening = await Evening().play(node.url)
        settings = redis.client.config_get("auto-aof-*")
        shell(example("appendonlydir"), tmp_path, OLD_REDIS=redis.url)
        assert redis.client.config_get("auto-aof-*") == settings

        async with connect(node.url, token=evening.token) as zoe:
            game = await zoe.join(evening.open.code)
            await game.guess(101)
            redis.stop()
            shutil.rmtree(redis.folder / "appendonlydir")
            shutil.copytree(tmp_path / "backup/appendonlydir", redis.folder / "appendonlydir")
            redis.start()
            await game.until(lambda _: game.turn and len(game.turn.clues) == 1)
        await evening.carries_on_at(node.url, tmp_path)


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
        found = shell(example("hotcold export"), tmp_path, LINK=evening.finished.link)
        node.stop()
        assert "Zoë".encode() in on_disk()
        said = shell(example("admin forget"), tmp_path, PLAYER=json.loads(found)["player"])
        assert "2 matches" in said
        assert "Zoë".encode() not in on_disk()
        node.start()
        assert "Zoë" not in str(await evening.as_served_by(node.url))
        shell(f"hotcold verify {evening.finished.link}", tmp_path)
