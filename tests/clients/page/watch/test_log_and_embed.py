import asyncio
import json
from contextlib import asynccontextmanager

from playwright.async_api import expect

from hotcold_protocol.client.fetch import fetch
from tests.clients.page.site import DESKTOP, SMALL_PHONE, in_browser
from tests.clients.page.test_every_screen import audit

pytestmark = in_browser

FITS = """() => {
    const { bottom, right } = document.querySelector(".set").getBoundingClientRect();
    return bottom <= innerHeight + 1 && right <= innerWidth + 1;
}"""


async def duel(site):
    game = await (await site.client("Ben")).create(seats=2, countdown_seconds=0)
    return game, await (await site.client("Cy")).join(game.code)


async def test_the_log_view_keeps_an_open_rounds_secret_and_links_to_a_moment(site):
    ben, cy = await duel(site)
    await ben.guess(63)
    fan = await site.visit(f"m/{ben.code}", viewport=DESKTOP)
    await fan.follow("Log")
    events = fan.page.get_by_label("Events")
    picked = events.locator("[aria-current=true]")
    await expect(picked).to_contain_text("5 clue")
    await ben.guess(37)
    await expect(picked).to_contain_text('hunts.Ben.status "playing" → "found"')
    await expect(picked).to_be_in_viewport(ratio=0.99)
    shown = [json.loads(text) for text in await events.locator("pre").all_inner_texts()]
    exported = await fetch(site.server, f"/api/matches/{ben.code}/events")
    assert shown == [json.loads(line) for line in exported.splitlines()]
    assert not {"value", "possible", "secret", "salt", "hidden"} & {k for e in shown for k in e}
    await expect(fan.main.locator(".stage")).not_to_contain_text("37")
    assert await audit(fan.page) == []

    await fan.press("5 clue")
    await expect(fan.main.locator(".runner[data-status=found]")).to_have_count(0)
    await cy.guess(20)
    await fan.sees("event 5 of 7")
    await fan.press("Link to this moment")
    link = await fan.page.locator("dialog pre").inner_text()
    assert link == f"{site.url}m/{ben.code}#replay=5"
    await fan.page.goto(link)
    await fan.sees("event 5 of 7", "Follow live")

    await cy.guess(37)
    await fan.page.set_viewport_size(SMALL_PHONE)
    await fan.page.reload()
    await fan.sees("event 5 of 10")
    await expect(fan.main.locator(".chip b")).to_have_text(["63"])
    await fan.unfold("Show the events")
    await expect(picked).to_contain_text('"value": 63')
    assert await audit(fan.page) == []


@asynccontextmanager
async def blog(html):
    """Another origin, whose one page is this HTML."""

    async def answer(reader, writer):
        await reader.read(65536)
        writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + html.encode())
        writer.close()

    server = await asyncio.start_server(answer, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    finally:
        server.close()


async def test_an_embed_in_another_sites_page_is_live_then_a_replay_and_nobodys(site):
    # The blog is on the same host, so its frames get the storage that holds Ana's identity.
    ben = await (await site.client("Ben")).create(seats=2, countdown_seconds=0)
    ana = await site.visit(f"{site.server}/m/{ben.code}", root="http://127.0.0.1:")
    await ana.press("Join the match")
    await ana.guess(63, 37)
    source = f"{site.server}/embed/{ben.code}"
    html = f'<iframe src="{source}#log" width="320" height="200"></iframe>'
    async with blog(f'{html}<iframe src="{site.server}/m/{ben.code}"></iframe>') as address:
        reader = await ana.page.context.new_page()
        async with reader.expect_console_message(lambda said: "frame-ancestors" in said.text):
            await reader.goto(address)
        site.faults[:] = [one for one in site.faults if "frame-ancestors" not in str(one)]
    frame = next(one for one in reader.frames if "/embed/" in one.url)
    await expect(frame.locator(".runner[data-status=found]")).to_have_count(1)
    await expect(frame.locator(".chip b, button, input, a:not([target])")).to_have_count(0)
    await frame.wait_for_function(FITS)
    await ben.guess(37)
    await expect(frame.locator("h1")).to_have_text("Ben wins")

    await ana.press("Embed")
    await expect(ana.page.locator("dialog .warning").first).to_contain_text("rematch")
    async with blog(await ana.page.locator("dialog pre").inner_text()) as address:
        await reader.goto(address)
    frame = reader.frame_locator("iframe")
    await expect(frame.locator(".bill")).to_contain_text("Replay")
    await expect(frame.locator(".secret-number")).to_contain_text("37")
    await reader.frames[1].wait_for_function(FITS)
