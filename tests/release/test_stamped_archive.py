"""An archive's owner, stamps and erasures stay readable. `stamped_archive/` is never made again.

It is a data folder whose Redis is older than its archive. After Redis was copied, one more match
and a ladder were played, Zelda's name was erased, and a match was deleted.
"""

import shutil
from pathlib import Path

import pytest

from hotcold_server.storage import StoreConfig, open_store
from tests.server.archive.site import Site
from tests.support.processes import require

ERASED, DELETED, LATER = "BQDT38", "XVPPHV", "JDYUWV"
LADDER = "TKJ8WED"


async def test_it_is_its_own_stores_alone_and_puts_an_older_redis_right(tmp_path):
    require("redis-server", "valkey-server")
    folder = shutil.copytree(Path(__file__).with_name("stamped_archive"), tmp_path / "games")
    in_memory = StoreConfig(memory=True, archive=f"sqlite:///{folder}/archive.sqlite")
    with pytest.raises(OSError, match="another store"):
        async with open_store(in_memory):
            pass

    async with Site(None, None) as site:
        site.store_config = StoreConfig(data_dir=folder)
        await site.start()
        await site.node.upkeep.recount()
        assert "Bob" in str(await site.export(ERASED)) and "Zelda" not in await site.dump()
        assert (await site.export(LATER))[-1]["type"] == "match_ended"
        assert (await site.get(f"/api/matches/{DELETED}"))[0] == 404
        assert (await site.json("/api/players/bob"))["matches"] == 2
        ladder = await site.node.tournaments.get(LADDER).current()
        assert ladder.ended and list(ladder.labels().values()) == ["Bob"]
