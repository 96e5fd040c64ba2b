"""The archive's one suite. Each test that takes `site` runs on SQLite and on PostgreSQL."""

import pytest

from tests.server.archive.site import Site
from tests.support.databases import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def new_database(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgres").new_database
    names = iter(range(100))
    return lambda: f"sqlite:///{tmp_path}/archive {next(names)}.sqlite"


@pytest.fixture
async def site(redis_server, new_database):
    async with Site(redis_server, new_database()) as site:
        await site.start()
        yield site
