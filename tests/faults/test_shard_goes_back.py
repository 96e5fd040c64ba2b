"""One shard of a cluster is restored from an older copy, and the others stay as they are."""

import pytest

from hotcold_server.redis import keys
from tests.server.archive.site import Site
from tests.support.databases import everything
from tests.support.seasons import all_records, season


@pytest.mark.parametrize("has_the_records", [True, False])
async def test_the_archives_matches_and_erasures_stand(cluster, tmp_path, has_the_records):
    archive, games = f"sqlite:///{tmp_path}/archive.sqlite", season(16)
    records_shard = cluster.master_of(keys.RECORDS)
    shard = next(one for one in cluster.masters() if (one is records_shard) == has_the_records)
    async with Site(cluster, archive) as site:
        await site.start()
        await site.add(*games[:6])
        older = {key: shard.client.dump(key) for key in shard.client.scan_iter(count=1000)}
        await site.add(*games[6:])
        await site.an_hour_later()
        await site.admin.forget("ana")
        await site.admin.delete([game.code for game in games[:4]])
        records, dump = await all_records(site.node.records), await site.dump()

    shard.client.flushall()
    for key, value in older.items():
        if value:
            shard.client.restore(key, 0, value)

    async with Site(cluster, archive) as site:
        await site.start()
        assert (await site.json("/api/players/ana"))["name"] == "Forgotten player"
        await site.store.project()
        await site.node.upkeep.recount()
        await site.an_hour_later()
        assert await all_records(site.node.records) == records
        assert await site.dump() == dump
        assert "Ana" not in everything(archive)
