import pytest

from hotcold_server.admin.commands import Admin
from hotcold_server.admin.tournaments import TournamentAdmin
from hotcold_server.redis.scan import Resharding


async def test_a_reshard_that_hides_the_tournaments_leaves_the_matches_unchanged(
    redis_rig, monkeypatch
):
    async def refuses(_):
        raise Resharding("a slot is migrating")

    ana = await redis_rig.player("Ana")
    code = await ana.create()
    before = await redis_rig.export(code)
    monkeypatch.setattr(TournamentAdmin, "codes", refuses)
    with pytest.raises(Resharding):
        await Admin(redis_rig.node.store).forget(ana.id)
    assert await redis_rig.export(code) == before
