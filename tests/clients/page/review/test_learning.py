from playwright.async_api import expect

from hotcold_protocol.rules.game.clues import FIXED_BANDS, hint
from tests.clients.page.site import SMALL_PHONE, in_browser
from tests.support.games import table

pytestmark = in_browser


async def test_a_wasted_guess_is_tried_again_and_the_records_chart_the_first_try(site):
    ana = await site.visit()
    await ana.guess(50, 25, 37)
    await ana.follow("Review")
    await expect(ana.button("Try that again")).to_have_count(2)
    await ana.button("Try that again").first.click()
    await expect(ana.page.get_by_label("The clues until then").locator("b")).to_have_text(["50"])
    await expect(ana.main).not_to_contain_text("best guess 29")
    box = ana.page.get_by_label("Guess instead")
    await expect(box).to_be_focused()
    for typed, answer in [("x", "whole number"), ("50", "had been tried"), (" 29", "29: Best")]:
        await box.fill(typed)
        await box.press("Enter")
        await ana.sees(answer)
    await ana.page.goto("./#records")
    await expect(ana.page.get_by_role("img", name="Lately 71%")).to_be_visible()

    # The 100 tells nothing, so the guess after it has the same answer.
    await ana.follow("hotcold: home")
    await ana.guess(50, 100, 37)
    await ana.follow("Review")
    await expect(ana.main.get_by_text("best guess 29")).to_have_count(2)
    await ana.button("Try that again").first.click()
    await expect(ana.main).not_to_contain_text("best guess 29")


async def test_help_teaches_halving_and_the_heat_with_the_games_own_clues(site):
    ana = await site.visit(viewport=SMALL_PHONE)
    await ana.press("Help")
    await ana.press("Learn the two tricks")
    lesson = ana.page.get_by_role("dialog", name="Learn by playing")
    says = lesson.get_by_role("status")

    async def tap(*values):
        for value in values:
            await lesson.get_by_role("button", name=str(value), exact=True).press("Enter")

    await tap(3)
    await expect(says).to_contain_text("The middle, 8, would have left 7")
    await tap(9, 12, 14, 13)
    await expect(says).to_contain_text("Found in 5")
    await ana.press("Next")
    last, close = (lesson.get_by_role("button", name=name) for name in ("100", "Close"))
    await expect(close).to_be_in_viewport(ratio=1)
    key, bar = await last.bounding_box(), await close.bounding_box()
    assert key["y"] + key["height"] <= bar["y"]
    await tap(50)
    await expect(says).to_contain_text("25–39 away from 50")
    await tap(40)
    await expect(says).to_contain_text("leaves 11–25")
    await tap(18, 15, 13, 14)
    await expect(says).to_contain_text("Found in 5")

    starts = [1, *(far + 1 for _, far in FIXED_BANDS)]
    scale = [{"name": name, "from": at} for (name, _), at in zip(FIXED_BANDS, starts, strict=False)]
    pairs = [(secret, 45) for secret in range(1, 101)]
    clues = await ana.call("start/lesson.js", "told", *([*pair, scale] for pair in pairs))
    rules = [hint(table("ana").state.settings, *pair, None) for pair in pairs]
    assert [(clue["direction"], clue.get("temperature")) for clue in clues] == [
        (told.direction, told.temperature) for told in rules
    ]
