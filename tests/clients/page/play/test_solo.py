import re

from playwright.async_api import expect

from tests.clients.page.site import in_browser

pytestmark = in_browser

COUNT_NOTES = """
    window.notes = [];
    const { start } = OscillatorNode.prototype;
    OscillatorNode.prototype.start = function (at) {
        notes.push(this.frequency.value);
        start.call(this, at);
    };
"""


async def test_the_worked_example_by_keyboard_alone_over_plain_http(site):
    ana = await site.visit()
    keys = ana.page.keyboard
    assert await ana.page.evaluate("[isSecureContext, crypto.subtle, navigator.clipboard]") == [
        False,
        None,
        None,
    ]
    await expect(ana.box).to_be_focused()
    await keys.type("50\n")

    await ana.sees(
        "Too high, go lower", "Warm", "13–24 away", "By direction alone: 1–49 · 49 numbers left"
    )
    await expect(ana.main.locator(".clue[data-heat=warm] .arrow")).to_have_text("↓")
    await expect(ana.page.get_by_label("Heat 3 of 5")).to_be_visible()
    await expect(ana.page.get_by_label("9 attempts left").locator("[data-spent]")).to_have_count(1)
    await expect(ana.history).to_have_text(["50"])
    await expect(ana.main.locator(".possible")).to_have_attribute("style", "left: 0%; width: 49%;")
    await expect(ana.voice).to_have_text("50 is too high, go lower. Warm. 9 attempts left.")

    await keys.type("25\n")
    await ana.sees("Too low, go higher", "Hot", "By direction alone: 26–49 · 24 numbers left")
    assert "Fair play" not in await ana.main.inner_text()
    await keys.type("37\n")
    await ana.sees("You found it in 3 guesses", "Fair play verified")
    await expect(ana.main.locator(".bests dd")).to_have_text(["870", "3", "1"])

    await expect(ana.button("Play again")).to_be_focused()
    await keys.press("Enter")
    await expect(ana.box).to_be_focused()
    await ana.sees("10 attempts left")


async def test_each_guessing_mode_is_played_to_its_end(site):
    ana = await site.visit()
    for choices, misses, told, end in [
        (["Casual"], [50], "Still possible: 26–37", "980"),
        (["Expert"], [50], "6 attempts left", "1,020"),
        (["Hi-Lo", "1–1,000"], [0, 500], "2 guesses so far, no limit", "in 3 guesses"),
        (["Warm-cold", "1–100$"], [90, 40], "Warmer than before", "in 3 guesses"),
        (["Both", "Challenge"], [40, 90], "go lower · colder than before", "in 3 guesses"),
    ]:
        await ana.change_game(*choices)
        await ana.guess(*misses)
        await ana.sees(told)
        await ana.guess(37)
        await ana.sees(end, "Fair play verified")
        await ana.follow("hotcold: home")


async def test_a_challenge_shows_its_limit_first_and_a_loss_shows_the_closest_guess(site):
    ana = await site.visit()
    await ana.change_game("Hi-Lo", "1–10$", "Challenge")
    await ana.sees("Only 4 attempts")
    await ana.guess(1, 2, 9, 3)
    await ana.sees("You did not find it")
    await expect(ana.main.locator(".reveal .value")).to_have_text("7")
    await expect(ana.main.locator(".reveal dd")).to_have_text("9")


async def test_reverse_takes_keys_and_buttons_and_starts_over_when_no_number_fits(site):
    ana = await site.visit()
    await ana.change_game("Reverse", "1–10$")
    await ana.press("I have one")
    for asked, key in [(5, "ArrowUp"), (8, "ArrowDown"), (6, "ArrowDown")]:
        await ana.sees(f"Is it {asked}?", "at most 4 tries")
        await ana.page.keyboard.press(key)
    await ana.sees("No number fits")
    await ana.press("Start over")
    await ana.press("Too high")
    await ana.sees("Is it 2?", "Still possible: 1–4")
    await ana.page.keyboard.press("Enter")
    await ana.sees("The computer found it in 2 tries")


async def test_a_number_that_does_not_count_says_why_and_keeps_the_focus(site):
    ana = await site.visit()
    await ana.guess(50)
    for typed, why in [
        ("4.5", "Whole numbers only"),
        ("", "Type one whole number"),
        (" ０５０ ", "Already tried, so it cost nothing: 50 is too high"),
        ("101", "101 is outside the range 1 to 100"),
    ]:
        await ana.box.fill(typed)
        await ana.press("Guess")
        await ana.sees(why, "9 attempts left")
        await expect(ana.voice).to_contain_text(why)
        await expect(ana.box).to_be_focused()
        await expect(ana.box).to_have_value(typed)


async def test_giving_up_asks_first_and_breaks_the_streak(site):
    ana = await site.visit()
    await ana.guess(37)
    await ana.press("Play again")
    await ana.press("Give up")
    await ana.confirm("Cancel")
    await ana.guess(40)
    await ana.press("Give up")
    await ana.confirm("Give up")
    await ana.sees("You did not find it")
    await expect(ana.main.locator(".bests dd")).to_have_text(["1,090", "1", "0"])


async def test_an_open_game_with_no_guess_in_it_costs_nothing(site):
    ana = await site.visit()
    await ana.guess(37)
    await ana.press("Play again")
    await ana.sees("10 attempts left")
    await ana.follow("hotcold: home")
    await ana.sees("Change game")
    await ana.guess(37)
    await expect(ana.main.locator(".bests dd")).to_have_text(["1,090", "1", "2"])

    await ana.page.goto(f"{ana.page.url.partition('/m/')[0]}/#leaderboard")
    await ana.sees("You: rating 6.00 over 2 rounds. Listed after 3 more.")
    await ana.page.goto(ana.page.url.replace("leaderboard", "records"))
    await ana.sees("Classic leaderboard: rating 6.00 over 2 rounds.", "lower is better")


async def test_motion_sound_and_the_timer_are_the_players_to_choose(site):
    ana = await site.visit(reduced_motion="no-preference", script=COUNT_NOTES)
    card = ana.main.locator(".clue")
    shakes = []
    for value in (38, 50, 99):
        await ana.guess(value)
        await expect(card).to_have_css("animation-name", "shake")
        shake = await card.evaluate("card => getComputedStyle(card).getPropertyValue('--shake')")
        shakes.append(int(shake.removesuffix("px")))
    assert shakes[0] < shakes[1] < shakes[2]
    assert await ana.page.evaluate("notes") == []

    await expect(ana.page.get_by_role("timer")).to_have_text(re.compile(r"\d:\d\d"))
    await ana.press("Hide timer")
    await ana.press("Sound off")
    await ana.page.reload()
    await ana.guess(98, 39)
    await expect(ana.page.get_by_role("timer")).to_have_count(0)
    cold, hot = await ana.page.evaluate("notes")
    assert cold < hot

    await ana.page.emulate_media(reduced_motion="reduce")
    await expect(card).to_have_css("animation-name", "none")
    await ana.guess(37)
    await expect(ana.main.locator(".celebration")).to_have_css("display", "none")
    await ana.page.emulate_media(reduced_motion="no-preference")
    await expect(ana.main.locator(".celebration")).to_be_visible()
