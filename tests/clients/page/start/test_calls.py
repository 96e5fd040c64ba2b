"""What waits for a player reaches them on any screen, device and node, and goes when it is over.

Ana's phone is on one node. Her laptop, and Ben, are on the other.
"""

import json
import re

import pytest_asyncio
from playwright.async_api import expect

from hotcold_protocol.rules.tournaments.systems.ladder import CHALLENGE_MS
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.tournaments.commands import EndTournament
from hotcold_server.redis import keys
from hotcold_server.storage import StoreConfig
from tests.clients.page.site import DESKTOP, SMALL_PHONE, Site, in_browser
from tests.clients.page.tournaments.test_tournaments import look

pytestmark = in_browser

AT_ONCE = {"countdown_seconds": 0}


@pytest_asyncio.fixture(loop_scope="session")
async def far(redis_server, site):
    """A second node, with `site` moved to the same Redis."""
    await site.stop()
    far = Site(site.browser, site.stack)
    far.faults = site.faults
    for node in (site, far):
        await node.start(StoreConfig(redis=redis_server.url))
    site.stack.push_async_callback(far.stop)
    return far


def as_player(client, **saved):
    kept = json.dumps(json.dumps({"token": client.token, "name": client.name, **saved}))
    return f"if (location.host) localStorage['hotcold:1:/'] ??= {kept}"


def waiting(device):
    return device.page.get_by_label("Waiting for you")


class Ana:
    @classmethod
    async def arrives(cls, site, far):
        self = cls()
        self.nodes, self.client = (site, far), await site.client("Ana")
        script = as_player(self.client)
        self.phone = await site.visit("./#records", script=script, viewport=SMALL_PHONE)
        self.laptop = await far.visit(script=script, viewport=DESKTOP)
        self.devices = self.phone, self.laptop
        for device in self.devices:
            await device.sees("Online")
        return self

    async def is_called(self, words, name, timed=False):
        """On both devices, then in the title and aloud, and again after a reload."""
        for device in self.devices:
            await expect(waiting(device)).to_contain_text(words)
            await expect(device.page).to_have_title(re.compile(words))
            await expect(device.voice).to_contain_text(words)
        await self.phone.page.reload()
        await expect(waiting(self.phone)).to_contain_text(words)
        await expect(waiting(self.phone).get_by_role("timer")).to_have_count(int(timed))
        await look(self.phone, f"call-{name}", audited=name == "table")

    async def is_left_alone(self):
        for device in self.devices:
            await expect(waiting(device)).to_have_count(0)
            await expect(device.page).not_to_have_title(re.compile(r"\. · hotcold"))

    async def waits(self, ms):
        for node in self.nodes:
            await node.put_forward(ms, *self.devices)


async def test_a_ladders_calls_and_its_place_in_the_list_and_the_history(site, far):
    ana, ben = await Ana.arrives(site, far), await far.client("Ben")
    ladder = await ben.create_tournament("ladder", game=AT_ONCE, name="<i>Office</i>")
    await ladder.enter()
    hers = await ana.client.enter(ladder.code)
    await ana.laptop.sees("Your tournaments", "<i>Office</i>")

    await ladder.challenge(ana.client.player)
    await ana.is_called("Ben challenges you", "challenge", timed=True)
    await look(ana.laptop, "call-first-screen", audited=False)
    await ana.laptop.press("Decline")
    await ana.is_left_alone()

    await hers.challenge(ben.player)
    await ladder.cancel_challenge(ana.client.player)
    await ana.is_called("Ben declined your challenge", "declined")
    await ana.phone.press("Dismiss")
    await ana.is_left_alone()

    await ladder.challenge(ana.client.player)
    await ana.waits(CHALLENGE_MS)
    await ana.is_called("You missed a challenge from Ben", "lapsed")

    await hers.challenge()
    await ladder.challenge()
    await ana.is_called("Your table is ready. You face Ben", "table", timed=True)
    await ana.phone.follow("hotcold: home")
    await expect(waiting(ana.phone)).to_contain_text("Your table is ready")
    await look(ana.phone, "call-two", audited=False)
    await ana.phone.press("Dismiss")
    await ladder.sit()
    await ana.waits(60_000)
    await ana.is_called("You missed your table with Ben", "missed")
    await ana.laptop.press("Dismiss")
    await ana.is_left_alone()

    await ana.phone.guess(50)
    await ladder.challenge(ana.client.player)
    await ana.phone.press("Accept")
    await ana.phone.sees("Waiting for Ben")
    await ana.is_left_alone()

    await ben.request(EndTournament(ladder.code))
    await expect(ana.laptop.page.get_by_label("Your tournaments")).to_have_count(0)
    await ana.laptop.follow("Your records")
    await ana.laptop.sees("<i>Office</i>", "place 1 of 2")
    await ana.laptop.follow("Standings")
    await expect(ana.laptop.page.get_by_role("heading", name="<i>Office</i>")).to_be_visible()


