from playwright.async_api import expect

from hotcold_protocol.analysis.export.share import share_text
from hotcold_protocol.wire.commands import GetStats, SetName
from tests.clients.page.site import SMALL_PHONE, in_browser
from tests.support.games import table

pytestmark = in_browser


def duel():
    game = table("ana", "ben")
    game.guess("ana", 50, 37)
    game.guess("ben", 60, 20, 37)
    return game.export()


async def open_file(visitor, content):
    file = {"name": "game.jsonl", "mimeType": "text/plain", "buffer": content}
    await visitor.page.get_by_label("An exported match").set_input_files(file)


async def test_a_finished_matchs_link_is_its_replay(site):
    game = await (await site.client("Ben")).create()
    for value in (50, 25, 37):
        await game.guess(value)
    fan = await site.visit(f"m/{game.code}")
    chips = fan.main.locator(".chip b")
    await fan.sees("event 3 of 8", "100 possible")
    await fan.press("Step forward")
    await fan.press("Step forward")
    await expect(chips).to_have_text(["50", "25"])
    await fan.sees("7 possible", "guess")
    await expect(fan.voice).to_contain_text("25 is too low, go higher. Hot.")
    await fan.press("Step back")
    await expect(chips).to_have_text(["50"])
    await fan.page.get_by_label("Position").press("Home")
    await fan.sees("The match was created")
    await fan.choose("4×")
    await fan.page.set_viewport_size(SMALL_PHONE)
    await fan.press("Play")
    await expect(fan.main.locator(".replay")).to_be_in_viewport(ratio=0.99)
    await fan.sees("event 8 of 8", "Ben found it in 3 guesses", "Fair play verified")
    await expect(fan.button("Play")).to_be_visible()


async def test_the_review_judges_each_guess_and_charts_the_narrowing(site):
    game = await (await site.client("Ben")).create(seats=2, countdown_seconds=0)
    ana = await site.join(game)
    await ana.guess(50, 60, 37)
    await game.guess(37)
    await ana.follow("Review")
    await ana.sees("Accuracy", "Wasted", "60 was already ruled out", "3.65")
    await expect(ana.page.get_by_label("100, then 12, then")).to_be_visible()
    await ana.page.get_by_role("combobox", name="Player").select_option(label="Ben")
    await expect(ana.page.get_by_label("Each guess").locator("li")).to_have_count(1)
    await ana.sees("lucky")


async def test_the_result_is_copied_without_the_clipboard_api(site):
    ana = await site.visit()
    await ana.guess(90, 50, 37)
    game = await (await site.client()).watch(ana.code)
    await ana.press("Share result")
    await ana.confirm("Copy")
    await expect(ana.button("Copied")).to_be_visible()
    await expect(ana.voice).to_contain_text("Copied")
    # The page is left first: its timers would throw in a document that has been replaced.
    await ana.page.goto("about:blank")
    await ana.page.set_content("<textarea autofocus></textarea>")
    await ana.page.locator("textarea").press("ControlOrMeta+V")
    pasted = await ana.page.locator("textarea").input_value()
    assert pasted.strip() == f"{share_text(game.state, game.state.host)}\n{site.url}m/{game.code}"


async def test_records_lead_to_replays_and_the_leaderboard_keeps_bots_apart(site):
    for name, bot in [("Ben", False), ("Robo", True)]:
        game = await (await site.client(name, bot=bot)).create(rounds=10)
        async for _ in game.turns():
            await game.guess(37)
    ana = await site.visit()
    await ana.guess(50, 37)
    await ana.sees("Best score")
    code = ana.code
    await ana.page.goto("./#records")
    await ana.sees("1 found in 1 round", "found in 2 guesses · 980 points")
    await ana.follow("Replay")
    await expect(ana.page).to_have_url(f"{site.url}m/{code}#replay")

    await ana.page.route("**/api/leaderboard*", lambda route: route.abort())
    await ana.page.goto("./#leaderboard")
    await expect(ana.button("Try again")).to_be_visible()
    await ana.page.unroute_all()
    # The refresh that follows her game may have fetched the board, and taken the button away.
    await ana.button("Try again").evaluate_all("all => all.forEach((one) => one.click())")
    names = ana.main.locator("tbody bdi")
    await expect(names).to_have_text(["Ben"])
    await ana.choose("Today", "Bots")
    await expect(names).to_have_text(["Robo"])
    await ana.follow("Robo")
    await ana.sees("10 found in 10 rounds", "History")
    await expect(ana.page.get_by_role("link", name="Replay")).to_have_count(0)


async def test_a_long_history_comes_a_page_at_a_time_and_keeps_its_place(site):
    ben = await site.client("Ben")
    await ben.request(SetName("Ben"))
    for _ in range(25):
        await (await ben.create()).guess(37)
    while (await ben.request(GetStats())).profile.matches < 25:
        pass
    fan = await site.visit(f"./#records={ben.player}")
    await fan.press("Show older")
    await expect(fan.main.locator(".history li")).to_have_count(25)
    await expect(fan.button("Show older")).to_have_count(0)

    await fan.page.goto(f"./#identity={ben.token}")
    async with fan.page.expect_event("load"):
        await fan.confirm("Use this identity")
    await fan.follow("Your records")
    await fan.sees("You are Ben", "Play any time does not count")
    await fan.press("Show older")
    oldest = fan.main.locator(".history li").nth(24)
    await oldest.get_by_role("link").click()
    await fan.sees("Speed")
    await fan.page.go_back()
    await expect(oldest).to_be_in_viewport()


async def test_a_file_replays_however_it_was_saved_and_says_what_is_wrong_with_it(site):
    log = duel()
    ana = await site.visit("./#file")
    await open_file(ana, b"\xef\xbb\xbf\r\n" + log.replace(b"\n", b"\r\n \r\n"))
    await ana.page.get_by_label("Position").press("End")
    await ana.sees("event 11 of 11", "Ana wins", "Fair play verified")
    await expect(ana.main.locator(".warning")).to_have_count(0)

    lines = log.splitlines(keepends=True)
    for content, said, last in [
        (log[:-200], "is cut off at event 11 (line 11)", 10),
        (b"".join(lines[:6]), "stops at event 6", 6),
        (b"".join(lines[:5] + lines[6:]), "breaks at event 6 (line 6): event 7 stands", 5),
        (log.replace(b'"value":60', b'"value":null'), "event 7 (line 7): its value", 6),
        (log.replace(b'"version":1', b'"version":2'), "format 2, which is newer", None),
        (log.replace(b'"seats":2', b'"seats":2,"first_to":1e9'), "its settings cannot", None),
        (b"", "it is empty", None),
        (b"name,guesses\nAna,2\n", "not a hotcold log", None),
    ]:
        await open_file(ana, content)
        await ana.sees(said)
        if last:
            await ana.page.get_by_label("Position").press("End")
            await ana.sees(f"event {last} of {last}")
        else:
            await expect(ana.page.get_by_label("Position")).to_have_count(0)


async def test_fair_play_is_not_claimed_for_a_secret_that_moved(site):
    ana = await site.visit("./#file")
    await open_file(ana, duel().replace(b'"secret":37', b'"secret":38'))
    await ana.page.get_by_label("Position").press("End")
    await ana.sees("not the number that the server committed to")
    assert "Fair play" not in await ana.main.inner_text()
