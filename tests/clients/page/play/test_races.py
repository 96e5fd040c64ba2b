import asyncio
import re
from subprocess import PIPE

from playwright.async_api import expect

from hotcold_protocol.wire import commands as c
from tests.clients.page.site import in_browser
from tests.support.processes import HOTCOLD

pytestmark = in_browser


async def test_two_browsers_and_a_terminal_race_while_a_fourth_watches(site):
    ana = await site.visit("./#host")
    for field, value in [("Seats", "3"), ("Rounds", "1"), ("Countdown seconds", "0.5")]:
        await ana.page.get_by_label(field, exact=True).fill(value)
    await ana.choose("List it publicly")
    await ana.press("Open the room")
    await ana.sees("1 of 3", "Fewest guesses wins", "Rivals see progress only", "Listed")
    link = await ana.page.get_by_label("Link", exact=True).locator("pre").inner_text()

    fan = await site.visit()
    await fan.follow("1 of 3")
    ben = await site.visit(link)
    await ben.sees("1 of 3")
    await ben.press("Change name")
    await ben.page.get_by_label("Name", exact=True).fill("Ben")
    await ben.confirm("Save")
    await ben.sees("as Ben")
    await ben.press("Join the match")
    await fan.sees("2 of 3")
    command = ["play", ana.code, "--server", site.server, "--name", "Cy", "--plain"]
    cy = await asyncio.create_subprocess_exec(HOTCOLD, *command, stdin=PIPE, stdout=PIPE)
    site.stack.callback(lambda: cy.returncode is None and cy.kill())

    await ana.guess(50)
    await ana.box.press_sequentially("3")
    await ben.guess(61, 25, 37)
    await ana.sees("Found in 3")
    await expect(ana.box).to_be_focused()
    await expect(ana.box).to_have_value("3")
    await fan.sees("Watching", "Found in 3", "1 guess")
    await expect(fan.main.locator(".chip b")).to_have_count(0)
    await ana.page.keyboard.type("7\n")
    await ana.sees("You found it")
    await cy.communicate(b"10\n20\n30\n37\n")

    await ana.sees("You win")
    await fan.press("Skip to the result")
    for viewer in (ana, ben, fan):
        await viewer.sees("Fair play verified")
        paths = ["50", "37", "61", "25", "37", "10", "20", "30", "37"]
        await expect(viewer.main.locator(".path .chip b")).to_have_text(paths)
        await expect(viewer.main.locator("tbody bdi")).to_have_text([re.compile("."), "Ben", "Cy"])


async def test_quick_match_pairs_strangers_but_not_one_who_cancelled(site):
    gone, ana = await site.visit("./#quick"), await site.visit()
    await gone.follow("Cancel")
    await gone.sees("Change game")
    await ana.follow("Quick match")
    await ana.choose("Duel", "Let others watch", "Rush")
    await ana.sees("Steady bot")
    game = await (await site.client("Ben")).quick(rush=True, listed=True)
    await ana.sees("Ben", "Rush: first to 5")
    assert ana.code == game.code
    assert game.state.settings.public

    await gone.follow("Quick match")
    await gone.choose("Duel")
    await gone.press("Perfect bot")
    await gone.sees("Perfect", "Round 1 of 3")


async def test_the_clock_is_the_servers_when_the_devices_is_an_hour_out(site):
    game = await (await site.client()).create(round_seconds=600)
    wrong = "const now = Date.now; Date.now = () => now() - 3_600_000"
    fan = await site.visit(f"m/{game.code}", script=wrong)
    await expect(fan.page.get_by_role("timer")).to_have_text(re.compile(r"^(10:00|9:\d\d)$"))
    assert await fan.page.locator("[aria-live], [role=status], [role=alert]").count() == 1
    await expect(fan.voice).to_be_empty()