async def test_a_rooms_calls(site, far):
    ana, ben = await Ana.arrives(site, far), await far.client("Ben")
    hers = await ana.client.create(seats=2, hold_start=True, **AT_ONCE)
    his = await ben.join(hers.code)
    await ana.is_called("Everybody is here", "ready")
    await hers.start()
    await ana.is_called("Your match has started", "started", timed=True)
    await ana.phone.press("Go to it")
    await ana.is_left_alone()
    await ana.phone.type(37)
    await his.guess(37)
    await his.until(lambda state: state.ended)

    await ana.phone.follow("hotcold: home")
    his = await ben.rematch(his)
    await ana.is_called("Ben wants a rematch", "rematch")
    await ana.waits(61_000)
    await ben.request(c.TakeOver(his.code))
    await ana.is_called("Ben asks to take over your room", "host", timed=True)
    await ana.laptop.press("I’m here")
    await his.until(lambda state: not state.call)
    assert his.state.host == ana.client.player
    await ana.laptop.press("Go to it")
    await ana.laptop.press("Join the match")
    await his.until(lambda state: state.round)
    await ana.laptop.guess(50)
    await ana.is_left_alone()


async def test_the_first_screen_follows_what_the_player_does_elsewhere(site, far, redis_server):
    ana = await site.client("Ana")
    cup = await ana.create_tournament("swiss")
    await ana.enter((other := await (await site.client()).create_tournament("ladder")).code)
    await ana.request(c.GetOpen())
    # Only her browser knows of them now.
    lists = (
        keys.key(keys.partition(ana.player), name, ana.player) for name in ("entered", "places")
    )
    redis_server.client.delete(*lists)
    untouched = await ana.create()
    for node in (site, far):
        await node.put_forward(3_600_000)
    remembered = [{"code": code, "title": "Old"} for code in (cup.code, "TGONE22", other.code)]
    laptop = await far.visit(script=as_player(ana, tournaments=remembered))
    await laptop.sees("Swiss", "Ladder", "One try, and the same for everyone")
    await laptop.page.wait_for_function("!localStorage['hotcold:1:/'].includes('tournaments')")

    daily = await ana.daily()
    await laptop.sees("Started: carry on")
    for value in (50, 37):
        await daily.guess(value)
    await laptop.sees("Found today in 2 · Streak 1")
    await look(laptop, "first-screen", audited=False)

    await laptop.guess(37)
    await laptop.follow("hotcold: home")
    await laptop.guess(50)
    await laptop.follow("hotcold: home")
    streak = laptop.page.get_by_label("Your records in this mode").locator("dd").last
    await expect(streak).to_have_text("1")
    await laptop.follow("Your records")
    matches = laptop.main.locator("dd").first
    await expect(matches).to_have_text("2")
    await laptop.follow("hotcold: home")
    await laptop.press("Leave Classic")
    await laptop.confirm("Leave")
    await expect(streak).to_have_text("0")
    await laptop.page.go_back()
    await expect(matches).to_have_text("3")
    assert [row.match for row in await ana.open_matches()] == [untouched.code]

    for node in (site, far):
        await node.put_forward(86_400_000, laptop)
    await laptop.follow("hotcold: home")
    await laptop.sees("Not played today · Streak 1")
