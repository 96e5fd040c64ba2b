import pytest

from tests.clients.page.site import open_site
from tests.clients.page.webdriver import firefox, webkit


@pytest.mark.timeout(300)
@pytest.mark.parametrize("start", [firefox, webkit])
async def test_a_race_a_reload_and_a_replay(start, tmp_path):
    async with open_site(None) as site, start(tmp_path) as ana:
        ben = await (await site.client("Ben")).create(seats=2, countdown_seconds=0)
        await ana.goto(ben.link)
        await ana.press("Join the match")
        await ana.guess(50)
        await ana.sees("Too high, go lower", "9 attempts left")
        await ben.guess(25)
        await ana.sees("1 guess")

        await ana.reload()
        await ana.sees("1–49")
        await ana.guess(37)
        await ana.sees("You found it", "you see their clues")
        await ben.guess(30)
        await ben.guess(37)
        await ana.sees("You win", "Fair play verified")

        await ana.press("Replay")
        await ana.sees("Speed")
        await ana.press("Play")
        await ana.sees("The match is over")
