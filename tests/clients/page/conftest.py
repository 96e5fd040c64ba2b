from types import SimpleNamespace

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from bench.install import CHROMIUMS
from hotcold_server.logs import log_nothing
from hotcold_server.runtime.workers import Workers
from tests.clients.page.site import launch, open_site
from tests.support.processes import require

expect.set_options(timeout=20_000)


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def chromium():
    program = require(*CHROMIUMS)
    async with async_playwright() as playwright:
        yield await launch(playwright, program)


@pytest.fixture(scope="module", autouse=True)
def one_pool_of_workers():
    """A node's own workers start cold and at a low priority. Beside several browsers that can take
    longer than a test waits for a stage, so the nodes of a module borrow the same ones."""
    workers = Workers()
    lent = SimpleNamespace(run=workers.run, close=lambda: None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hotcold_server.node.Workers", lambda **_: lent)
        yield
    workers.close()


@pytest_asyncio.fixture(loop_scope="session")
async def site(chromium):
    log_nothing()
    async with open_site(chromium) as opened:
        yield opened
