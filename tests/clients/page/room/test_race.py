"""The lobby sets a race, and the host's page starts it."""

from playwright.async_api import expect

from hotcold_protocol.rules.room.succession import PATIENCE_MS
from hotcold_protocol.wire import commands as c
from tests.clients.page.site import SMALL_PHONE, in_browser

pytestmark = in_browser

# Playwright keeps every page visible, so another app is a flag that the test sets.
CAN_HIDE = 'Object.defineProperty(document, "hidden", { get: () => Boolean(window.away) })'
SWITCH_APPS = (
    '(away) => { window.away = away; document.dispatchEvent(new Event("visibilitychange")) }'
)
ROWS = "all => new Set(all.flatMap((one) => [...one.getClientRects()].map(({ y }) => y))).size"


async def test_a_race_waits_for_its_maker_who_can_change_it_and_its_rematch(site):
    ana = await site.visit(script=CAN_HIDE)
    await ana.press("Race a friend")
    await ana.sees("Rush: first to 5")
    await ana.unfold("Change the race")
    await ana.choose("Duel")
    await ana.sees("Duel: 3 rounds, with 120 seconds a round")
    await expect(ana.voice).to_contain_text("Duel: 3 rounds")
    await ana.choose("1$", "Spectators see the clues live")
    ben = await site.visit(f"m/{ana.code}")
    await expect(ben.main.locator(".offer")).to_contain_text("Spectators see every clue live")
    await ben.sees("Duel: fewest guesses")
    await ben.press("Join the match")
    await ana.sees("2 of 2")
    await ana.page.evaluate(SWITCH_APPS, True)
    await ana.unfold("Change the race")
    await ben.sees("The match begins when the host starts it")
    log = await (fan := await site.client()).watch(ana.code)
    await fan.request(c.Ping())
    assert (log.state.round, log.state.settings.rounds) == (None, 1)

    await ana.page.evaluate(SWITCH_APPS, False)
    await ben.sees("Starting in", "Spectators see every clue live")
    await expect(ben.box).to_be_visible()
    await ben.press("Leave")
    await expect(ben.page.get_by_role("dialog")).to_contain_text("rank below whoever stays")
    await ben.confirm("Leave")
    await ana.sees("left before the end", "You win", "Matches won")
    await ana.page.set_viewport_size(SMALL_PHONE)
    assert await ana.main.locator(".tabs a").evaluate_all(ROWS) == 1
    for name in await ana.main.locator(".tally bdi").all():
        assert await name.evaluate(f"name => ({ROWS})([name])") == 1
    await ana.press("Change the race")
    await ana.choose("Rush")
    await ana.sees("Rush: first to 5")


async def test_a_bot_race_is_live_for_spectators_in_one_press(site):
    site.offset = 0
    ana = await site.visit()
    await ana.press("Race a friend")
    await ana.press("Race a bot, live for spectators")
    rival = ana.page.get_by_label("Rivals")
    await expect(rival.locator(".mark")).to_have_text("bot")
    log = await (await site.client()).watch(ana.code)
    assert log.state.settings.spectators_see == "everything"
    await expect(ana.page.get_by_label("Score").get_by_label("Connection good")).to_have_count(1)


async def test_starting_without_a_stranger_is_offered_only_once_it_works(site):
    ana = await site.visit("./#quick")
    await ana.sees("Looking for a rival")
    ben = await site.client("Ben")
    game = await ben.quick(rush=True)
    await ana.sees("Get ready")
    for number in range(1, 6):
        site.ahead_ms += 3000
        await ben.request(c.Guess(game.code, number, 37))
    await ana.press("Rematch")
    await ana.sees("Who is here: 1 of 2")
    await expect(ana.button("Start without them")).to_have_count(0)
    await site.put_forward(PATIENCE_MS, ana)
    await ana.press("Start without them")
    await ana.sees("Get ready")
