"""What an operator sees of a store, and bans."""

import asyncio
import json
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families

from hotcold_protocol.client import connect
from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.state import Player
from hotcold_server.admin.tail import Tail
from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.eventsourcing.journal import START
from hotcold_server.players.bans import Bans
from hotcold_server.storage import StoreConfig
from hotcold_server.store.journal import match_journal
from tests.deploy.guide import finish
from tests.server.archive.site import Site
from tests.support.processes import HOTCOLD, ServerProcess, require
from tests.support.seasons import played


@pytest.fixture
async def site(redis_server, tmp_path):
    async with Site(redis_server, f"sqlite:///{tmp_path}/archive.sqlite") as site:
        await site.start()
        yield site


async def admin(site, *words, status=0):
    command = [
        HOTCOLD,
        "admin",
        *words,
        "--redis",
        site.redis_server.url,
        "--archive",
        site.archive,
    ]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (status, status), done.stderr
    return done.stdout + done.stderr


async def test_status_and_metrics_give_the_same_figures(site):
    site.ahead_ms = 0
    now = site.clock()
    await site.add(played(1, {"dan": [2]}, now=now - 2 * DAY_MS))
    await site.archiver.follow()
    await site.node.upkeep.move()
    await site.add(played(2, {"ana": [2], "bob": [3]}, now=now), played(3, {"ana": [2]}, now=now))
    ana = await site.player()
    await ana.create()
    await ana.do("create_tournament", system="ladder")

    status = json.loads(await admin(site, "status", "--json"))
    counts = {"matches_today": 2, "players_today": 2, "redis_matches": 2, "archive_matches": 1}
    assert status.items() >= (counts | {"live_matches": 1}).items()
    assert status["redis_bytes"] > 0 and status["archive_bytes"] > 0
    assert [(name, lag["matches"]) for name, lag in status["lag"].items()] == [
        ("records", 0),
        ("archive", 2),
    ]
    assert status["lag"]["archive"]["seconds"] > 0

    await site.get("/metrics")
    families = text_string_to_metric_families((await site.get("/metrics"))[2].decode())
    values = {(s.name, *s.labels.values()): s.value for one in families for s in one.samples}
    assert {name: values[f"hotcold_{name}",] for name in counts} == counts
    assert values["hotcold_unfinished_matches",] == values["hotcold_archive_up",] == 1
    assert values["hotcold_projection_lag_matches", "archive"] == 2

    with site.archive_away():
        said = await admin(site, "status", status=1)
    assert "2 matches, 2 players" in said and "Archive          unavailable" in said


async def test_a_ban_hides_a_player_until_it_is_lifted_and_outlasts_a_rebuild_and_a_dump(site):
    rude, ana = await site.player("Rude"), await site.player()
    await site.add(played(1, {Player(rude.id, "Rude"): [1] * 5}), played(2, {"bob": [2] * 5}))
    await site.add(*(played(10 + number, {f"p{number}": [3] * 5}) for number in range(20)))
    own, joined, other = [await one.create(public=True, seats=3) for one in (rude, ana, ana)]
    await rude.do("join", match=joined)

    async def public(site):
        board = await site.json("/api/leaderboard?player=bob")
        listed = {one["match"] for one in (await site.json("/api/matches"))["matches"]}
        first = board["leaders"][0]
        return (
            first["name"],
            first["rank"],
            len(board["leaders"]),
            board["own"]["rank"],
            board["own"]["ranked"],
            listed,
        )

    before, banned = ("Rude", 1, 20, 2, 22, {own, joined, other}), ("Bob", 1, 20, 1, 21, {other})
    assert await public(site) == before
    assert "not a player's id" in await admin(site, "ban", "Rude", status=1)
    assert f"Banned {rude.id} (Rude)" in await admin(site, "ban", f" {rude.id.upper()} ")
    assert await public(site) == banned
    assert "rank" not in (await site.json(f"/api/players/{rude.id}"))["ratings"][0]
    assert (await rude.ask("quick"))["code"] == "not_allowed"
    await rude.guess(await rude.create(mode="hilo"), 37)

    await site.admin.rebuild()
    assert await public(site) == banned
    async with Site(None, None) as restored:
        restored.store_config = StoreConfig(memory=True)
        await restored.start()
        await restored.restore(await site.dump())
        assert await public(restored) == banned

    assert "Lifted" in await admin(site, "unban", rude.id)
    assert await public(site) == before
    await rude.do("quick", bot="easy")


async def test_a_player_who_is_banned_while_waiting_meets_nobody(site):
    rude = await site.player()
    waiting = await rude.send("quick")
    await Bans(site.store.shards).add(rude.id)
    assert (await rude.wait_for(re=waiting))["code"] == "not_allowed"
    assert not site.redis_server.client.keys("hc:{lobby}:waiting*")


async def tailed(site, tail):
    return [
        json.loads(line)
        async for line in tail.lines(
            match_journal(site.store.shards), site.store.events, site.clock()
        )
    ]


async def test_tail_gives_each_finished_match_once_from_either_store_and_resumes(site):
    games = [played(number, {"ana": [2]}) for number in range(3)]
    await site.add(games[0])
    await site.an_hour_later()
    for game in games[1:]:
        await site.add(game)
    await match_journal(site.store.shards).add([games[1].code])
    await (await site.player()).create()

    tail = Tail(START, pytest.fail)
    with site.archive_away(), pytest.raises(ArchiveUnavailable):
        await tailed(site, tail)
    lines = await tailed(site, tail)
    assert [line["match"] for line in lines] == [game.code for game in games]
    assert lines[0] == {
        "cursor": lines[0]["cursor"],
        **await site.json(f"/api/matches/{games[0].code}"),
    }
    rest = await admin(site, "tail", "--after", lines[0]["cursor"], "--no-follow")
    assert [*map(json.loads, rest.splitlines())] == lines[1:]

    ana, from_now = await site.player(), Tail(None, pytest.fail)
    assert await tailed(site, from_now) == []
    await ana.guess((await ana.do("daily"))["match"], 37)
    await ana.do("get_stats")
    await site.node.projections.caught_up("records", 30)
    (daily,) = await tailed(site, from_now)
    assert daily["kind"] == "daily" and "secret" not in json.dumps(daily)


async def test_tail_follows_a_data_folder_through_a_crash_and_keeps_no_node_out(tmp_path):
    require("redis-server", "valkey-server")
    folder = tmp_path / "games"

    async def play(node):
        async with connect(node.url) as ana:
            return (await finish(await ana.create())).code

    async def next_match():
        return json.loads(await tail.stdout.readline())["match"]

    with ServerProcess(tmp_path, "--data-dir", folder) as node:
        first = await play(node)
        assert node.stop() == 0
        command = [HOTCOLD, "admin", "tail", "--data-dir", folder]
        tail = await asyncio.create_subprocess_exec(*command, stdout=subprocess.PIPE)
        try:
            assert await next_match() == first
            for _ in range(2):
                assert await play(node.start()) == await next_match()
                node.kill()
        finally:
            tail.kill()
            await tail.wait()
