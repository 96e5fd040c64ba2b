"""What was stored with an archive of format 1 opens, whole. `archive1/` is never made again.

It has one server's data folder, the same archive as PostgreSQL dumped it, and a dump. Among its
matches, one has expired, one was deleted, one has a forgotten name and one a banned player.
`expected.json` is what that server answered about them.
"""

import json
import shutil
from pathlib import Path

import pytest

from hotcold_protocol.wire.codec import encode
from hotcold_server.admin.tail import Tail
from hotcold_server.eventsourcing.journal import START
from hotcold_server.storage import StoreConfig
from hotcold_server.store.journal import match_journal
from tests.release import test_format_1 as released
from tests.release.test_format_1 import holds
from tests.server.archive.site import Site
from tests.support.databases import Postgres, sql
from tests.support.nodes import Rig, eventually
from tests.support.processes import require

FILES = Path(__file__).with_name("archive1")
EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))
DUMP = (FILES / "dump.jsonl").read_text("utf-8")
CODES = EXPECTED["codes"]


async def finished(rig):
    lines = Tail(START, pytest.fail).lines(
        match_journal(rig.store.shards), rig.store.events, rig.clock()
    )
    return sorted([json.loads(line)["match"] async for line in lines])


@pytest.fixture(params=["data folder", "postgresql", "dump"])
async def opened(request, tmp_path):
    require("redis-server", "valkey-server")
    folder, archive = tmp_path / "games", f"sqlite:///{tmp_path}/games/archive.sqlite"
    async with Site(None, None) as site:
        if request.param != "dump":
            shutil.copytree(FILES / "games", folder)
        if request.param == "postgresql":
            (folder / "archive.sqlite").unlink()
            archive = site.stack.enter_context(Postgres()).url
            sql(archive, (FILES / "postgresql.sql").read_text("utf-8"))
        given = archive if request.param == "postgresql" else None
        site.store_config, site.archive = StoreConfig(data_dir=folder, archive=given), archive
        site.ahead_ms += EXPECTED["now"] - site.clock()
        assert (await site.start()).store.warnings == ()
        if request.param == "dump":
            await site.restore(DUMP)
        yield site


async def test_a_store_with_an_archive_opens_whole_and_plays_on(opened):
    for code, events in EXPECTED["exports"].items():
        assert holds(await opened.export(code), events)
    for gone in ("expired", "deleted"):
        assert (await opened.get(f"/api/matches/{CODES[gone]}"))[0] == 404
    assert await finished(opened) == sorted(EXPECTED["finished"])
    now, then = ([*map(json.loads, dump.splitlines())] for dump in (await opened.dump(), DUMP))
    assert [line["code"] for line in now if line["type"] == "deleted"] in ([], [CODES["deleted"]])
    assert holds([line for line in now if line["type"] != "deleted"], then)

    ana = await opened.player("Ana", token=EXPECTED["token"])
    for _ in ("as stored", "rebuilt"):
        assert holds(await opened.json("/api/leaderboard"), EXPECTED["leaderboard"])
        assert holds(await opened.json(f"/api/players/{ana.id}"), EXPECTED["profile"])
        await opened.admin.rebuild()

    assert await ana.create(key="once") == CODES["keyed"]
    following = (await ana.do("rematch", match=CODES["duel"]))["match"]
    await opened.an_hour_later()
    assert (await opened.export(CODES["duel"]))[-1]["next"] == following
    assert opened.sql(f"SELECT count(*) FROM results WHERE player = '{ana.id}' AND won") == [(3,)]


async def test_a_released_folder_is_taken_over_in_the_background_and_its_copy_is_whole(tmp_path):
    require("redis-server", "valkey-server")
    folder = shutil.copytree(released.FILES / "games", tmp_path / "games")
    stored = [*map(json.loads, released.lines_of("dump.jsonl")[1:-1])]
    offers = {event["match"] for event in stored if event.get("kind") == "ghost_offer"}
    ended = {event["match"] for event in stored if event["type"] == "match_ended"}

    async def serve(folder):
        async with Rig(StoreConfig(data_dir=folder)) as rig:
            rig.ahead_ms = released.EXPECTED["now"] + 1000 - rig.clock()
            await rig.start(archive_after=0)

            async def all_moved():
                return not await rig.store.indexes.times("ended")

            await eventually(all_moved)
            logs = await rig.store.read_all()
            assert holds([json.loads(encode(one)) for log in logs for one in log.events], stored)
            assert holds(await rig.json("/api/leaderboard"), released.EXPECTED["leaderboard"])
            assert await finished(rig) == sorted(ended - offers)

    await serve(folder)
    assert {
        code for (code,) in sql(f"sqlite:///{folder}/archive.sqlite", "SELECT code FROM logs")
    } == ended
    await serve(shutil.copytree(folder, tmp_path / "backup"))
