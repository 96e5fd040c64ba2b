import pytest

from hotcold_server.storage import StoreConfig
from tests.server.archive.site import Site


@pytest.fixture
async def one(redis_server):
    """A store on a real Redis, with no archive."""
    async with Site(redis_server, None) as site:
        await site.start()
        yield site


@pytest.fixture
async def another():
    async with Site(None, None) as site:
        site.store_config = StoreConfig(memory=True)
        await site.start()
        yield site
