"""An archive knows whose it is."""

import shutil

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.admin.commands import Admin
from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.storage import StoreConfig, open_store
from tests.server.archive.site import Site
from tests.support.databases import archived_logs, everything, sql
from tests.support.seasons import played

GAME = played(1, {"ana": [3]})


def site_on(**store):
    site = Site(None, store.get("archive"))
    site.store_config = StoreConfig(**store)
    return site


async def archive_a_game(site):
    await site.add(GAME)
    await site.an_hour_later()


async def serves_the_game(**store):
    async with site_on(**store) as site:
        assert (await site.start()).store.warnings == ()
        return (await site.store.read(GAME.code)).events == GAME.events


async def refused(**store):
    with pytest.raises(OSError, match=r"another store.*admin adopt-archive"):
        async with open_store(StoreConfig(**store)):
            pass


async def adopt(**store):
    async with open_store(StoreConfig(**store), for_node=False) as opened:
        return await Admin(opened).adopt_archive()


def as_hotcold_0_2_left_it(archive):
    for table in ("hotcold_store", "hotcold_erasures", "tournament_logs"):
        sql(archive, f"DROP TABLE {table}")


async def test_another_store_is_refused_until_it_adopts_and_then_the_first_one_is(site):
    await archive_a_game(site)
    staging = {"redis": f"{site.redis_server.url}/1", "archive": site.archive}
    before = everything(site.archive)
    await refused(**staging)
    await refused(memory=True, archive=site.archive)
    async with open_store(StoreConfig(**staging), for_node=False) as store:
        with pytest.raises(OSError, match="adopt-archive"):
            await Admin(store).delete([GAME.code])
    assert everything(site.archive) == before

    assert await adopt(**staging) == (1, [])
    async with site_on(**staging) as heir:
        await heir.start()
        assert (await heir.json("/api/players/ana"))["matches"] == 1
        assert await heir.export(GAME.code)
    assert (await site.get(f"/api/matches/{GAME.code}/events"))[0] == 503
    await site.add(played(2, {"bob": [3]}))
    with pytest.raises(ArchiveUnavailable):
        await site.archiver.follow()
    assert set(archived_logs(site.archive)) == {GAME.code}


async def test_an_archive_of_hotcold_0_2_belongs_to_the_store_that_names_it(
    redis_server, new_database
):
    ours = {"redis": redis_server.url, "archive": (archive := new_database())}
    async with site_on(**ours) as site:
        await site.start()
        await archive_a_game(site)
    as_hotcold_0_2_left_it(archive)
    await refused(redis=f"{redis_server.url}/1", archive=archive)

    # Memory may have been its store. It cannot show that, so it deletes and claims nothing.
    async with site_on(memory=True, archive=archive) as memory:
        memory.ahead_ms += 9 * DAY_MS
        await (await memory.start(retention_days=1)).upkeep.expire()
        assert await memory.export(GAME.code)

    assert await serves_the_game(**ours)
    await refused(memory=True, archive=archive)


async def test_memory_keeps_its_archive_across_restarts(redis_server, new_database):
    memory = {"memory": True, "archive": new_database()}
    async with site_on(**memory) as site:
        await site.start()
        await archive_a_game(site)
    assert await serves_the_game(**memory)
    await refused(redis=redis_server.url, archive=memory["archive"])


async def test_a_data_folder_may_move_but_its_copy_gets_no_share_of_an_outside_archive(tmp_path):
    first, archive = tmp_path / "first", f"sqlite:///{tmp_path}/outside.sqlite"
    async with site_on(data_dir=first, archive=archive) as site:
        await site.start()
        await archive_a_game(site)
    copy = shutil.copytree(first, tmp_path / "copy")
    await refused(data_dir=copy, archive=archive)
    assert await serves_the_game(data_dir=first.rename(tmp_path / "moved"), archive=archive)
    await refused(data_dir=copy, archive=archive)


async def test_a_node_without_its_archive_says_so_and_writes_to_no_other(site, new_database):
    await archive_a_game(site)
    description, other = site.node.store.archive.location.description, new_database()
    async with open_store(StoreConfig(memory=True, archive=other)):
        pass
    for archive, why in (
        (None, "no --archive was given"),
        (other, "another archive"),
        (new_database(), "adopt-archive"),
    ):
        async with Site(site.redis_server, archive) as wrong:
            (warning,) = (await wrong.start()).store.warnings
            assert description in warning and why in warning
            assert (await wrong.get(f"/api/matches/{GAME.code}/events"))[0] == 503
            await wrong.won(await wrong.player())
            if archive:
                with pytest.raises(ArchiveUnavailable):
                    await wrong.archiver.copy(list(site.in_redis()))
    assert sql(other, "SELECT * FROM logs") == []


async def test_a_node_that_crashed_as_it_began_an_archive_still_owns_it(redis_server, new_database):
    config = StoreConfig(redis=redis_server.url, archive=new_database())
    for _ in range(2):
        async with open_store(config) as store:
            assert store.warnings == ()
        assert redis_server.client.delete("hc:{lobby}:archive")


async def test_another_programs_table_is_never_taken_for_the_archives(new_database):
    sql(url := new_database(), "CREATE TABLE results (code TEXT)")
    async with open_store(StoreConfig(memory=True, archive=url)) as store:
        assert "results" in store.warnings[0] and "already exists" in store.warnings[0]
