"""A phone's own keypad, on the smallest screen."""

from playwright.async_api import expect

from tests.clients.page.site import TOUCH, in_browser

pytestmark = in_browser

# Whether each of these lies whole in the window, with nothing drawn over it.
HIDDEN = """(selectors) => selectors.filter((selector) => {
    const element = document.querySelector(selector);
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [top + 1, bottom - 1].some(
        (y) => !element.contains(document.elementFromPoint((left + right) / 2, y))
    );
})"""

# Looks in the same frame that takes the keys away, so that a busy machine cannot make it late.
WHAT_REPLACES_THE_KEYS = """() => {
    const spots = [...document.querySelectorAll(".keypad button")]
        .map((key) => key.getBoundingClientRect());
    window.beneath = new Promise((resolve) => new MutationObserver(() => {
        if (document.querySelector(".keypad")) return;
        resolve(spots.map(({ x, y }) => document.elementFromPoint(x + 20, y + 20).className));
    }).observe(document.body, { childList: true, subtree: true }));
}"""


async def test_a_rush_is_played_on_the_keypad_with_everything_in_view(site):
    ben = await (await site.client("Ben")).create(
        seats=2, format="sprint", first_to=1, countdown_seconds=0
    )
    ana = await site.join(ben, **TOUCH)
    await expect(ana.box).to_have_attribute("inputmode", "none")
    keys = await ana.page.get_by_label("Keypad").bounding_box()
    await ana.tap(5, 6, "Delete", 5, "Guess")
    await expect(ana.history).to_have_text(["55"])
    await ana.page.keyboard.type("20\n")
    await expect(ana.history).to_have_text(["55", "20"])
    await ana.tap(5, 5, "Guess")
    await ana.sees("Already tried")
    parts = [".tug", ".clue", ".line", ".possible-words", ".chips", ".hint", "#guess", ".keypad"]
    assert await ana.page.evaluate(HIDDEN, parts) == []
    assert await ana.page.get_by_label("Keypad").bounding_box() == keys

    # A refused number is typed over, and two thumbs may be down at once.
    touch = await ana.page.context.new_cdp_session(ana.page)
    thumbs = [
        {"id": id, "x": keys["x"] + keys["width"] * across, "y": keys["y"] + 20}
        for id, across in enumerate([0.8, 0.2])
    ]
    for type, points in [("Start", thumbs[:1]), ("Start", thumbs), *(("End", [t]) for t in thumbs)]:
        await touch.send(
            "Input.dispatchTouchEvent", {"type": f"touch{type}", "touchPoints": points}
        )
    await expect(ana.box).to_have_value("31")

    await ana.page.evaluate(WHAT_REPLACES_THE_KEYS)
    await ben.guess(37)
    assert set(await ana.page.evaluate("beneath")) == {"keys-cover"}
    await ana.button("Rematch").tap()
    await ana.sees("Who is here")


async def test_a_screen_reader_and_a_range_below_zero(site):
    ana = await site.visit(**TOUCH)
    await ana.change_game("Hi-Lo", "Custom")
    await ana.page.get_by_label("From", exact=True).fill("900")
    await ana.sees("“From” must be below “To”", "… to …")
    await ana.type(5)
    await expect(ana.page.get_by_label("Notice")).to_be_visible()
    await ana.button("Change the sign of “From”").tap()
    await ana.box.fill("")
    # A screen reader presses a key with a click, and no finger.
    for digit in "864":
        await ana.key(digit).dispatch_event("click")
    await expect(ana.voice).to_contain_text("864")
    await ana.page.get_by_label("Change the sign", exact=True).tap()
    await ana.tap("Guess")
    await ana.sees("Hi-Lo −900 to 500", "You found it in 1 guess", "−864")
    assert await ana.page.get_by_label("Notice").count() == 0
