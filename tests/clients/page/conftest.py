from types import SimpleNamespace

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from hotcold_server.logs import log_nothing
from hotcold_server.workers import Workers
from tests.clients.page.site import launch, open_site
from tests.support.processes import require

expect.set_options(timeout=20_000)


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def chromium():
    program = require("chromium", "chromium-browser", "google-chrome")
    async with async_playwright() as playwright:
        yield await launch(playwright, program)


@pytest.fixture(scope="package")
def lent_workers():
    """One pool for every test's node. A node's own start cold and at a low priority, which beside
    several browsers can take longer than a test waits for a stage."""
    workers = Workers()
    yield SimpleNamespace(run=workers.run, close=lambda: None)
    workers.close()


@pytest_asyncio.fixture(loop_scope="session")
async def site(chromium, lent_workers, monkeypatch):
    log_nothing()
    monkeypatch.setattr("hotcold_server.node.Workers", lambda **_: lent_workers)
    async with open_site(chromium) as opened:
        yield opened
