"""One press is one act, and a guess never vanishes."""

from playwright.async_api import expect

from hotcold_protocol.wire import commands as c
from tests.clients.page.relay import Relay
from tests.clients.page.site import in_browser

pytestmark = in_browser

# Both taps are made inside the page, so that a busy machine cannot stretch the gap between them.
DOUBLE_TAP = """async (control) => {
    const { x, y, width, height } = control.getBoundingClientRect();
    const at = { clientX: x + width / 2, clientY: y + height / 2, detail: 1, bubbles: true };
    const tap = () => document.elementFromPoint(at.clientX, at.clientY)
        .dispatchEvent(new MouseEvent("click", { ...at, cancelable: true }));
    tap();
    await new Promise((resume) => setTimeout(resume, 250));
    tap();
}"""


async def test_a_held_enter_stops_at_the_result(site):
    ana = await site.visit()
    await ana.guess(50)
    code = ana.code
    await ana.box.fill("37")
    await ana.page.keyboard.down("Enter")
    await expect(ana.button("Play again")).to_be_focused()
    for _ in range(5):
        await ana.page.keyboard.down("Enter")
    await ana.page.keyboard.up("Enter")
    await ana.follow("Review")
    await ana.sees("Accuracy")
    assert ana.code == code


async def test_a_double_tap_acts_once_whatever_comes_up_under_it(site):
    ana = await site.visit()
    await ana.guess(50)
    await ana.box.fill("25")
    await ana.button("Guess").evaluate(DOUBLE_TAP)
    await ana.box.press("Enter")
    await expect(ana.history).to_have_text(["50", "25"])
    await expect(ana.main.locator(".hint")).to_be_empty()
    await ana.guess(37)

    await ana.follow("hotcold: home")
    await ana.change_game("Reverse")
    await ana.press("I have one")
    await ana.button("Too low").evaluate(DOUBLE_TAP)
    await ana.sees("Is it 75?")
    await ana.press("Correct")
    await ana.sees("found it in 2 tries")


async def test_the_spot_stays_covered_as_a_dialog_closes(site):
    ana = await site.visit()
    await ana.press("Help")
    beneath = """(button) => {
        button.scrollIntoView();
        const { x, y } = button.getBoundingClientRect();
        const tap = { bubbles: true, detail: 1, clientX: x + 5, clientY: y + 5 };
        button.dispatchEvent(new MouseEvent("click", tap));
        return document.elementFromPoint(tap.clientX, tap.clientY).className;
    }"""
    assert await ana.button("Close").evaluate(beneath) == "press-cover"


async def test_a_stalled_guess_is_marked_and_outlives_a_reload(site):
    async with Relay(site) as network:
        ana = await site.visit(root=network.url)
        await ana.guess(50)
        network.loses_requests = True
        await ana.type(25)
        await ana.sees("Sending 25", "No answer yet")
        network.cut()
        await ana.page.goto("about:blank")
        network.mend()
        await ana.page.go_back()
        await expect(ana.history).to_have_text(["50", "25"])


async def test_the_page_is_busy_from_a_press_on_a_link_until_its_screen_is_there(site):
    async with Relay(site) as network:
        ana = await site.visit(root=network.url)
        await ana.guess(50)
        await ana.follow("hotcold: home")
        await ana.sees("Your open matches")
        network.loses_requests = True
        link = ana.page.get_by_role("link", name="Carry on")
        assert await link.evaluate("link => (link.click(), page.ariaBusy)") == "true"
        await ana.sees("Change game")
        network.cut()
        network.mend()
        await ana.guess(25)
        await expect(ana.history).to_have_text(["50", "25"])


async def test_a_guess_that_comes_too_late_says_so(site):
    async with Relay(site) as network:
        ben = await (await site.client()).create(
            seats=2, format="sprint", first_to=1, countdown_seconds=0
        )
        ana = await site.join(ben, root=network.url)
        await ana.guess(50)
        network.cut()
        await ana.type(25)
        await ben.guess(37)
        network.mend()
        await ana.sees("Your guess of 25 came too late, and did not count")


async def test_a_bot_that_was_cancelled_while_offline_is_not_asked_for(site):
    async with Relay(site) as network:
        ana = await site.visit("./#quick", root=network.url)
        await ana.sees("Steady bot")
        network.cut()
        await ana.sees("Reconnecting")
        await ana.press("Steady bot")
        await ana.follow("Cancel")
        await ana.sees("Change game")
        network.mend()
        await ana.sees("Online")
        await ana.follow("Quick match")
        await ana.sees("Looking for a rival")
        ben = await site.client("Ben")
        paired = await ben.request(c.Quick(rush=True))
        await ana.sees("Ben")
        assert ana.code == paired.match
