"""The move itself: whatever comes between its steps, nothing is lost and nothing comes back."""

import asyncio
import json

import pytest

from hotcold_server.archive.archiver import Archiver
from hotcold_server.clock import Clock
from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.redis import keys
from hotcold_server.status import status
from hotcold_server.storage import open_store
from hotcold_server.store.journal import match_journal
from hotcold_server.store.match_logs import MATCHES
from tests.server.archive.site import HOUR_MS, Site
from tests.support.databases import TABLES, archived_logs, everything
from tests.support.nodes import eventually
from tests.support.seasons import played, season


class Stalled:
    """Another node's archiver, which stops just before one of its steps until it is let go."""

    def __init__(self, site, store, step, code):
        parts, self._there, self._go = site.store, asyncio.Event(), asyncio.Event()
        holder = store.archive if step == "write" else store.archive.markers
        carry_out = getattr(holder, step)

        async def stalling(work, *rest):
            if work:
                self._there.set()
                await self._go.wait()
            return await carry_out(work, *rest)

        setattr(holder, step, stalling)
        journal = match_journal(parts.shards)
        archiver = Archiver(store.archive, parts.events, parts.indexes, journal, Clock(site.clock))
        self._moving = asyncio.create_task(archiver.move([code]))

    async def __aenter__(self):
        await self._there.wait()

    async def __aexit__(self, *_):
        self._go.set()
        await self._moving


@pytest.mark.parametrize("step", ["write", "release"])
async def test_a_slow_node_undoes_no_rematch_no_erasure_and_no_deletion(site, step):
    ana, zelda, bob = await site.player(), await site.player("Zelda"), await site.player()
    rematched, erased, deleted = [await site.won(player) for player in (ana, zelda, bob)]
    await site.node.projections.caught_up("records", 30)

    async def while_stalled(code, act, then_move):
        async with open_store(site.store_config) as store, Stalled(site, store, step, code):
            await act()
            if then_move:
                assert await site.archiver.move([code]) == {code}

    await while_stalled(rematched, lambda: ana.do("rematch", match=rematched), step == "write")
    await while_stalled(erased, lambda: site.admin.forget(zelda.id), step == "write")
    await while_stalled(deleted, lambda: site.admin.delete([deleted]), False)
    assert "Zelda" not in everything(site.archive) and deleted not in everything(site.archive)
    await site.an_hour_later()
    assert (await site.export(rematched))[-1]["type"] == "rematch_offered"
    assert "Zelda" not in str(await site.export(erased))
    assert site.sql("SELECT logs FROM hotcold_archive") == [(2,)]


async def test_a_copy_that_the_database_has_lost_is_made_again_before_the_stream_goes(site):
    await site.add(game := played(1, {"ana": [3]}))
    await site.archiver.follow()
    site.sql(*(f"DELETE FROM {table}" for table in ("logs", "matches", "results")))
    await site.an_hour_later()
    assert (await site.store.read(game.code)).events == game.events


async def test_a_write_that_fails_half_way_leaves_nothing_and_the_match_stays(site):
    await site.add(game := played(1, {"ana": [3]}))
    site.sql("ALTER TABLE results RENAME TO away")
    with pytest.raises(ArchiveUnavailable) as failure:
        await site.archiver.move([game.code])
    assert "Ana" not in failure.value.cause
    site.sql("ALTER TABLE away RENAME TO results")
    assert (site.in_redis(), archived_logs(site.archive)) == ({game.code}, {})
    assert await site.archiver.move([game.code]) == {game.code}


async def test_nothing_moves_before_the_records_have_it_or_before_its_end(site):
    unfinished = await (await site.player()).create()
    await site.store.add(uncounted := played(1, {"ana": [3]}))
    await site.redis(
        uncounted.code,
        "ZADD",
        keys.index(keys.partition(uncounted.code), "outbox"),
        2**50,
        uncounted.code,
    )
    assert await site.archiver.move([unfinished, uncounted.code]) == set()
    assert site.in_redis() == {unfinished, uncounted.code}


async def test_two_nodes_that_move_at_once_move_each_match_once(site):
    await site.add(*(games := season(30)))
    await site.start()
    site.ahead_ms += HOUR_MS
    await asyncio.gather(*(node.upkeep.move() for node in site.nodes))
    assert site.in_redis() == set()
    assert site.sql("SELECT count(*), max(logs) FROM matches, hotcold_archive") == [(30, 30)]
    assert {log.state.code: log.events for log in await site.store.read_all()} == {
        game.code: game.events for game in games
    }


async def test_a_redis_that_is_out_of_memory_is_still_relieved(site):
    await site.add(game := played(1, {"ana": [3]}))
    site.redis_server.client.config_set("maxmemory", 1)
    assert await site.archiver.move([game.code]) == {game.code}


async def test_a_log_that_cannot_be_read_stays_in_redis_and_holds_up_no_other(site):
    await site.add(*(games := [played(number, {"ana": [3]}) for number in range(3)]))
    for game, event in zip(games, ("{", '{"type":"of_tomorrow"}'), strict=False):
        await site.redis(game.code, "XADD", keys.stream(game.code), "99-1", "e", event)
    await site.node.upkeep.move()
    assert site.in_redis() == {games[0].code, games[1].code}


async def test_a_copy_that_has_changed_on_the_disk_is_damaged_and_not_served(site):
    await site.add(game := played(1, {"ana": [3]}))
    await site.an_hour_later()
    site.sql("UPDATE logs SET events = substr(events, 1, 200)")
    status, _, body = await site.get(f"/api/matches/{game.code}/events")
    assert (status, json.loads(body)["code"]) == (500, "damaged")


