"""Translators, tabs left open across an upgrade, dark screens and silent speakers."""

from playwright.async_api import expect

from tests.clients.page.site import in_browser

pytestmark = in_browser

# As Chrome's translator does it: each text node gives way to two `font`s around a copy, at once and
# whenever one appears. This one's language has Z for every letter, and 0 for every digit.
TRANSLATOR = """() => {
    const translate = () => {
        const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
        const texts = [];
        while (walker.nextNode()) texts.push(walker.currentNode);
        for (const text of texts) {
            if (text.parentElement.closest("font, [translate=no]")) continue;
            const [outer, inner] = [0, 1].map(() => document.createElement("font"));
            inner.append(text.data.replace(/\\p{L}/gu, "Z").replace(/\\d/g, "0"));
            outer.append(inner);
            text.replaceWith(outer);
        }
    };
    translate();
    new MutationObserver(translate).observe(document.body, { childList: true, subtree: true });
}"""

COUNT_LOCKS = """
    window.locks = 0;
    (navigator.wakeLock ?? {}).request = async () => (locks++, { release: () => locks-- });
"""


async def test_a_translated_page_stays_right_and_keeps_its_names_numbers_and_codes(site):
    ben = await (await site.client("Ben")).create(seats=2, countdown_seconds=0)
    ana = await site.visit(f"m/{ben.code}")
    await ana.sees("Join the match")
    await ana.page.evaluate(TRANSLATOR)
    await ana.sees(f"{site.url}m/{ben.code}", "Ben")
    await expect(ana.main.locator(".code")).to_contain_text(ben.code)
    await ana.main.locator(".offer .primary").click()
    await ana.guess(1, 50)
    await expect(ana.main.locator(".clue .value")).to_have_text("50↓")
    await expect(ana.main.locator(".attempts")).to_have_text("8 ZZZZZZZZ ZZZZ")
    await expect(ana.box).to_be_focused()
    await ben.guess(37)
    await ana.guess(37)
    await expect(ana.main.locator(".reveal h2")).to_have_text("Ben ZZZZ")
    await expect(ana.voice).to_contain_text("Ben ZZZZ")


async def test_a_part_that_fails_to_load_says_so_and_a_reload_mends_it(site):
    ana = await site.visit()
    await ana.guess(37)
    await ana.sees("Best score")
    await ana.page.route("**/static-*/**", lambda route: route.abort())
    await ana.press("Share result")
    await ana.sees("Part of this page could not be loaded")
    await ana.follow("Review")
    await expect(ana.main).to_contain_text("could not be loaded")
    await ana.page.unroute("**/static-*/**")
    await ana.press("Reload")
    await ana.sees("Accuracy")


async def test_the_screen_stays_on_while_a_race_is_waited_for(site):
    game = await (await site.client()).create(seats=2)
    ana = await site.visit(f"m/{game.code}", root=f"{site.server}/", script=COUNT_LOCKS)
    await ana.sees("Join the match")
    assert await ana.page.evaluate("locks") == 1
    await expect(ana.page.locator("[property='og:title']")).to_have_count(1)
    await ana.follow("hotcold: home")
    await ana.sees("Change game")
    assert await ana.page.evaluate("locks") == 0
