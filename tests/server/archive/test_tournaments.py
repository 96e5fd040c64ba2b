"""The archive's copies of tournaments: they stand, and keep nothing that has been erased."""

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.dump_reader import read_dump
from hotcold_server.archive.sql import tournaments
from hotcold_server.storage import StoreConfig, open_store
from hotcold_server.store import rewriting
from hotcold_server.store.tournament_logs import TOURNAMENTS
from tests.server.archive.test_going_back import Backup, answer, settled
from tests.server.archive.test_ownership import adopt
from tests.support.databases import everything
from tests.support.nodes import Rig, eventually
from tests.support.own_pace import body, counted, latest, open_race, sit, verified


async def copied(site):
    await site.node.projections.caught_up("records", 30)
    await site.node.upkeep.copy()


async def closed(organiser, code):
    await organiser.do("end_tournament", tournament=code)
    await latest(organiser, "tournament_board", code, lambda board: board["ended"])


async def ladder(organiser, *members):
    code = (await organiser.do("create_tournament", system="ladder"))["tournament"]
    for member in members:
        await member.do("enter", tournament=code)
    return code


async def logs(site, *codes):
    return [await body(site, f"/api/tournaments/{code}/events") for code in codes]


@pytest.mark.parametrize("long", [False, True])
async def test_a_closed_race_stays_closed_and_a_ladder_comes_back(site, monkeypatch, long):
    if long:
        monkeypatch.setattr(rewriting, "EVENTS_PER_SCRIPT", 2)
        monkeypatch.setattr(tournaments, "EVENTS_PER_ROW", 2)
    olga, ana, zelda = [await site.player(name) for name in ("Olga", "Ana", "Zelda")]
    race = await open_race(olga, game={"rounds": 1})
    table = await sit(ana, race)
    await copied(site)
    backup = Backup(site.redis_server)

    await ana.guess(table, 50, 37)
    await counted(ana, race)
    await copied(site)
    await closed(olga, race)
    await ana.wait_for(type="seal_lifted")
    await eventually(lambda: not site.node.tournaments.get(race).state.unfinished_tables)
    unknown = await ladder(olga, ana, zelda)
    await copied(site)
    await site.admin.forget(zelda.id)
    await olga.do("enter", tournament=unknown)
    await copied(site)
    before = await logs(site, race, unknown)

    backup.restore()
    late = await site.player("Late")
    assert (await answer(late, "enter", tournament=race))["code"] == "match_full"
    assert await logs(site, race, unknown) == before
    assert [log[-1]["type"] for log in await verified(site, race)] == ["seal_lifted"]
    await late.do("enter", tournament=unknown)
    await settled(site)
    await copied(site)
    assert [row["tournament"] for row in (await ana.do("get_open"))["tournaments"]] == [unknown]
    assert "Late" in everything(site.archive) and "Zelda" not in everything(site.archive)


async def test_a_stale_log_that_has_run_on_gives_way_when_the_archive_is_back(site):
    olga, ana, bob = [await site.player(name) for name in ("Olga", "Ana", "Bob")]
    code = await ladder(olga)
    backup = Backup(site.redis_server)
    await ana.do("enter", tournament=code)
    await copied(site)
    before = await logs(site, code)
    with site.archive_away():
        backup.restore()
        assert (await answer(bob, "enter", tournament=code))["type"] == "ok"

    async def stands():
        return await logs(site, code) == before

    await eventually(stands)


async def test_no_copy_outlasts_a_deletion_or_the_retention(site):
    olga = await site.player("Olga")
    deleted = await ladder(olga, await site.player("Zelda"))
    expired = await open_race(olga, name="Homework", key="same")
    await closed(olga, expired)
    await site.node.tournaments.get(expired).wake()
    await copied(site)
    assert "Zelda" in everything(site.archive) and "Homework" in everything(site.archive)
    site.sql("CREATE TABLE older AS SELECT * FROM tournament_logs")

    await site.admin.delete([deleted])
    site.ahead_ms += 2 * DAY_MS
    await (await site.start(retention_days=1)).upkeep.expire()
    await copied(site)
    assert site.sql("SELECT code FROM tournament_logs") == []

    # An archive from an older backup has both, and the freed code has gone to a new race.
    assert await open_race(olga, name="Another", key="same") == expired
    site.sql("INSERT INTO tournament_logs SELECT * FROM older")
    await site.admin.adopt_archive()
    assert "Another" in (await logs(site, expired))[0]
    assert "Zelda" not in everything(site.archive) and "Homework" not in everything(site.archive)


async def test_a_title_goes_with_its_organiser_also_if_the_first_run_broke_off(site, monkeypatch):
    olga = await site.player("Olga")
    code = await open_race(olga, name="Forgotten player Zelda")
    await site.won(olga)
    await copied(site)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(site.node.store.archive, "write_tournament", lambda *_: 1 / 0)
        await site.admin.forget(olga.id)
    assert "Zelda" in everything(site.archive)
    await site.admin.forget(olga.id)
    assert "Zelda" not in everything(site.archive) + (await logs(site, code))[0]


async def test_an_older_archive_that_is_adopted_after_an_import_changes_no_tournament(site):
    olga, ana, zelda = [await site.player(name) for name in ("Olga", "Ana", "Zelda")]
    code = await ladder(olga, zelda)
    await copied(site)
    site.sql("CREATE TABLE older AS SELECT * FROM tournament_logs")
    await site.admin.forget(zelda.id)
    await ana.do("enter", tournament=code)
    dump, before = await site.dump(), await logs(site, code)
    site.sql("DELETE FROM tournament_logs", "INSERT INTO tournament_logs SELECT * FROM older")

    redis = f"{site.redis_server.url}/1"
    async with open_store(StoreConfig(redis), for_node=False) as store:
        await Admin(store).importer().add(read_dump(dump.splitlines()))
    await adopt(redis=redis, archive=site.archive)
    assert "Ana" in everything(site.archive) and "Zelda" not in everything(site.archive)
    async with Rig(StoreConfig(redis, archive=site.archive)) as other:
        await other.start(site.clock)
        assert await logs(other, code) == before


async def test_an_idle_ladder_is_not_taken_for_expired_and_a_damaged_copy_stops_nothing(site):
    olga = await site.player("Olga")
    idle, damaged, ended = await ladder(olga), await ladder(olga), await open_race(olga)
    await closed(olga, ended)
    await site.node.tournaments.get(ended).wake()
    site.redis_server.client.xadd(TOURNAMENTS.stream(damaged).key, {"e": "{"}, "3-1")
    await copied(site)
    before = await logs(site, idle)
    site.ahead_ms += 2 * DAY_MS
    await (await site.start(retention_days=1)).upkeep.expire()

    site.redis_server.client.delete(*(TOURNAMENTS.stream(one).key for one in (idle, damaged)))
    await site.admin.adopt_archive()
    assert await logs(site, idle) == before
    assert site.sql("SELECT DISTINCT code FROM tournament_logs") == [(idle,)]
