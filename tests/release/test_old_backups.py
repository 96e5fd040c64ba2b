"""What is backed up and restored by the steps of hotcold 0.2's manual comes back whole."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

from hotcold_protocol.client import connect
from hotcold_protocol.client.fetch import fetch
from tests.deploy.evening import Evening
from tests.deploy.guide import GUIDE, finish, shell, stored_log
from tests.support.databases import Postgres, sql
from tests.support.nodes import eventually
from tests.support.processes import RedisProcess, ServerProcess, require

COPY_REDIS = """
redis() { redis-cli -u "$OLD_REDIS" "$@"; }
setting() { redis config get "$1" | tail -n 1; }

before=$(setting auto-aof-rewrite-percentage)
redis config set auto-aof-rewrite-percentage 0
while redis info persistence | grep -qE 'aof_rewrite_(in_progress|scheduled):1'; do sleep 1; done
mkdir -m 700 backup && cp -a "$(setting dir)/appendonlydir" backup/
redis config set auto-aof-rewrite-percentage "$before"
"""


async def archived(node, count):
    """Waits until the archive has this many matches, and Redis none that is finished."""
    wanted = (f"hotcold_archive_matches {count}.0", "hotcold_redis_matches 0.0")

    async def moved():
        metrics = (await fetch(node.url, "/metrics")).decode()
        return all(line in metrics for line in wanted)

    await eventually(moved)


async def play(node, count):
    async with connect(node.url) as bob:
        return [await finish(await bob.create(mode="hilo", high=3)) for _ in range(count)]


async def test_a_copy_of_a_data_folder_is_a_data_folder(tmp_path):
    require("redis-server", "valkey-server")
    with ServerProcess(tmp_path, "--data-dir", tmp_path / "games", "--archive-after", 0) as old:
        evening = await Evening().play(old.url)
        await archived(old, 1)
        assert old.stop() == 0
    for entry in (tmp_path / "games").iterdir():
        assert entry.suffix == ".lock" or f"`{entry.name}`" in GUIDE
    shell("cp -a games backup", tmp_path)
    with ServerProcess(tmp_path, "--data-dir", tmp_path / "backup") as new:
        await evening.carries_on_at(new.url, tmp_path)


async def test_a_copy_of_redis_and_a_pg_dump_restore_under_a_running_node(tmp_path):
    require("redis-cli")
    with (
        Postgres() as postgres,
        RedisProcess(tmp_path / "redis", "--appendfsync", "always") as redis,
        ServerProcess(
            tmp_path, "--redis", redis.url, "--archive", postgres.url, "--archive-after", 0
        ) as node,
    ):
        evening = await Evening().play(node.url)
        await archived(node, 1)
        shell(COPY_REDIS, tmp_path, OLD_REDIS=redis.url)
        dumped = subprocess.check_output([postgres.programs / "pg_dump", "--clean", postgres.url])

        async with connect(node.url, token=evening.token) as zoe:
            game = await zoe.join(evening.open.code)
            await game.guess(101)
            redis.stop()
            sql(postgres.url, "DELETE FROM logs")
            psql = [postgres.programs / "psql", "--set", "ON_ERROR_STOP=1", postgres.url]
            subprocess.run(psql, input=dumped, check=True, capture_output=True)
            shutil.rmtree(redis.folder / "appendonlydir")
            shutil.copytree(tmp_path / "backup/appendonlydir", redis.folder / "appendonlydir")
            redis.start()
            await game.until(lambda _: game.turn and len(game.turn.clues) == 1)
        shell(f"hotcold admin adopt-archive --redis {redis.url} --archive {postgres.url}", tmp_path)
        await evening.carries_on_at(node.url, tmp_path)


async def test_an_sqlite_backup_is_put_beside_the_log_that_a_kill_has_left(tmp_path, redis_server):
    file, backup = tmp_path / "archive.sqlite", tmp_path / "backup.sqlite"
    store = ("--redis", redis_server.url, "--archive", f"sqlite:///{file}")
    unlimited = ("--commands-per-second", 0)
    with ServerProcess(tmp_path, *store, *unlimited, "--archive-after", 0) as node:
        evening = await Evening().play(node.url)
        await archived(node, 1)
        with closing(sqlite3.connect(file)) as live, closing(sqlite3.connect(backup)) as copy:
            live.backup(copy)
        # The log must begin after the backup, as it does every few hundred matches.
        later = await play(node, 30)
        await archived(node, 31)
        assert sql(store[3], "PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
        later += await play(node, 1)
        await archived(node, 32)
        shell(f"hotcold admin dump games.jsonl {' '.join(store)}", tmp_path)
        node.kill()
        assert (tmp_path / "archive.sqlite-wal").stat().st_size
        shutil.copyfile(backup, file)

        shell(f"hotcold admin adopt-archive {' '.join(store)}", tmp_path)
        assert sql(store[3], "PRAGMA integrity_check") == [("ok",)]
        node.start()
        await evening.carries_on_at(node.url, tmp_path)
        shell(f"hotcold admin import games.jsonl {' '.join(store)}", tmp_path)
        for game in later:
            assert len(await stored_log(node.url, game.code)) == len(game.events)
