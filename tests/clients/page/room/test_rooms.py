"""A run of rematches is one room, and nothing open is forgotten."""

import json

from playwright.async_api import expect

from hotcold_protocol.wire import commands as c
from tests.clients.page.site import DESKTOP, in_browser

pytestmark = in_browser


async def test_a_rematch_belongs_to_those_who_played_and_old_links_lead_to_it(site):
    ben = await site.client("Ben")
    game = await ben.create(seats=2, format="sprint", countdown_seconds=0)
    first = game.code
    ana = await site.join(game)
    fan = await site.visit(f"m/{first}")
    overlay = await fan.tab(f"m/{first}#overlay")
    for viewer in (fan, overlay):
        await viewer.sees("Ben")
    await game.guess(37)
    await ana.sees("Ben wins")

    game = await ben.rematch(game)
    await fan.sees("held for those who played before", "Ben 1", "seat held")
    await expect(fan.button("Join")).to_have_count(0)
    await expect(overlay.page).to_have_url(f"{site.url}m/{game.code}#overlay")
    await ana.follow("hotcold: home")
    await ana.follow("Your seat is held")
    await ana.press("Join the match")
    await game.guess(37, round=1)
    await expect(ana.main.locator(".tally")).to_contain_text("Ben 2")

    await ana.page.goto(f"m/{first}")
    await ana.sees("Ben wins", "This room has played since")
    assert "A rematch is open" not in await ana.main.inner_text()
    await ana.press("Rematch")
    await ana.sees("Who is here: 1 of 2")
    assert "The host is not playing" not in await ana.main.inner_text()
    await ana.press("Leave")
    await ana.sees("Change game")
    await ana.page.goto(f"m/{first}")
    await ana.press("Join the rematch")
    await ana.sees("Who is here: 1 of 2", "Ben 2")
    await overlay.page.goto(f"m/{first}#overlay")
    await expect(overlay.page).to_have_url(f"{site.url}m/{game.code}#overlay")


async def test_only_the_host_moves_the_wall_and_the_standings_can_be_put_back(site):
    teacher = await site.client()
    game = await teacher.create(seats=2, seat=False, countdown_seconds=0, invite_only=True)
    first, link = game.code, game.link.removeprefix(f"{site.server}/")
    pupils = [await site.client(name) for name in ("Ben", "Cy")]
    games = [await pupil.join(first, game.invitation) for pupil in pupils]
    for one in games:
        await one.guess(37, round=1)
    wall = await site.visit(f"m/{first}#projector", viewport=DESKTOP)
    await expect(wall.main.locator(".reveal h2")).to_have_text("Final: Ben wins")

    second = await pupils[0].rematch(games[0])
    newcomer = await site.visit(link)
    await newcomer.sees("A rematch is open")
    await wall.sees("Final: Ben wins", "Matches won")
    assert wall.code == first
    await teacher.rematch(game)
    await wall.sees("1 player here", second.code)

    await teacher.request(c.SetRoom(second.code, seats=3))
    await newcomer.follow("Go to the rematch")
    await newcomer.press("Join the match")
    await teacher.request(c.Lock(second.code, True))
    await wall.sees("2 players here", "The room is locked")
    await expect(wall.page.get_by_label("QR code")).to_have_count(0)
    await wall.page.go_back()
    await wall.sees("Final: Ben wins", "Go to the latest match")


async def test_the_first_screen_lists_every_open_match_and_leaves_one(site):
    ana = await site.visit()
    await ana.press("Race a friend")
    await ana.sees("Who is here")
    for value in (50, 60):
        await ana.follow("hotcold: home")
        await ana.sees("Your open matches")
        await ana.guess(value)
    newest = await (await site.client()).watch(ana.code)
    await ana.follow("hotcold: home")
    rows = ana.page.get_by_label("Your open matches").locator("li .note")
    await expect(rows).to_have_text(["Carry on", "Carry on", "Rush · Hosting · Lobby · 1 player"])

    await ana.button("Leave Classic").first.click()
    await ana.confirm("Leave")
    await newest.until(lambda state: state.ended)
    await expect(rows).to_have_count(2)
    await ana.follow("Carry on")
    await expect(ana.history).to_have_text(["50"])

    # The host comes late to a rematch that her rival asked for.
    await ana.follow("hotcold: home")
    await ana.follow("Hosting")
    await ana.unfold("Manage the room")
    await ana.press("Share a view")
    await ana.confirm("Make the link")
    await ana.sees("shared a view of your clues")
    await ana.confirm("Close")
    ben = await site.client("Ben")
    game = await ben.join(ana.code)
    await ana.follow("Host’s desk")
    await ana.unfold("Manage the room")
    await ana.press("End the match now")
    await ana.confirm("End the match")
    await game.until(lambda state: state.ended)
    game = await ben.rematch(game)

    await ana.page.goto("./")
    await ana.follow("Rush · Hosting · Your seat is held")
    await ana.sees("Waiting for you.", "shared a view of your clues")
    await expect(ana.button("Join the match")).to_be_in_viewport()
    await ana.press("Join the match")
    await game.until(lambda state: state.round)


async def test_the_first_screen_says_when_a_race_waits_for_you(site):
    ana = await site.visit()
    await ana.press("Race a friend")
    await ana.sees("Who is here")
    code = ana.code
    await ana.follow("hotcold: home")
    await ana.sees("Lobby · 1 player")
    await (await site.client("Ben")).join(code)
    await ana.sees("Everybody is here for your race", "2 players")
    await ana.press("Go to it")
    await ana.sees("Get ready", "Ben")


async def test_one_who_left_a_rush_stays_marked_and_is_offered_only_to_watch_it(site):
    ben = await site.client("Ben")
    cy = await site.client("Cy")
    first = await ben.create(seats=3, format="sprint", first_to=2, countdown_seconds=0)
    theirs = await cy.join(first.code)
    ana = await site.join(first)
    await first.guess(37, round=1)
    await first.guess(37, round=2)
    await ana.press("Rematch")
    game = await ben.rematch(first)
    await cy.rematch(theirs)
    await ana.sees("Find the number")
    await game.leave()
    await ana.type(37)
    await ana.sees("Match point", "Find the number")
    await expect(ana.page.get_by_label("Score")).to_contain_text("Benleft")

    script = (
        f"if (location.host) localStorage['hotcold:1:/'] = '{json.dumps({'token': ben.token})}'"
    )
    leaver = await site.visit(f"m/{first.code}", script=script)
    await leaver.sees("A rematch is being played")
    await expect(leaver.button("Join the rematch")).to_have_count(0)
    await leaver.press("Watch the rematch")
    await leaver.sees("Watching")


async def test_play_again_on_an_old_result_opens_a_new_game(site):
    ana = await site.visit()
    await ana.guess(37)
    first = ana.code
    await ana.press("Play again")
    await ana.guess(50, 37)
    await ana.page.goto(f"m/{first}")
    await ana.press("Play again")
    await ana.sees("10 attempts left")


async def test_a_rival_is_marked_while_they_have_no_connection(site):
    ana = await site.visit()
    await ana.choose("Duel")
    await ana.press("Race a friend")
    await ana.sees("Who is here")
    ben = await site.visit(f"m/{ana.code}")
    await ben.press("Join the match")
    await ben.guess(50)
    rival = ana.page.get_by_label("Rivals")
    await ben.page.goto("about:blank")
    await expect(rival).to_contain_text("offline")
    await ben.page.go_back()
    await expect(rival).not_to_contain_text("offline")
