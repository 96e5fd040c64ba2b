"""Play any time, on the page: two friends, and a class that shares a tablet."""

import asyncio
import csv
import re

from playwright.async_api import expect

from tests.clients.page.site import DESKTOP, SMALL_PHONE, in_browser
from tests.clients.page.tournaments.test_tournaments import look
from tests.clients.page.tournaments.test_walls import CUT_OFF

pytestmark = in_browser


async def play(visitor, *hunts):
    await visitor.press("Play")
    for number, values in enumerate(hunts, start=1):
        await visitor.sees(f"Number {number} of")
        await visitor.guess(*values)
        if number < len(hunts):
            await visitor.press("Next number")


async def test_from_a_friends_lobby_it_is_one_tap_and_the_game_waits_for_days(site):
    ana = await site.visit()
    await ana.page.get_by_role("button", name="Race a friend").click()
    await ana.sees("Who is here")
    sent = f"m/{ana.code}"
    bo = await site.visit(sent, viewport=SMALL_PHONE)
    await expect(bo.button("Join the match")).to_be_visible()
    await ana.press("Play any time")
    await expect(ana.page).to_have_url(re.compile("/t/T"))
    race = ana.page.url
    await expect(bo.page).to_have_url(race)
    await look(ana, "anytime-new")
    assert "tournament" not in (await ana.page.inner_text("main")).lower()
    await play(ana, [50, 37])
    table = ana.page.url
    await ana.press("Watch the others’ hunts")
    await ana.sees("No other hunt is here yet")

    for link, leads_to in ((f"{sent}#projector", f"{race}#projector"), (sent, race)):
        await bo.page.goto(link)
        await expect(bo.page).to_have_url(leads_to)
    await play(bo, [37])
    await bo.press("Watch the others’ hunts")
    await expect(bo.page.locator(".runner")).to_have_count(2)
    await expect(bo.button("Skip to the result")).to_have_count(0)
    await expect(bo.page.locator(".runner").last).to_be_in_viewport(ratio=1)
    await look(bo, "anytime-hunts")
    await bo.page.goto(table)
    await bo.follow("To the race")

    await site.put_forward(3 * 86_400_000)
    await ana.page.goto(table)
    await ana.sees("Number 2 of 5")
    await look(ana, "anytime-table")
    await ana.follow("Go on later")
    await ana.press("Number 2")
    await ana.sees("sealed until you finish it")
    await expect(ana.button("Try again")).to_have_count(0)

    # The organiser hands her device over, and is no tap away from the next player.
    organiser = await ana.page.inner_text(".offer b")
    await ana.page.set_viewport_size(SMALL_PHONE)
    await ana.press("Somebody else’s turn")
    await expect(ana.page.get_by_role("dialog")).to_contain_text("Whoever holds this device")
    await look(ana, "anytime-handover", audited=False)
    await ana.page.get_by_label("Somebody new").fill("Cy")
    await ana.press("Start as somebody new")
    await expect(ana.page.locator(".offer b")).to_have_text("Cy")
    await ana.press("Somebody else’s turn")
    await expect(ana.page.get_by_role("dialog")).not_to_contain_text(organiser)
    await ana.page.goto("./#devices")
    await ana.unfold("Others on this device")
    await ana.press(organiser)
    await look(ana, "anytime-way-back", audited=False)
    async with ana.page.expect_event("load"):
        await ana.confirm("Yes, I am")
    await ana.page.goto(race)
    await expect(ana.button("See the numbers")).to_be_visible()