async def test_names_stay_text(site):
    name = "<img src=x><b>&amp;"
    game = await (await site.client(name)).create(seats=2, countdown_seconds=0)
    ana = await site.join(game)
    await ana.sees(name)
    await game.guess(37, round=1)
    await expect(ana.voice).to_contain_text(name)
    await ana.guess(50, 37)
    await ana.sees(f"{name} wins")
    await expect(ana.page.locator("img")).to_have_count(0)


async def test_a_name_that_is_too_long_is_refused_and_the_player_stays_who_they_were(site):
    ana = await site.visit()
    await ana.guess(50)
    code = ana.code
    await ana.follow("hotcold: home")
    await ana.press("Change name")
    field = ana.page.get_by_label("Name", exact=True)
    for typed, why in [("x" * 25, "at most 24"), ("x" * 5000, "too long")]:
        await field.fill(typed)
        await ana.confirm("Save")
        await expect(ana.page.get_by_role("dialog")).to_contain_text(why)
        await expect(field).to_have_value(typed)
    await field.fill("Åna")
    await ana.confirm("Save")
    await ana.sees("are Åna")
    await ana.page.goto(f"m/{code}")
    await expect(ana.history).to_have_text(["50"])


async def test_a_ghost_link_spoils_nothing_and_its_race_counts_for_no_leaderboard(site):
    ana = await site.visit()
    await ana.guess(50, 25, 37)
    await ana.press("Race this game")
    link = await ana.page.get_by_label("Ghost link").locator("pre").inner_text()
    assert ana.code not in link

    site.offset = 80
    ben = await site.visit(link)
    await ben.sees("Can you beat", "counts for no leaderboard")
    assert "37" not in await ben.main.inner_text()
    await ben.press("Race the ghost")
    await ben.sees("counts for no leaderboard", "ghost")
    await ben.guess(37)
    await ben.sees("You win", "Found in 3")
    await expect(ben.main.locator("th")).to_have_text(["Player", "Found", "Guesses", "Time"])


async def test_the_daily_number_is_one_try_and_sealed_to_others(site):
    ana = await site.visit("./#daily")
    await ana.sees("Nobody has played", "second identity")
    await ana.press("Open today’s number")
    await ana.press("Give up")
    await expect(ana.page.get_by_role("dialog")).to_contain_text("your one try")
    await ana.page.go_back()
    await expect(ana.page.get_by_role("dialog")).to_have_count(0)
    await ana.press("Open today’s number")
    await ana.guess(50, 37)
    await expect(ana.main.locator(".histogram")).to_contain_text("2: Players 1")
    await expect(ana.main.locator(".figures div", has_text="Daily streak")).to_contain_text("1")
    await expect(ana.button("Race this game")).to_have_count(0)
    code = ana.code

    other = await site.visit(f"m/{code}#result")
    await other.sees("sealed until the day ends")
    wall = await ana.tab(f"m/{code}#projector")
    await wall.sees("found it in 2 guesses")
    for viewer in (other, wall):
        assert "37" not in await viewer.main.inner_text()
    await ana.page.goto("./#daily")
    await ana.press("See today’s result")
    await ana.sees("You found it in 2 guesses")
    assert ana.code == code


async def test_an_unlisted_match_is_found_by_its_code_as_typed_and_no_seat_is_taken(site):
    ben = await site.client()
    game = await ben.create(seats=2)
    ana = await site.visit()
    await ana.sees("No public match")
    spaced = f"{game.code[:3]} {game.code[3:]}".lower()
    for start, words, typed in [
        ("./", "Join or watch", f" {spaced} "),
        ("m/ZZZZZZ", "Gone cold", f"{game.code}."),
        ("m/100%25", "Gone cold", f"{game.link},"),
    ]:
        await ana.page.goto(start)
        await ana.sees(words)
        await ana.page.get_by_label("Match code").fill(typed)
        await ana.press("Open")
        await ana.sees("Join the match")
    for address in (f"m/{game.code}.", f"m/{spaced}", game.code):
        await ana.page.goto(address)
        await ana.sees("Join the match")
    await ben.request(c.Ping())
    assert len(game.state.seats) == 1
