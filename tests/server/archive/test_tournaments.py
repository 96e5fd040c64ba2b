"""The archive's copies of tournaments: they stand, and keep nothing that has been erased."""

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.archive.sql import tournaments
from hotcold_server.store import rewriting
from tests.server.archive.test_going_back import Backup, answer, settled
from tests.support.databases import everything
from tests.support.nodes import eventually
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
