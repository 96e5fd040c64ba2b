import pytest_asyncio
from playwright.async_api import async_playwright, expect

from hotcold_server.logs import log_nothing
from tests.clients.page.site import launch, open_site
from tests.support.processes import require

expect.set_options(timeout=20_000)


@pytest_asyncio.fixture(scope="package", loop_scope="session")
async def chromium():
    program = require("chromium", "chromium-browser", "google-chrome")
    async with async_playwright() as playwright:
        yield await launch(playwright, program)


@pytest_asyncio.fixture(loop_scope="session")
async def site(chromium):
    log_nothing()
    async with open_site(chromium) as opened:
        yield opened
