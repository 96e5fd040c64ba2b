import csv
import re

from playwright.async_api import expect

from hotcold_protocol.rules.room.succession import PATIENCE_MS
from hotcold_protocol.wire import commands as c
from tests.clients.page.site import DESKTOP, SMALL_PHONE, in_browser

pytestmark = in_browser

LINES_OF_TEXT = """element => {
    const text = new Range();
    text.selectNodeContents(element);
    return new Set([...text.getClientRects()].map(({ top }) => top)).size;
}"""


async def open_room(site, *switches, **fields):
    teacher = await site.visit("./#host", viewport=DESKTOP)
    await teacher.page.get_by_label("I play too").uncheck()
    await teacher.choose(*switches)
    for field, value in {"Countdown seconds": 0, **fields}.items():
        await teacher.page.get_by_label(field, exact=True).fill(str(value))
    await teacher.press("Open the room")
    return teacher


async def test_a_teacher_runs_a_class_from_the_lobby_to_the_csv(site):
    switches = ["Start each round by hand", "Let latecomers in", "Made-up names only"]
    teacher = await open_room(site, *switches, Rounds=2, **{"Round seconds": 0})
    await teacher.sees("0 of 30", "The host is not playing", "Names are made up", "no clock")
    rude = await site.client("Rude Name")
    game = await rude.join(teacher.code)
    pupil = await site.join(game)
    await expect(pupil.button("Rename")).to_have_count(0)
    await teacher.sees("2 of 30")
    assert "Rude Name" not in await teacher.main.inner_text()

    await teacher.manage(game.state.seats[rude.player].name, "Rename", "Rosa")
    await pupil.sees("Rosa")
    await teacher.press("Lock room")
    late = await site.visit(f"m/{game.code}")
    await late.sees("The host has locked this room")
    await teacher.press("Start now")
    await teacher.press("Unlock room")
    await late.press("Join from the next round")
    await late.sees("You have a seat, and play from the next round")

    await pupil.guess(50, 37)
    await teacher.sees("1 found · 1 hunting")
    await teacher.press("End round")
    await teacher.confirm("End the round")
    await pupil.sees("The host ended this round", "The host starts the next round")
    await teacher.press("Start round 2")
    await late.guess(50, 25, 37)
    await teacher.manage("Rosa", "Remove")
    await pupil.sees("Removed player")
    await pupil.guess(50, 30, 37)

    await teacher.follow("Everyone")
    await teacher.choose("2$")
    chart = teacher.main.locator(".histogram")
    await expect(chart).to_contain_text("3: Players 67%, Best possible 28%")
    await expect(chart).to_contain_text("Not found: Players 33%")
    await teacher.sees("Best play takes 3.65")
    async with teacher.page.expect_download() as download:
        await teacher.follow("Round by round (CSV)")
    saved = await (await download.value).path()
    assert len(list(csv.DictReader(saved.read_text("utf-8-sig").splitlines()))) == 5

    await teacher.page.goto("./#records")
    await teacher.sees("Hosted, 3 players · 2 rounds")
    assert "not found" not in await teacher.main.inner_text()
    await teacher.follow("Results")
    await teacher.sees("After 2 rounds")


async def test_a_seat_needs_the_invitation_which_the_projector_never_shows(site):
    teacher = await open_room(site, "Seats by invitation")
    await teacher.sees("Invite others to watch")
    assert "invite=" not in await teacher.page.content()
    await teacher.press("Show the invitation")
    link = await teacher.page.get_by_label("Invitation", exact=True).locator("pre").inner_text()
    invitation = link.partition("#invite=")[2]
    assert len(invitation) == 10

    wall = await teacher.tab(f"m/{teacher.code}#projector")
    await wall.sees("Watch at", teacher.code, "for watching", "host’s invitation link")
    assert invitation not in await wall.page.content()
    drawings = [await v.page.locator(".qr path").last.get_attribute("d") for v in (teacher, wall)]
    assert drawings[0] != drawings[1]
    await teacher.confirm("Close")

    pupil = await site.visit(f"m/{teacher.code}")
    await pupil.sees("You have no invitation")
    await pupil.page.goto(link)
    await pupil.press("Join the match")
    await wall.sees("1 player here")
    await pupil.button("Leave").scroll_into_view_if_needed()
    await wall.press("Rename or remove")
    await wall.confirm("Remove")
    await expect(pupil.main.get_by_text("The host has removed you")).to_be_in_viewport()
    await expect(pupil.button("Join")).to_have_count(0)
    await wall.press("Undo")
    await pupil.sees("Who is here: 1 of 30")
    await expect(wall.voice).to_have_text("The removal was undone.")

    opened = await pupil.page.request.post(
        f"{site.server}/api/matches",
        headers={"Authorization": "Bearer the-token-of-a-chat-app"},
        data={"players": ["Ana", "Bob"]},
    )
    await pupil.page.goto(re.findall(r'm/\w+#invite=[^"]+', await opened.text())[1])
    await pupil.sees("as Bob, the name that you were given")
    await expect(pupil.button("Change name")).to_have_count(0)


