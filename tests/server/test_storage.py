"""Where the log lives, through the real program."""

import os
from pathlib import Path

import psutil
import pytest

from hotcold_protocol.client import connect
from tests.support.processes import (
    ServerProcess,
    free_port,
    require,
    serve_fails,
    wait_for,
)


def redis_of(node):
    children = psutil.Process(node.process.pid).children()
    return next((child for child in children if "server" in child.name()), None)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def folder(tmp_path):
    require("redis-server", "valkey-server")
    return tmp_path / "my games, with a name far too long to be the path of a socket" / ("x" * 60)


@pytest.mark.parametrize("ending", ["stop", "kill"])
async def test_a_round_goes_on_after_its_node_ends_and_no_redis_is_left(tmp_path, folder, ending):
    with ServerProcess(tmp_path, "--data-dir", folder) as node:
        async with connect(node.url) as client:
            game = await client.create(mode="hilo", high=10**12)
            first = await game.guess(0)
            child = redis_of(node)
            getattr(node, ending)()
            wait_for(lambda: gone(child))
            node.start()
            assert (await game.guess(-1)).guesses == 2
            assert await game.guess(0) == first


async def test_a_private_redis_that_dies_is_started_again(tmp_path, folder):
    with ServerProcess(tmp_path, "--data-dir", folder) as node:
        async with connect(node.url) as client:
            game = await client.create(mode="hilo")
            await game.guess(0)
            redis_of(node).kill()
            assert (await game.guess(-1)).guesses == 2


def test_a_second_node_on_one_folder_is_told_so(tmp_path, folder):
    with ServerProcess(tmp_path, "--data-dir", folder):
        assert "already using" in serve_fails("--data-dir", folder)


def test_without_redis_it_plays_in_memory_and_says_so(tmp_path):
    with ServerProcess(tmp_path, env={**os.environ, "PATH": str(tmp_path)}) as node:
        assert "Games will not be kept. To keep them, install" in node.output.read_text()


def test_without_redis_it_does_not_pass_over_saved_games(tmp_path):
    assert "install redis-server" in serve_fails("--data-dir", tmp_path / "new", PATH="")
    saved = Path(os.environ["XDG_DATA_HOME"], "hotcold/games/appendonlydir")
    saved.mkdir(parents=True)
    (saved / "appendonly.aof.manifest").touch()
    assert "install redis-server" in serve_fails(PATH="")


def test_what_cannot_start_fails_in_one_line_without_the_password(server):
    said = serve_fails("--redis", f"redis://:hunter2@127.0.0.1:{free_port()}")
    assert "Cannot use Redis at 127.0.0.1" in said and "hunter2" not in said
    assert "not a Redis URL" in serve_fails("--redis", "localhost")
    assert "in use" in serve_fails("--memory", "--port", server.rpartition(":")[2])
    assert "only one of" in serve_fails("--memory", status=2, HOTCOLD_REDIS="redis://127.0.0.1")


def script(folder, name, body):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{body}\n")
    (folder / name).chmod(0o755)
    return str(folder)


@pytest.fixture
def too_old(tmp_path):
    return script(tmp_path / "old", "redis-server", "echo 'Redis server v=6.0.16 bits=64'")


@pytest.mark.parametrize("name", ["redis-server", "valkey-server"])
def test_a_redis_that_is_too_old_gives_way_to_one_that_will_do(tmp_path, too_old, name):
    newer = script(tmp_path / "new", name, f'exec {require("redis-server", "valkey-server")} "$@"')
    with ServerProcess(tmp_path, env={**os.environ, "PATH": f"{too_old}:{newer}"}) as node:
        assert f"kept in {os.environ['XDG_DATA_HOME']}" in node.output.read_text()


def test_with_only_a_redis_that_is_too_old_it_plays_in_memory_and_says_why(tmp_path, too_old):
    with ServerProcess(tmp_path, env={**os.environ, "PATH": too_old}) as node:
        said = node.output.read_text()
    assert "will not be kept" in said and "6.0.16, too old" in said and "7 or later" in said


@pytest.mark.parametrize("variable", ["LANG", "LC_ALL", "LC_COLLATE"])
def test_a_locale_that_is_not_installed_does_not_reach_redis(tmp_path, variable):
    real = require("redis-server", "valkey-server")
    # What Redis does from 7.2 on, whichever one is installed here.
    picky = f'[ "${{LC_ALL:-${{LC_COLLATE:-$LANG}}}}" = xx_XX.UTF-8 ] && exit 1\nexec {real} "$@"'
    env = {name: value for name, value in os.environ.items() if not name.startswith("LC_")}
    env |= {"PATH": script(tmp_path / "bin", "redis-server", picky), variable: "xx_XX.UTF-8"}
    with ServerProcess(tmp_path, env=env) as node:
        assert f"kept in {os.environ['XDG_DATA_HOME']}" in node.output.read_text()
