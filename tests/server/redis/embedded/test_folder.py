"""A data folder opens whole under any build, or says what is wrong with it."""

import shutil
from pathlib import Path

import psutil
import pytest
from structlog.testing import capture_logs

from hotcold_server.redis.embedded import process as private
from hotcold_server.storage import StoreConfig, open_store
from tests.support.nodes import Rig, eventually
from tests.support.processes import require, serve_fails
from tests.support.seasons import season
from tests.support.stores import StoreParts

RELEASED = Path(__file__).parents[3] / "release/format1/games"


@pytest.fixture
def folder(tmp_path):
    require("redis-server", "valkey-server")
    return tmp_path / "games"


@pytest.fixture
async def files(folder):
    """The append-only files of a folder with twenty games."""
    async with open_store(StoreConfig(data_dir=folder)) as store:
        for game in season(20):
            await StoreParts(store).add(game)
    return folder / "appendonlydir"


async def opened(folder):
    async with open_store(StoreConfig(data_dir=folder)) as store:
        return len(await StoreParts(store).events.codes()), store.warnings


def contents(files):
    return {file.name: file.read_bytes() for file in files.iterdir()}


async def test_a_new_folder_holds_only_plain_commands(files):
    assert not list(files.glob("*.rdb"))
    assert await opened(files.parent) == (20, ())


async def test_a_folder_in_one_builds_format_is_converted_when_it_is_opened(folder):
    shutil.copytree(RELEASED, folder)
    games, _ = await opened(folder)
    assert not list(folder.glob("*/*.rdb"))
    assert games > 7 and await opened(folder) == (games, ())


@pytest.mark.parametrize("header", [b"REDIS0099", b"VALKEY999"])
def test_a_folder_in_another_builds_format_says_so_and_is_left_alone(folder, header):
    (base,) = shutil.copytree(RELEASED, folder).glob("*/*.rdb")
    base.write_bytes(header + base.read_bytes()[len(header) :])
    before = contents(base.parent)
    assert "another build of Redis or Valkey" in serve_fails("--data-dir", folder)
    assert contents(base.parent) == before


def cut(file, keep):
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * keep)])


def incremental(files):
    return next(files.glob("*.incr.aof"))


def unlist_the_incremental_file(files):
    manifest = files / "appendonly.aof.manifest"
    manifest.write_text(manifest.read_text().splitlines(keepends=True)[0])


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda files: cut(incremental(files), 0.5), "Games are missing"),
        (lambda files: cut(incremental(files), 0), "Games are missing"),
        (lambda files: incremental(files).unlink(), "appendonly.aof.1.incr.aof"),
        (lambda files: (files / "appendonly.aof.manifest").unlink(), "manifest is missing"),
        (lambda files: cut(files / "appendonly.aof.manifest", 0), "manifest is missing"),
        (unlist_the_incremental_file, "does not list"),
    ],
)
async def test_a_folder_that_has_lost_games_is_refused_and_left_alone(files, harm, cause):
    harm(files)
    before = contents(files)
    assert cause in serve_fails("--data-dir", files.parent)
    assert contents(files) == before


async def test_what_is_left_opens_on_request_and_with_a_warning(files):
    whole = incremental(files).read_bytes()
    incremental(files).write_bytes(whole[: whole.index(b"match_created", len(whole) // 2)])
    (files / "sizes.json").unlink()
    games, (warning,) = await opened(files.parent)
    assert 0 < games < 20 and "in the middle of a write" in warning


async def test_a_full_disk_is_named_once_and_play_goes_on_when_there_is_room(folder, monkeypatch):
    async with Rig(StoreConfig(data_dir=folder)) as rig:
        await rig.start()
        ana = await rig.player()
        code = await ana.create()
        (folder / "redis.log").write_text("an earlier line\n")
        pid = int((await rig.redis(code, "INFO")).split(b"process_id:")[1].split()[0])
        looks = []

        def full(path):
            looks.append(path)
            return shutil._ntuple_diskusage(total=2**20, used=2**20, free=0)

        with capture_logs() as said, monkeypatch.context() as disk:
            disk.setattr(private.shutil, "disk_usage", full)
            # Redis exits when it cannot write an append.
            psutil.Process(pid).kill()
            await eventually(lambda: len(looks) > 4)
            assert (await ana.ask("guess", match=code, round=1, value=50))["code"] == "unavailable"
        (stopped,) = (line for line in said if line["event"] == "private_redis_stopped")
        assert f"the disk of {folder} is full" in stopped["cause"]

        async def guess_goes_in():
            return (await ana.ask("guess", match=code, round=1, value=50))["type"] == "ok"

        await eventually(guess_goes_in)
        assert "an earlier line" in (folder / "redis.log").read_text()