async def test_the_desk_the_projector_and_the_overlay_spoil_nothing_even_in_the_hosts_browser(site):
    teacher = await open_room(site, Rounds=1)
    await teacher.sees("Who is here")
    games = [await (await site.client(f"Pupil {n:c}")).join(teacher.code) for n in range(65, 95)]
    wall = await teacher.tab(f"m/{teacher.code}#projector")
    overlay = await teacher.tab(f"m/{teacher.code}#overlay")
    await games[0].guess(38)
    await games[1].guess(37)
    await overlay.sees("All 30 players", "1 found · 29 hunting")

    for viewer in (teacher, wall, overlay):
        await viewer.sees("Found in 1")
        drawn = re.sub(r"\d:\d\d", "", await viewer.main.inner_html()).replace(str(site.port), "")
        assert not re.search("37|38|boiling|↓|too high", drawn.replace(teacher.code, ""))
    assert teacher.code not in await overlay.page.content()
    await expect(overlay.main).to_be_in_viewport(ratio=1)
    await expect(overlay.page.locator("html")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    await expect(wall.main.locator(".tile").nth(1).get_by_label("9 attempts left")).to_be_visible()
    for tile in (wall.main.locator(".tile").first, wall.main.locator(".tile").nth(29)):
        await expect(tile).to_be_in_viewport(ratio=1)
        letters = await tile.evaluate("tile => parseFloat(getComputedStyle(tile).fontSize)")
        assert letters > DESKTOP["height"] / 30

    await teacher.press("Show the stage")
    await teacher.sees("38", "boiling")
    await teacher.press("Hide the stage")
    await teacher.page.set_viewport_size(SMALL_PHONE)
    await teacher.page.get_by_label("Seats").locator("li").last.scroll_into_view_if_needed()
    await expect(teacher.button("End round")).to_be_in_viewport(ratio=1)


async def test_a_hosts_page_answers_a_call_and_a_host_who_has_gone_is_replaced(site):
    teacher = await open_room(site)
    await teacher.sees("Who is here")
    ana = await site.visit(f"m/{teacher.code}")
    await ana.press("Join the match")
    await ana.sees("Who is here: 1 of")
    await expect(ana.main).not_to_contain_text("take over", ignore_case=True)

    code = teacher.code
    ben = await site.client("Ben")
    log = await ben.join(code)
    site.ahead_ms += PATIENCE_MS
    await ben.request(c.TakeOver(code))
    await log.until(lambda state: state.former_hosts and not state.call)
    await expect(ana.main).not_to_contain_text("You become host in")

    await teacher.page.goto("about:blank")
    await ana.sees("The host is not connected")
    await expect(ana.button("Take over")).to_have_count(0)
    await site.put_forward(PATIENCE_MS, ana)
    await ana.press("Host gone? Take over")
    await expect(ana.page.get_by_text("You become host in")).to_be_in_viewport()
    site.ahead_ms += PATIENCE_MS
    await (await site.client()).request(c.Join(code))
    await ana.sees("Start now")
    await teacher.page.goto("./")
    await teacher.follow("Classic 1–100")
    await teacher.press("Take the room back")
    await expect(ana.button("Start now")).to_have_count(0)


async def test_the_final_wall_is_moderated_even_once_a_pupil_has_opened_the_rematch(site):
    teacher = await open_room(site, Rounds=1, Seats=3)
    await teacher.sees("Who is here")
    pupils = [await site.client(name) for name in ("Rude one", "Rude two", "Cy")]
    games = [await pupil.join(teacher.code) for pupil in pupils]
    await teacher.press("Mute")
    for game in games:
        await game.guess(37, round=1)
    await teacher.page.goto(f"m/{teacher.code}#projector")
    await expect(teacher.main.locator(".bubbles")).to_be_attached()
    await teacher.press("Rename or remove Rude one")
    await teacher.page.get_by_label("Name", exact=True).fill("Rosa")
    await teacher.confirm("Rename")
    await teacher.sees("Final: Rosa wins")

    rematch = await pupils[2].rematch(games[2])
    await teacher.page.get_by_role("checkbox", name="Reactions").uncheck()
    await rematch.until(lambda state: not state.settings.takes_reactions)
    await teacher.press("Rename or remove Rude two")
    await teacher.confirm("Remove")
    await expect(teacher.main).not_to_contain_text("Rude")
    await teacher.sees("Final: Rosa wins")


async def test_settings_past_a_limit_get_the_servers_sentence(site):
    teacher = await open_room(site, Seats=101)
    await teacher.sees("“Seats” must be from 1 to 100")
    await expect(teacher.page.get_by_label("Seats", exact=True)).to_have_value("101")


async def test_the_lobby_says_when_its_link_works_only_on_this_computer(site):
    game = await (await site.client()).create(seats=2)
    here = await site.visit(f"m/{game.code}", root=f"{site.server}/")
    await here.sees("Others cannot open", "hotcold serve --host 0.0.0.0", "make run HOST=0.0.0.0")
    there = await site.visit(f"m/{game.code}")
    await there.sees(f"{site.url}m/{game.code}")
    assert "Others cannot" not in await there.main.inner_text()


async def test_a_name_that_the_host_took_away_is_on_no_screen_nor_in_the_replay(site):
    teacher = await open_room(site, Rounds=1)
    await teacher.sees("Who is here")
    names = ["Rude early", "Rude removed", "Rude leaver", "Rude renamed"]
    clients = [await site.client(name) for name in names]
    for client in clients:
        await client.join(teacher.code)

    async def remove(name):
        await teacher.manage(name, "Remove")
        await expect(teacher.main).not_to_contain_text(name)

    await remove("Rude early")
    await teacher.press("Start now")
    await remove("Rude removed")
    await clients[2].request(c.Leave(teacher.code))
    await teacher.sees("Everybody else left")
    await teacher.unfold("Manage the room")
    for old, new in [("Rude leaver", "Lee"), ("Rude renamed", "Rosa")]:
        await teacher.manage(old, "Rename", new)
        await teacher.sees(new)

    for screen in ("projector", "overlay", "result"):
        await teacher.page.goto(f"m/{teacher.code}#{screen}")
        await expect(teacher.page.locator("html")).to_have_class(screen.replace("result", ""))
        await teacher.sees("Rosa wins", "Lee", "Removed player 2")
        assert "Rude" not in await teacher.main.inner_html()
    await teacher.follow("Replay")
    position = teacher.page.get_by_label("Position")
    for event in range(1, int(await position.get_attribute("max")) + 1):
        await position.fill(str(event))
        await teacher.sees(f"event {event} of")
        assert "Rude" not in await teacher.main.inner_html()
    await position.fill("6")
    await teacher.sees("Rosa joined")


async def test_a_host_who_plays_is_warned_and_cannot_win_by_ending_the_round(site):
    ana = await site.visit()
    await ana.choose("Duel")
    await ana.press("Race a friend")
    await ana.unfold("Change the race")
    await ana.choose("1$")
    await ana.unfold("Change the race")
    game = await (await site.client("Ben")).join(ana.code)
    await ana.guess(37)
    await expect(ana.button("End round")).to_have_count(0)
    await game.guess(50)
    await ana.follow("Host’s desk")
    await ana.press("End round")
    await expect(ana.page.get_by_role("dialog")).to_contain_text("you cannot win this match")
    await ana.confirm("End the round")
    await ana.sees("The host ended this round", "forfeited")
    assert "You win" not in await ana.main.inner_text()
    for screen in ("overlay", "projector"):
        wall = await ana.tab(f"m/{ana.code}#{screen}")
        await wall.sees("The host ended this round")


async def test_the_desk_adds_seats_lets_latecomers_in_and_ends_a_match_with_results(site):
    teacher = await site.visit("./#host")
    for field, value in [("Seats", "2"), ("Countdown seconds", "0")]:
        await teacher.page.get_by_label(field, exact=True).fill(value)
    await teacher.press("Open the room")
    await teacher.unfold("Manage the room")
    await teacher.press("Give up my seat")
    await teacher.sees("0 of 2")
    ben, cy = [await (await site.client(name)).join(teacher.code) for name in ("Ben", "Cy")]
    late = await site.visit(f"m/{teacher.code}")
    await late.sees("has already started")
    await teacher.choose("Let latecomers in")
    await expect(late.button("Join from the next round")).to_be_visible()
    await teacher.press("Add seats")
    await teacher.page.get_by_role("textbox", name="Seats").fill("3")
    await teacher.confirm("Save")
    await ben.until(lambda state: state.settings.seats == 3)
    await late.press("Join from the next round")
    await teacher.sees("0 found · 2 hunting")
    await late.page.close()
    await teacher.sees("1 offline")

    await teacher.press("Leave")
    await expect(teacher.page.get_by_role("dialog")).to_contain_text("becomes the host")
    await teacher.confirm("Cancel")
    await ben.guess(37)
    await teacher.press("End the match now")
    await teacher.confirm("End the match")
    await teacher.sees("Ben wins", "The host ended the match early")
    await expect(teacher.page.get_by_text("Round by round (CSV)")).to_be_in_viewport()
    assert (await cy.until(lambda state: state.ended)).ended.reason == "completed"


async def test_a_group_gets_classic_from_one_who_last_played_reverse(site):
    ana = await site.visit()
    await ana.change_game("Reverse")
    await ana.follow("Host a group")
    await expect(ana.page.get_by_role("radio", name="Classic")).to_be_checked()
    await expect(ana.page.get_by_role("radio", name="Reverse")).to_have_count(0)
    await ana.press("Open the room")
    await ana.sees("Classic 1–100", "1 of 30")


async def test_the_wall_never_breaks_the_code_across_lines(site):
    game = await (await site.client("Ben")).create(
        seats=3, rounds=2, late_join=True, round_seconds=600, countdown_seconds=0
    )
    await (await site.client("Cy")).join(game.code)
    await game.start()
    wall = await site.visit(f"m/{game.code}#projector")
    code = wall.main.locator(".beside .address b")
    for width in range(1024, 1400, 25):
        await wall.page.set_viewport_size({"width": width, "height": 768})
        assert await code.evaluate(LINES_OF_TEXT) == 1, width
