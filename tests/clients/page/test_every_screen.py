import os
import re
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.clients.page.site import DESKTOP, SMALL_PHONE, TOUCH, WALL, in_browser
from tests.clients.page.tour import TOURS, rush

pytestmark = in_browser

ROOT = Path(__file__).parents[3]
AXE = ROOT / "clients/node_modules/axe-core/axe.min.js"

AUDIT = """async (rules) => {
    const options = { preload: false, resultTypes: ["violations"], ...rules };
    const { violations } = await axe.run(options);
    const faults = violations
        .filter(({ impact }) => ["serious", "critical"].includes(impact))
        .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
    for (const text of document.querySelectorAll("span[translate=no]")) {
        const broken = /^−?[\\d,]+$/.test(text.textContent) && text.getClientRects().length > 1;
        if (broken && !text.closest(".unseen")) faults.push(`broken number: ${text.textContent}`);
    }
    const { scrollWidth, clientWidth } = document.documentElement;
    return scrollWidth > clientWidth ? [...faults, "wider than the window"] : faults;
}"""


async def audit(page, **rules):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run `npm ci` in clients/ first")
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE.read_text("utf-8"))
    return await page.evaluate(AUDIT, rules)


@pytest.mark.timeout(300)
@pytest.mark.parametrize("tour", TOURS)
async def test_axe_finds_nothing_serious_and_nothing_overflows(site, tour):
    found = {}
    async for name, visitor in tour(site, **(TOUCH if tour is rush else {})):
        page = visitor.page
        await page.set_viewport_size(WALL if "projector" in name else SMALL_PHONE)
        await page.emulate_media(color_scheme="light")
        found[name] = await audit(page)
        await page.set_viewport_size(DESKTOP)
        await page.emulate_media(color_scheme="dark")
        found[f"{name}, dark"] = await audit(page, runOnly=["color-contrast"])
    assert {name: faults for name, faults in found.items() if faults} == {}


async def test_the_audit_can_fail(site):
    ana = await site.visit()
    await ana.box.evaluate("box => box.after(document.createElement('button'))")
    assert [fault.split(":")[0] for fault in await audit(ana.page)] == ["button-name"]


async def test_each_address_in_the_manual_shows_what_the_manual_says(site):
    manual = (ROOT / "docs/page.md").read_text("utf-8")
    rows = re.findall(r"^\| `/(.*?)` \| (.*?) \|", manual, re.MULTILINE)
    assert len(rows) == 17
    game = await (await site.client()).create()
    await game.guess(37)
    ana = await site.visit()
    for address, words in rows:
        await ana.page.goto("./" + address.replace("CODE", game.code))
        shown = ana.main.get_by_text(words).or_(ana.main.get_by_label(words))
        await expect(shown.first).to_be_visible()
