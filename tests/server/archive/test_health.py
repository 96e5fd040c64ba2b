"""The gauge, `admin status` and the log say that the archive is up only when it is."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
from structlog.testing import capture_logs

from hotcold_server.errors import ArchiveUnavailable
from hotcold_server.redis import keys
from hotcold_server.status import status
from hotcold_server.storage import StoreConfig, open_store
from tests.server.archive.site import Site
from tests.support.databases import archived_logs
from tests.support.seasons import played, season


async def fault_seen_by_admin(config):
    async with open_store(config, for_node=False) as store:
        return (await status(store, store.clock, thorough=True)).archive_fault


@pytest.fixture
async def file_site(redis_server, tmp_path):
    async with Site(redis_server, f"sqlite:///{tmp_path}/archive.sqlite") as site:
        site.file = (await site.start()).store.archive.location.file
        yield site


async def test_an_archive_that_refuses_matches_is_down_until_it_takes_them(site):
    await site.add(old := played(1, {"ana": [3]}))
    await site.an_hour_later()
    store = site.node.store
    await site.add(new := played(2, {"ana": [4]}))
    site.sql("CREATE UNIQUE INDEX one_match_each ON results (player)")
    with capture_logs() as said:
        for _ in range(2):
            with pytest.raises(ArchiveUnavailable):
                await site.archiver.follow()
            assert await site.export(old.code)
            await store.archive.health.retry()
            assert (await status(store, store.clock)).archive_fault
        assert await fault_seen_by_admin(site.store_config)

        site.sql("DROP INDEX one_match_each")
        await store.archive.health.retry()
        assert await fault_seen_by_admin(site.store_config) is None
    told = [line["event"] for line in said if line["event"].startswith("archive_")]
    assert told == ["archive_unavailable", "archive_available"]
    assert new.code in archived_logs(site.archive)


async def test_a_database_that_can_only_be_read_is_down_with_nothing_to_write(
    postgres, redis_server
):
    config = StoreConfig(redis=redis_server.url, archive=postgres.new_database())
    async with open_store(config):
        pass
    read_only = config._replace(archive=f"{config.archive}%20-cdefault_transaction_read_only%3Don")
    assert "read-only" in await fault_seen_by_admin(read_only)


async def test_admin_status_finds_damage_that_no_reader_has_met(file_site, tmp_path):
    await file_site.add(*season(20))
    await file_site.an_hour_later()
    file_site.sql(f"VACUUM INTO '{(copy := tmp_path / 'copy.sqlite')}'")
    config = file_site.store_config._replace(archive=f"sqlite:///{copy}")
    assert await fault_seen_by_admin(config) is None
    with closing(sqlite3.connect(copy)) as database:
        query = "SELECT rootpage FROM sqlite_master WHERE name = 'ix_logs_ended_at'"
        ((page,),), ((size,),) = database.execute(query), database.execute("PRAGMA page_size")
    with copy.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * 64)
    assert await fault_seen_by_admin(config)


async def test_writers_to_sqlite_take_turns_outside_its_own_lock(file_site, monkeypatch):
    """An older SQLite can lose a commit that meets a checkpoint, which its lock leaves out."""
    monkeypatch.setattr("hotcold_server.archive.sql.database.PROBE_SECONDS", 0)
    archive = file_site.node.store.archive
    with closing(sqlite3.connect(f"{file_site.file}.lock", isolation_level=None)) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        with pytest.raises(ArchiveUnavailable):
            await archive.probe()
        purging = asyncio.create_task(archive.purge())
        await archive.size()
        assert not purging.done()
    await purging
    await archive.probe()


async def test_an_adoption_ends_the_fault_that_a_stopped_node_had_shared(file_site):
    await file_site.node.store.archive.inventory()
    file_site.redis_server.client.set(keys.key(keys.LOBBY, "archive_fault"), "it lacks a match")
    assert await fault_seen_by_admin(file_site.store_config)
    await file_site.admin.adopt_archive()
    assert await fault_seen_by_admin(file_site.store_config) is None
