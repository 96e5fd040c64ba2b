"""Midnight and the 24-hour close, on a server whose clock is put forward."""

from datetime import UTC, datetime

from playwright.async_api import expect

from hotcold_protocol.rules.game.clock import DAY_MS
from tests.clients.page.site import in_browser

pytestmark = in_browser


async def test_midnight_is_announced_closes_the_daily_number_and_brings_a_new_one(site):
    site.ahead_ms += DAY_MS - site.now() % DAY_MS - 10 * 60_000
    day = datetime.fromtimestamp(site.now() / 1000, UTC).date().isoformat()
    ben = await site.visit("./#daily")
    await ben.press("Open today’s number")
    await ben.guess(37)
    await ben.sees("Guesses needed today", "downloads leave out the number")
    await ben.press("Share result")
    await expect(ben.page.get_by_role("dialog")).to_contain_text(f"hotcold daily {day} ·")
    front = await ben.tab("./#daily")
    await front.sees("See today’s result", "Guesses needed today")
    ana = await site.visit("./#daily")
    await ana.press("Open today’s number")
    await ana.guess(50)
    await ana.sees(f"Daily number, {day}", "closes at midnight UTC, in")

    await site.put_forward(10 * 60_000, ana, ben, front)
    await ana.sees("The day ended at midnight UTC")
    await ben.sees(f"This was the number of {day}")
    await front.sees("Open today’s number", "Nobody has played today’s number yet")
    await ana.follow("Today’s number")
    await ana.press("Open today’s number")
    await ana.sees("10 attempts left")


async def test_a_game_left_for_a_day_closes_and_says_why(site):
    ana = await site.visit()
    await ana.guess(50)
    lobby = await site.visit(f"m/{(await (await site.client()).create(seats=2)).code}")
    await lobby.sees("Join the match")
    await site.put_forward(DAY_MS, ana, lobby)
    await ana.sees("abandoned", "24 hours with no move")
    await lobby.sees("closed before anyone played", "24 hours with no move")
    await ana.press("Play again")
    await ana.sees("10 attempts left")
