import asyncio

import pytest

from tests.server.archive.site import Site
from tests.support.terminal import Terminal


@pytest.mark.parametrize(("verb", "then"), [("play", "This match is over"), ("watch", "Ana")])
async def test_an_old_link_says_that_the_archive_is_away_and_opens_once_it_is_back(
    redis_server, tmp_path, running, verb, then
):
    async with Site(redis_server, f"sqlite:///{tmp_path}/archive.sqlite") as site:
        await site.start()
        code = await site.won(await site.player("Ana"))
        await site.an_hour_later()
        with site.archive_away():
            ben = running(Terminal(verb, code, "--server", site.url))
            await asyncio.to_thread(ben.see, "(?s)archive, which is unavailable.*Still trying")
        await asyncio.to_thread(ben.see, then)
