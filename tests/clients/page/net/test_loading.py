"""What a visit asks the server for. `python -m bench.loading` times it."""

import io
from urllib.parse import urljoin

from PIL import Image

from tests.clients.page.site import TOUCH, in_browser

pytestmark = in_browser

BUDGET = 75_000


async def transfers(visitor):
    """The bytes on the wire for each file that did not come from the browser's cache."""
    entries = await visitor.page.evaluate(
        """["navigation", "resource"]
            .flatMap((type) => performance.getEntriesByType(type))
            .map((entry) => [entry.name, entry.transferSize])"""
    )
    return {url: size for url, size in entries if size}


async def test_the_first_load_is_under_75_kb_to_the_end_of_a_game(site):
    ana = await site.visit(**TOUCH)
    await ana.guess(50, 37)
    await ana.sees("Best score")
    sent = await transfers(ana)
    print(f"first load: {sum(sent.values()):,} bytes in {len(sent)} requests")
    assert any(url.endswith("/main.js") for url in sent)
    assert sum(sent.values()) < BUDGET


async def test_an_invitation_takes_few_requests_and_a_second_visit_only_the_page(site):
    game = await (await site.client()).create(seats=2)
    ana = await site.visit(f"m/{game.code}")
    await ana.button("Join the match").wait_for()
    cold = await transfers(ana)
    print(f"invitation: {sum(cold.values()):,} bytes in {len(cold)} requests")
    assert 3 < len(cold) <= 10

    again = await ana.tab(f"m/{game.code}")
    await again.button("Join the match").wait_for()
    assert list(await transfers(again)) == [again.page.url]


async def test_the_manifest_installs_the_first_screen_with_its_icons(site):
    ana = await site.visit("m/ABC234")
    session = await ana.page.context.new_cdp_session(ana.page)
    read = await session.send("Page.getAppManifest")
    manifest = read["manifest"]
    assert read["errors"] == []
    assert manifest["startUrl"] == manifest["scope"] == manifest["id"] == site.url
    assert manifest["display"] == "kStandalone"
    sizes = set()
    for name in ("icon-192.png", "icon-512.png"):
        assert name in read["data"]
        address = urljoin(read["url"], name).replace(site.url, f"{site.server}/")
        sizes.add(Image.open(io.BytesIO(await (await ana.page.request.get(address)).body())).size)
    assert sizes == {(192, 192), (512, 512)}
