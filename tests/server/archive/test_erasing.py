"""The retention, `forget` and `delete` reach every table, and what is left still counts."""

import json

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.redis import keys
from hotcold_server.storage import StoreConfig
from tests.server.archive.site import Site
from tests.support import api
from tests.support.databases import connected, everything
from tests.support.seasons import all_records, played, season

PLAIN = ("SELECT * FROM matches ORDER BY code", "SELECT * FROM results ORDER BY code, player")


async def expire(site):
    site.ahead_ms += 2 * DAY_MS
    node = await site.start(retention_days=1)
    await node.projections.caught_up("records", 30)
    await node.upkeep.expire()


async def check_that_results_outlast_their_logs(site, games, other):
    await expire(site)
    records = await all_records(site.node.records)
    assert records[0].matches > 3
    assert (await site.get(f"/api/matches/{games[0].code}/events"))[0] == 404
    assert await site.admin.rebuild() == len(games)
    assert await all_records(site.node.records) == records

    dump = await site.dump()
    assert "secret" not in dump and "clue" not in dump
    other.ahead_ms = site.ahead_ms
    assert await other.restore(dump) == {"imported": len(games)}
    assert await other.restore(dump) == {"already there": len(games)}
    assert await all_records(other.node.records) == records
    assert await other.dump() == dump

    assert await site.admin.forget("ana")
    await site.admin.rebuild()
    assert (await site.json("/api/players/ana"))["name"] == "Forgotten player"
    assert "Ana" not in await site.dump()


async def test_all_time_records_and_the_plain_tables_outlast_the_retention(
    site, new_database, tmp_path
):
    games = season(10)
    await site.add(*games[:5])
    await site.an_hour_later()
    await site.add(*games[5:])
    await site.archiver.follow()
    plain = [site.sql(query) for query in PLAIN]
    async with Site(site.redis_server, new_database()) as other:
        other.store_config = other.store_config._replace(redis=None, memory=True)
        await other.start()
        await check_that_results_outlast_their_logs(site, games, other)
        assert [other.sql(query) for query in PLAIN] == plain
    left = everything(site.archive)
    assert "Bob" in left and "Ana" not in left and "clue" not in left


async def test_a_store_with_no_archive_keeps_the_results_too(redis_server):
    async with Site(redis_server, None) as site, Site(redis_server, None) as other:
        other.store_config = StoreConfig(memory=True)
        await site.start()
        await other.start()
        await site.add(*(games := season(10)))
        await check_that_results_outlast_their_logs(site, games, other)


async def test_only_what_is_old_enough_expires_and_its_code_stays_taken(site):
    ana = await site.player()
    old = await site.won(ana, key="once")
    dump = await site.dump()
    site.ahead_ms += DAY_MS + DAY_MS // 2
    await site.add(recent := played(1, {"bob": [2]}, now=site.clock() + 2 * DAY_MS - 1000))
    await expire(site)
    assert (await ana.ask("watch", match=old))["code"] == "no_such_match"
    await ana.do("watch", match=recent.code)
    assert old not in site.in_redis()
    assert await ana.create(key="once") != old

    assert await site.restore(dump) == {"imported": 1}
    assert (await site.export(old))[-1]["type"] == "match_ended"


async def test_of_the_nodes_that_are_running_the_longest_retention_wins(site):
    await site.add(game := played(1, {"ana": [2]}))
    site.ahead_ms += 2 * DAY_MS
    hasty, patient = await site.start(retention_days=1), await site.start(retention_days=7)
    for other in (site.node, patient):
        await other.upkeep.vote.cast()
        await hasty.upkeep.expire()
        assert await site.export(game.code)
        await other.upkeep.stop()
    await hasty.upkeep.expire()
    assert (await site.get(f"/api/matches/{game.code}/events"))[0] == 404


async def test_forget_fails_while_a_reader_keeps_the_name_on_disk(site, monkeypatch):
    monkeypatch.setattr("hotcold_server.archive.sql.dialect.PURGE_SECONDS", 0.1)
    await site.add(played(1, {"zelda": [2]}))
    await site.an_hour_later()
    with connected(site.archive) as reader:
        repeatable = "" if site.archive.startswith("sqlite") else "ISOLATION LEVEL REPEATABLE READ"
        reader.execute(f"BEGIN {repeatable}")
        reader.execute("SELECT * FROM results").fetchall()
        with pytest.raises(OSError, match="still on disk"):
            await site.admin.forget("zelda")
    monkeypatch.undo()
    assert await site.admin.forget("zelda") is not None