async def test_a_class_shares_a_tablet_and_its_teacher_sees_them_improve(site):
    teacher = await site.visit("#host")
    await look(teacher, "anytime-host", audited=False)
    numbers = teacher.page.get_by_role("group", name="Numbers")
    await expect(numbers.get_by_label("5")).to_be_checked()
    await numbers.get_by_label("1", exact=True).check()
    await teacher.press("Play any time")
    await expect(teacher.page).to_have_url(re.compile("/t/T"))
    first = teacher.page.url
    tablet = await site.visit("t/" + first.rpartition("/")[2])

    async def turn(name, new):
        await tablet.press("Somebody else’s turn")
        if new:
            await tablet.page.get_by_label("Somebody new").fill(name)
        await tablet.press("Start as somebody new" if new else name)
        await expect(tablet.page.locator(".offer b")).to_have_text(name)

    for name, values in (("Ana", [1, 2, 37]), ("Bo van Dijk", [50, 37])):
        await turn(name, new=True)
        await play(tablet, values)
        await tablet.follow("To the standings")
    rows = teacher.page.locator(".ranking tbody tr")
    await expect(rows).to_have_text([re.compile(r"Bo.*12\d+%"), re.compile(r"Ana.*13\d+%")])
    await tablet.page.set_viewport_size(SMALL_PHONE)
    await tablet.press("Somebody else’s turn")
    await tablet.page.get_by_label("Somebody new").fill(" ana")
    await tablet.press("Start as somebody new")
    await expect(tablet.page.get_by_role("alert")).to_contain_text("has played here")
    await look(tablet, "anytime-namesake", audited=False)
    await tablet.confirm("Cancel")
    await tablet.press("Change name")
    await tablet.page.get_by_label("Name", exact=True).fill("Bo van Dam")
    await tablet.confirm("Save")
    await expect(rows.first).to_contain_text("Bo van Dam")
    name = tablet.page.locator(".ranking .opens").first
    assert await name.evaluate("name => name.scrollWidth <= name.clientWidth")
    await look(tablet, "anytime-finished")

    await teacher.press("Again, with new numbers")
    await expect(teacher.page).not_to_have_url(first)
    second = teacher.page.url
    late = await site.visit("t/" + first.rpartition("/")[2])
    await late.sees("To the next race")
    await expect(late.main.locator(".primary")).to_have_text(["Play"])
    await teacher.follow("The race before")
    await teacher.press("Close it now")
    await teacher.confirm("Close it")
    await teacher.follow("To the next race")
    await tablet.sees("race 2 is open", "7 days left")
    await tablet.page.goto("about:blank")
    await tablet.page.goto(first)
    await expect(tablet.page).to_have_url(second)
    await turn("Ana", new=False)
    await play(tablet, [50, 37])

    line = teacher.page.locator(".by-race tr", has_text="Ana").get_by_role("img")
    await expect(line.locator("circle")).to_have_count(2)
    await look(teacher, "anytime-progress")

    async def anas_accuracy(button):
        async with teacher.page.expect_download() as download:
            await teacher.press(button)
        with (await (await download.value).path()).open(encoding="utf-8-sig") as file:
            return [row["accuracy"] for row in csv.DictReader(file) if row["name"] == "Ana"]

    marks = await anas_accuracy("Accuracy by race (CSV)")
    assert await anas_accuracy("Standings (CSV)") == marks[1:]
    assert marks == re.findall(r"(\d+)%", await line.get_attribute("aria-label"))
    assert int(marks[0]) < int(marks[1])


async def test_a_class_of_35_fits_the_wall_and_a_phone_and_its_stage_says_whom_it_shows(site):
    teacher = await site.visit("#host", viewport=SMALL_PHONE)
    await teacher.page.get_by_role("group", name="Numbers").get_by_label("1", exact=True).check()
    await teacher.press("Play any time")
    await expect(teacher.page).to_have_url(re.compile("/t/T"))
    first = teacher.page.url

    async def finish(name):
        race = await (await site.client(name)).enter(first.rpartition("/")[2], board=False)
        game = await anext(race.tables())
        await game.until(lambda state: state.round and state.round.open)
        for value in (37,) if name == names[0] else (50, 37):
            await game.guess(value)

    names = ["Maximiliana Featherstone", *(f"Christopher {number}" for number in range(34))]
    await asyncio.gather(*map(finish, names))
    wall = await site.visit(f"t/{first.rpartition('/')[2]}#projector", viewport=DESKTOP)
    await expect(wall.page.locator("tbody tr")).to_have_count(35)
    await look(wall, "anytime-wall", audited=False)
    assert await wall.page.evaluate(CUT_OFF) == []

    await teacher.sees("35 finished")
    row = teacher.page.locator(".entrant", has_text="Maximiliana")
    name, cross = [await row.locator(part).bounding_box() for part in (".name", ".remove")]
    assert cross["x"] >= name["x"] + name["width"]
    assert name["height"] < 45, "two words take two lines"
    await look(teacher, "anytime-class-open", audited=False)

    await teacher.press("Close it now")
    await teacher.confirm("Close it")
    await teacher.press("1: 37")
    await teacher.sees("8 of 35 players", "These 8 players")
    await teacher.sees("8 found")
    await expect(teacher.page.locator(".lead")).to_have_count(0)
    await look(teacher, "anytime-class", audited=False)
    await wall.sees("Featherstone wins")
    await look(wall, "anytime-wall-closed", audited=False)
    assert await wall.page.evaluate(CUT_OFF) == []

    await teacher.press("Again, with new numbers")
    await expect(teacher.page).not_to_have_url(first)
    await expect(wall.page).to_have_url(f"{teacher.page.url}#projector")
    await wall.page.goto(f"{first}#projector&results")
    await expect(wall.page.locator("tbody tr")).to_have_count(35)
