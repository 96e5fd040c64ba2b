"""`hotcold admin`, as an operator runs it, on stores that have a node serving them."""

import asyncio
import json
import stat
import subprocess

import pytest

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.verify import verify
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.rebuild import rebuild
from hotcold_server.admin.walk import Walk
from hotcold_server.clock import Clock, system_clock
from hotcold_server.records.generations import STOPPED_MS, Generations
from hotcold_server.redis import keys
from hotcold_server.storage import StoreConfig
from tests.support.games import START
from tests.support.nodes import Rig
from tests.support.processes import HOTCOLD
from tests.support.seasons import all_records, played, season


async def admin(rig, *words, status=0):
    redis, folder, *_ = rig.store_config
    place = ["--redis", redis] if redis else ["--data-dir", folder]
    command = [HOTCOLD, "admin", *map(str, [*words, *place])]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert len(done.stderr.splitlines()) == status
    return done.stdout + done.stderr


@pytest.fixture
async def rig(redis_rig):
    redis_rig.ahead_ms = START + 3_600_000 - redis_rig.clock()
    await redis_rig.store.add(*season(30))
    await redis_rig.store.project()
    return redis_rig


@pytest.fixture
async def other(rig, tmp_path):
    async with Rig(StoreConfig(data_dir=tmp_path / "other")) as other:
        other.ahead_ms, other.secret_index = rig.ahead_ms, 80
        await other.start()
        yield other


async def stored(rig):
    return await rig.store.read_all()


async def test_a_dump_moves_every_game_and_importing_twice_changes_nothing(rig, other, tmp_path):
    ana = await rig.player()
    unfinished = await ana.create(public=True)
    await ana.guess(unfinished, 50)
    await ana.do("daily")
    file = tmp_path / "games.jsonl"
    assert "Dumped 32 matches" in await admin(rig, "dump", file)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    assert "Imported 32 matches; 0 already" in await admin(other, "import", file)
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert "Imported 0 matches; 32 already" in await admin(other, "import", file)
    assert await stored(other) == await stored(rig)
    assert await all_records(other.node.records) == await all_records(rig.node.records)
    assert await other.json("/api/matches") == await rig.json("/api/matches")

    await (await other.player(token=ana.token)).guess(unfinished, 37)
    bob = await other.player()
    today = (await bob.do("daily"))["match"]
    assert other.node.matches.held[today].history.state.round.started.secret == 37


async def test_a_bad_dump_gives_what_it_can_and_says_where_it_broke(rig, other, tmp_path):
    file = tmp_path / "games.jsonl"
    await admin(rig, "dump", file)
    lines = file.read_text().splitlines(keepends=True)
    third = [n for n, line in enumerate(lines) if "match_created" in line][2]

    file.write_text("".join(lines[: third + 2]) + lines[third + 2][:20])
    said = await admin(other, "import", file, status=1)
    assert "Imported 2 matches" in said and f"line {third + 3} is cut off" in said
    file.write_text("".join(lines[:-1]))
    assert "cut off" in await admin(other, "import", file, status=1)
    file.write_text("".join([lines[0].replace("1", "2"), *lines[1:]]))
    assert "newer hotcold" in await admin(other, "import", file, status=1)
    file.write_text("".join(lines[1:]))
    assert "not a dump" in await admin(other, "import", file, status=1)


async def test_an_import_never_overwrites_another_game(rig, other, tmp_path):
    await other.store.add(clash := played(0, {"eve": [1]}))
    await admin(rig, "dump", tmp_path / "games.jsonl")
    said = await admin(other, "import", tmp_path / "games.jsonl", status=1)
    assert "Imported 29 matches" in said and clash.code in said
    assert (await other.store.read(clash.code)).state == clash.state


async def test_a_rebuild_gives_the_same_records_from_the_streams_alone(rig, redis_server):
    before = await all_records(rig.node.records)
    assert "from 30 matches" in await admin(rig, "rebuild")
    assert await all_records(rig.node.records) == before
    assert not redis_server.client.keys("hc:{records}:0:*")

    redis_server.client.delete(*(k for k in redis_server.client.scan_iter() if b":match:" not in k))
    assert await all_records(rig.node.records) != before
    await admin(rig, "rebuild")
    assert await all_records(rig.node.records) == before


async def test_a_match_that_ends_during_a_rebuild_counts_once(rig):
    store, late = rig.store, played(99, {"eve": [4]})

    class Interrupted(Walk):
        async def logs(self, codes):
            await store.add(late)
            await store.project()
            async for log in super().logs(codes):
                assert (await rig.node.records.profile("ana", None)).matches
                yield log

    await rebuild(store.shards, Interrupted(store.events, lambda *_: None), Clock(rig.clock))
    assert (await rig.node.records.profile("eve", None)).bests[0].spread == ((4, 1),)