async def test_a_forgotten_name_leaves_every_table_with_rooms_ghosts_and_guests(site):
    zelda, bob = await site.player("Zelda"), await site.player("Bob")
    first = await zelda.create(seats=2)
    await bob.do("join", match=first)
    for player in (zelda, bob):
        await player.guess(first, 37)
    offer = (await zelda.do("offer_ghost", match=first))["match"]
    cy = await site.player("Cy")
    await cy.do("leave", match=(await cy.do("race_ghost", match=offer))["match"])
    await bob.do("leave", match=(await bob.do("rematch", match=first))["match"])
    opened = await api.opened(site.url, players=["Zelda"])
    await zelda.do("join", match=opened["match"], invitation=opened["seats"][0]["invitation"])
    await zelda.guess(opened["match"], 37)
    await site.an_hour_later()
    dump = await site.dump()
    assert "Zelda" in everything(site.archive)

    assert await site.admin.forget(zelda.id) == 5
    assert "Zelda" not in everything(site.archive) + await site.dump()
    assert await site.restore(dump) == {"already there": 5}
    await site.an_hour_later()
    assert "Bob" in str(await site.export(first)) and first not in site.in_redis()


async def test_a_forget_that_broke_off_before_the_archive_is_finished_by_the_next(
    site, monkeypatch
):
    await site.add(played(1, {"zelda": [2]}))
    await site.an_hour_later()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(site.node.store.archive, "write", lambda *_: 1 / 0)
        await site.admin.forget("zelda")
    assert "Zelda" in everything(site.archive)
    await site.admin.forget("zelda")
    assert "Zelda" not in everything(site.archive)


async def test_a_deleted_match_leaves_every_table_the_lists_and_the_records(site):
    games = season(8)
    await site.add(*games[1:])
    records = await all_records(site.node.records)
    await site.add(games[0])
    await site.an_hour_later()
    ana = await site.player()
    lobby = await ana.create(public=True, seats=2)
    dump = await site.dump()
    assert await all_records(site.node.records) != records

    assert await site.admin.delete([games[0].code, lobby, "ZZZZZZ"]) == [games[0].code, lobby]
    assert f'"match":"{games[0].code}"' not in everything(site.archive) + await site.dump()
    assert games[0].code not in str([site.sql(query) for query in PLAIN])
    assert await all_records(site.node.records) == records
    assert await site.json("/api/matches") == {"matches": []}
    for code in (games[0].code, lobby):
        status, _, body = await site.get(f"/api/matches/{code}")
        assert (status, json.loads(body)["code"]) == (404, "no_such_match")
    assert await site.restore(dump) == {"already there": 7, "deleted": 2}


async def test_the_retention_deletes_a_damaged_log_whole(site):
    await site.add(game := played(1, {"zelda": [2]}))
    await site.archiver.follow()
    await site.redis(game.code, "XADD", keys.stream(game.code), "99-1", "e", "{")
    await expire(site)
    assert "Zelda" not in everything(site.archive) + await site.dump()


async def test_a_forgotten_name_leaves_the_files_of_a_data_folder(tmp_path):
    async with Site(None, None) as site:
        site.store_config = StoreConfig(data_dir=tmp_path / "games")
        await site.start()
        await site.add(*(played(number, {"zelda": [2], "bob": [3]}) for number in range(60)))
        await site.an_hour_later()

        def on_disk():
            files = [file for file in (tmp_path / "games").rglob("*") if file.is_file()]
            return b"".join(file.read_bytes() for file in files if file.suffix != ".lock")

        assert b"Zelda" in on_disk()
        await site.admin.forget("zelda")
        assert b"Zelda" not in on_disk()


async def test_an_import_mends_a_match_that_is_damaged_in_either_store(site):
    await site.add(archived := played(1, {"ana": [2]}))
    await site.an_hour_later()
    await site.add(recent := played(2, {"ana": [3]}, now=site.clock() - 60_000))
    dump = await site.dump()
    site.sql(f"UPDATE logs SET events = substr(events, 1, 20) WHERE code = '{archived.code}'")
    await site.redis(recent.code, "XADD", keys.stream(recent.code), "99-1", "e", "{")
    assert await site.dump() != dump
    assert await site.restore(dump) == {"imported": 2}
    await site.an_hour_later()
    assert await site.dump() == dump and not site.in_redis()
