"""Makes the manual's pictures of the page, from games on a real node.

Run `python -m tests.clients.page.pictures`, with `stills`, `rush` or `knockout` to make only those.
"""

import asyncio
import secrets
import sys
import time
from io import BytesIO
from itertools import pairwise
from pathlib import Path

from PIL import Image
from playwright.async_api import async_playwright, expect

from bench.install import CHROMIUMS
from hotcold_clients.bots.levels import next_guess
from hotcold_server.logs import log_nothing
from tests.clients.page import tour
from tests.clients.page.site import DESKTOP, PHONE, TOUCH, launch, open_site
from tests.support.processes import require

IMAGES = Path(__file__).parents[3] / "docs/images"
FRAME_SECONDS = 0.08
SPEED = 1.25
LAST_FRAME_MS = 3000


async def photograph(target):
    return Image.open(BytesIO(await target.screenshot())).convert("RGB")


async def play(game, level):
    """A built-in bot's choices, at the pace of a person in a hurry."""
    seed = secrets.token_hex()
    async for turn in game.turns():
        await asyncio.sleep(0.9 + secrets.randbelow(900) / 1000)
        await game.guess(next_guess(level, turn, seed), round=turn.round)


async def rush(site):
    """Two bots play a Rush on random numbers. Its host never sat, so a view link shows it live."""
    site.offset = None
    host = await site.client()
    room = await host.create(seats=2, seat=False, format="sprint", first_to=3, countdown_seconds=2)
    link = (await room.share_view()).removeprefix(f"{site.server}/")
    look = {"viewport": {"width": 800, "height": 760}, "reduced_motion": "no-preference"}
    fan = await site.visit(link, color_scheme="dark", **look)
    await fan.sees("Who is here")
    bots = [await site.client(name, bot=True) for name in ("Ember", "Frost")]
    games = [await bot.join(room.code) for bot in bots]
    playing = asyncio.gather(*(play(game, "perfect") for game in games))
    stage = fan.page.get_by_label("Stage")
    await expect(stage.locator(".chip b").first).to_be_visible()
    clip = await stage.bounding_box()
    frames, times = [], []
    while not room.state.ended:
        times.append(time.monotonic())
        frames.append(await fan.page.screenshot(clip=clip))
        await asyncio.sleep(times[-1] + FRAME_SECONDS - time.monotonic())
    times.append(time.monotonic())
    await expect(stage.locator(".secret-number")).to_be_visible()
    # The stage is shorter once no round is on, and what lies below it must stay out of the picture.
    await stage.evaluate("stage => stage.style.marginBottom = '4rem'")
    clip["y"] = (await stage.bounding_box())["y"]
    frames.append(await fan.page.screenshot(clip=clip, animations="disabled"))
    await playing

    pictures = [Image.open(BytesIO(frame)).convert("RGB") for frame in frames]
    # One palette for all, so that only what changes between two frames is stored.
    palette = side_by_side(pictures[:: len(pictures) // 12 or 1]).quantize(
        255, Image.Quantize.MEDIANCUT
    )
    first, *rest = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in pictures)
    lengths = [1000 * (end - start) / SPEED for start, end in pairwise(times)]
    options = {"duration": [*lengths, LAST_FRAME_MS], "loop": 0, "optimize": True}
    first.save(IMAGES / "rush.gif", save_all=True, append_images=rest, **options)


async def knockout(site):
    """Eight bots play, and the wall is caught during a semi-final."""
    site.offset = None
    host = await site.client()
    cup = await host.create_tournament(
        "knockout", entrants=8, game={"format": "sprint", "first_to": 3}
    )
    wall = await site.visit(f"t/{cup.code}#projector", viewport={"width": 1280, "height": 720})

    async def compete(name):
        bot = await site.client(name, bot=True)
        async for table in (await bot.enter(cup.code)).tables():
            await play(table, "perfect")

    names = ("Ember", "Frost", "Cinder", "Sleet", "Flint", "Thaw", "Spark", "Hail")
    playing = asyncio.gather(*map(compete, names))
    await cup.until(lambda _: "Semi-final" in cup.board.headline)
    await expect(wall.page.get_by_label("Stage").get_by_text("Round 2").first).to_be_visible()
    await expect(wall.page.locator(".chip b").nth(3)).to_be_visible()
    (await photograph(wall.page)).save(IMAGES / "tournament-wall.png", optimize=True)
    await playing


def side_by_side(pictures, gap=16):
    width, height = pictures[0].size
    sheet = Image.new("RGB", (len(pictures) * (width + gap) - gap, height), "#ddd6ca")
    for place, picture in enumerate(pictures):
        sheet.paste(picture, (place * (width + gap), 0))
    return sheet


async def stops(site, walk, size, *wanted, **look):
    pictures = []
    async for name, visitor in walk(site, **look):
        if name in wanted:
            await visitor.page.set_viewport_size(size)
            await visitor.page.evaluate("scrollTo(0, 0)")
            pictures.append(await photograph(visitor.page))
        if len(pictures) == len(wanted):
            break
    return pictures


async def stills(site):
    home, review = await stops(site, tour.alone, PHONE, "home", "review", **TOUCH)
    (race,) = await stops(site, tour.rush, PHONE, "rush", **TOUCH)
    side_by_side([home, race, review]).save(IMAGES / "page-phone.png", optimize=True)
    (wall,) = await stops(site, tour.classroom, DESKTOP, "projector-stage")
    wall.save(IMAGES / "page-projector.png", optimize=True)


async def main():
    log_nothing()
    expect.set_options(timeout=20_000)
    async with async_playwright() as playwright:
        browser = await launch(playwright, require(*CHROMIUMS))
        for make in (stills, rush, knockout):
            if sys.argv[1:] and make.__name__ not in sys.argv:
                continue
            async with open_site(browser) as site:
                await make(site)


if __name__ == "__main__":
    asyncio.run(main())