async def test_a_forgotten_name_is_nowhere_and_the_games_still_verify(rig, redis_server, tmp_path):
    zelda, bob = await rig.player("Zelda"), await rig.player("Bob")
    code = await zelda.create(rounds=5)
    await zelda.do("rename", match=code, name="Zelda Z")
    for round in range(1, 6):
        await zelda.guess(code, 50, 37, round=round)
    offer = (await zelda.do("offer_ghost", match=code))["match"]
    race = (await bob.do("race_ghost", match=offer))["match"]
    await bob.do("watch", match=code)
    assert "Zelda" in str(await rig.json("/api/leaderboard"))

    assert "from 3 matches" in await admin(rig, "forget", zelda.id)
    await bob.wait_for(type="reset")
    assert "Zelda" not in str([await rig.export(one) for one in (code, offer, race)])
    assert "Zelda" not in str(await stored(rig))
    profile = await rig.json(f"/api/players/{zelda.id}")
    assert profile["name"] == "Forgotten player"
    exported = "\n".join(map(json.dumps, await rig.export(code)))
    assert verify(read_log(exported).events).ok
    await admin(rig, "rebuild")
    assert await rig.json(f"/api/players/{zelda.id}") == profile
    assert "No stored game" in await admin(rig, "forget", "nobody", status=1)


async def test_a_damaged_match_is_named_and_the_rest_are_dumped(rig, tmp_path):
    await rig.redis("JUNKED", "XADD", keys.stream("JUNKED"), "1-1", "e", "{")
    said = await admin(rig, "dump", tmp_path / "games.jsonl", status=1)
    assert "Dumped 30 matches" in said and "JUNKED" in said


async def test_a_forgotten_name_leaves_the_disk_with_no_node_running(tmp_path):
    async with Rig(StoreConfig(data_dir=tmp_path / "games")) as rig:
        await rig.start()
        zelda = await rig.player("Zelda")
        await zelda.guess(await zelda.create(), 37)

    def files_with_the_name():
        files = (tmp_path / "games" / "appendonlydir").iterdir()
        return [file for file in files if b"Zelda" in file.read_bytes()]

    assert files_with_the_name()
    await admin(rig, "forget", zelda.id)
    assert not files_with_the_name()


async def test_a_name_that_only_the_records_still_have_is_forgotten_too(rig, redis_server):
    # As the retention of hotcold 0.1 left them.
    redis_server.client.delete(*redis_server.client.scan_iter(keys.ALL_STREAMS))
    assert "from 0 matches and from the records" in await admin(rig, "forget", "ana")
    assert (await rig.json("/api/players/ana"))["name"] == "Forgotten player"


async def test_a_node_that_still_holds_a_forgotten_name_does_not_store_it_again(rig):
    zelda = await rig.player("Zelda")
    code = await zelda.create()
    await zelda.do("unwatch", match=code)
    await Admin(rig.node.store, clock=rig.clock).forget(zelda.id)
    await zelda.guess(code, 37)
    assert (await zelda.do("get_stats"))["profile"]["name"] == "Forgotten player"
    rig.ahead_ms += 5
    await zelda.guess(await zelda.create(), 37)
    await rig.node.projections.caught_up("records", 30)
    assert (await zelda.do("get_stats"))["profile"]["name"] == "Zelda"


async def test_a_dash_is_a_pipe_and_no_file(rig, other, tmp_path):
    def run(store, *words, **options):
        command = [HOTCOLD, "admin", *words, *store]
        return subprocess.run(command, capture_output=True, check=True, cwd=empty, **options)

    (empty := tmp_path / "empty").mkdir()
    dumped = run(["--redis", rig.store_config.redis], "dump", "-")
    assert b"Dumped 30 matches" in dumped.stderr
    assert run(["--redis", rig.store_config.redis], "dump", "/dev/stdout").stdout == dumped.stdout
    run(["--data-dir", other.store_config.data_dir], "import", "-", input=dumped.stdout)
    assert await stored(other) == await stored(rig)
    assert list(empty.iterdir()) == []


async def test_a_slip_of_the_hand_is_named_and_costs_no_backup(rig, tmp_path):
    def fails(*words):
        done = subprocess.run(
            [HOTCOLD, "admin", *words], capture_output=True, text=True, cwd=tmp_path
        )
        assert done.returncode == 1
        return done.stderr

    (tmp_path / "games.jsonl").write_text(good := '{}\n{"type":"match_created","match":"ABC234"}\n')
    assert "left as it is" in fails("dump", "games.jsonl", "--redis", f"{rig.store_config.redis}/3")
    assert (tmp_path / "games.jsonl").read_text() == good
    assert "Cannot open nofile: No such file" in fails("import", "nofile")
    assert f"{tmp_path / 'gmaes'}: there is no such folder" in fails(
        "rebuild", "--data-dir", "gmaes"
    )


async def test_status_says_that_a_rebuild_was_killed_until_one_finishes(rig):
    assert "Rebuild" not in await admin(rig, "status")
    await Generations(rig.store.shards, Clock(lambda: system_clock() - STOPPED_MS)).begin()
    assert "stopped" in await admin(rig, "status")
    await admin(rig, "rebuild")
    assert json.loads(await admin(rig, "status", "--json"))["rebuild"] is None


async def test_a_search_or_a_tail_that_passes_over_a_damaged_match_says_so(rig):
    code = (await stored(rig))[0].state.code
    await rig.redis(code, "XADD", keys.stream(code), "999-1", "e", "{")
    assert code in await admin(rig, "matches", "nobody", status=1)
    command = [HOTCOLD, "admin", "tail", "--no-follow", "--redis", rig.store_config.redis]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    assert (done.returncode, len(done.stdout.splitlines()), code in done.stderr) == (1, 29, True)