async def test_with_the_archive_away_games_go_on_and_an_old_link_is_unavailable(site):
    ana = await site.player()
    old = await site.won(ana)
    await site.an_hour_later()
    with site.archive_away():
        new = await site.won(ana)
        assert (await ana.do("get_stats"))["profile"]["matches"] == 2
        site.ahead_ms += 2 * HOUR_MS
        with pytest.raises(ArchiveUnavailable):
            await site.node.upkeep.move()
        assert site.in_redis() == {new}
        for command in ("watch", "join", "rematch", "offer_ghost", "get_review"):
            assert (await ana.ask(command, match=old))["code"] == "unavailable"
        for path, wanted in {old: 503, f"{old}/events": 503, new: 200, "ZZZZZZ": 404}.items():
            assert (await site.get(f"/api/matches/{path}"))[0] == wanted
        assert (await site.get("/healthz"))[0] == 200
        assert b"hotcold_archive_up 0" in (await site.get("/metrics"))[2]
        with pytest.raises(OSError, match="Cannot use the archive in"):
            await site.dump()
    await ana.do("watch", match=old)


async def test_a_match_that_the_archive_lacks_fails_no_other_that_is_read_with_it(site):
    await site.add(kept := played(1, {"ana": [3]}), lost := played(2, {"ana": [4]}))
    await site.an_hour_later()
    site.sql(f"DELETE FROM logs WHERE code = '{lost.code}'")
    reads = (site.node.events.read(MATCHES.stream(game.code)) for game in (lost, kept))
    failure, page = await asyncio.gather(*reads, return_exceptions=True)
    assert isinstance(failure, ArchiveUnavailable) and len(page.payloads) == len(kept.events)


async def test_an_archive_from_an_old_backup_is_adopted_and_a_dump_fills_the_gap(site):
    await site.add(kept := played(1, {"ana": [3]}), lost := played(2, {"ana": [4]}))
    await site.an_hour_later()
    dump = await site.dump()
    site.sql(
        *(f"DELETE FROM {one} WHERE code = '{lost.code}'" for one in ("logs", "matches", "results"))
    )
    assert (await site.get(f"/api/matches/{lost.code}/events"))[0] == 503
    store = site.node.store
    assert lost.code in (await status(store, store.clock)).archive_fault
    assert await site.admin.adopt_archive() == (1, [lost.code])
    await eventually(lambda: not store.archive.health.failing)
    assert await site.store.events.codes() == [kept.code]
    assert await site.restore(dump) == {"imported": 1, "already there": 1}
    assert await site.dump() == dump


async def test_an_older_archive_is_adopted_without_what_was_erased_since(site):
    await site.add(played(1, {"zelda": [3], "bob": [4]}), gone := played(2, {"bob": [4]}))
    await site.an_hour_later()
    tables = (*TABLES, "hotcold_erasures", "tournament_logs")
    site.sql(*(f"CREATE TABLE old_{one} AS SELECT * FROM {one}" for one in tables))
    await site.admin.forget("zelda")
    await site.admin.delete([gone.code])
    await site.an_hour_later()
    for one in tables:
        site.sql(f"DELETE FROM {one}", f"INSERT INTO {one} SELECT * FROM old_{one}")
    assert await site.admin.adopt_archive() == (1, [])
    left = everything(site.archive)
    assert "Bob" in left and "Zelda" not in left and gone.code not in left
    assert (await site.json("/api/players/zelda"))["name"] == "Forgotten player"


async def test_an_archive_of_a_newer_format_is_not_written_to(site):
    site.sql("UPDATE hotcold_archive SET format = 2")
    with pytest.raises(ArchiveUnavailable) as failure:
        await site.archiver.copy(["ABC234"])
    assert "newer hotcold" in failure.value.cause


async def test_a_frozen_database_is_given_up_on_and_used_again_when_it_thaws(
    postgres, redis_server, monkeypatch
):
    async with Site(redis_server, postgres.new_database()) as site:
        await site.start()
        old = await site.won(ana := await site.player())
        await site.an_hour_later()
        with postgres.frozen(), monkeypatch.context() as patch:
            patch.setattr(type(site.node.store.archive), "_read_seconds", 0.2)
            for _ in range(6):
                assert (await ana.ask("watch", match=old))["code"] == "unavailable"
            await site.won(ana)

        async def is_back():
            return (await ana.ask("watch", match=old))["type"] == "ok"

        await eventually(is_back)


async def test_a_node_that_cannot_copy_leaves_the_copying_to_one_that_can(site, tmp_path):
    await site.add(game := played(1, {"ana": [3]}))
    async with Site(site.redis_server, f"sqlite:///{tmp_path}/missing.sqlite") as wrong:
        await wrong.start()
        with pytest.raises(ArchiveUnavailable):
            await wrong.archiver.follow()
    await site.archiver.follow()
    assert site.sql("SELECT code FROM matches") == [(game.code,)]


async def test_no_match_moves_into_a_file_that_was_replaced_under_the_node(redis_server, tmp_path):
    async with Site(redis_server, f"sqlite:///{tmp_path}/archive.sqlite") as site:
        await site.start()
        await site.add(game := played(1, {"ana": [3]}))
        (tmp_path / "restored").touch()
        (tmp_path / "restored").replace(tmp_path / "archive.sqlite")
        with pytest.raises(ArchiveUnavailable):
            await site.archiver.move([game.code])
        assert site.in_redis() == {game.code}
