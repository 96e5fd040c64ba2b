import pytest


@pytest.fixture
async def two_nodes(redis_rig):
    await redis_rig.start()
    return redis_rig
