"""Walks through every screen of the page. Each stop gives its name and the page that shows it."""

from playwright.async_api import expect

from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.wire import commands as c
from tests.support.games import table


async def alone(site, **look):
    ana = await site.visit(**look)
    await ana.sees("You are")
    yield "home", ana
    await ana.press("Help")
    await expect(ana.page.get_by_role("dialog")).to_be_visible()
    yield "help", ana
    await ana.confirm("Close")
    await ana.guess(90, 5, 50, 30)
    yield "board", ana
    await ana.guess(37)
    await ana.sees("Best score")
    yield "won", ana
    await ana.press("Share result")
    await expect(ana.page.get_by_role("dialog")).to_be_visible()
    yield "share", ana
    await ana.confirm("Close")
    await ana.follow("Review")
    await ana.sees("Accuracy")
    yield "review", ana
    await ana.follow("hotcold: home")
    await ana.change_game("Both", "Custom", "Challenge", "Assist")
    await ana.page.get_by_label("From", exact=True).fill("-1,000,000,000,000")
    await ana.page.get_by_label("To", exact=True).fill("1,000,000,000,000")
    await ana.sees("Only 41 attempts")
    yield "settings", ana
    await ana.guess(-1000, -999_000_000_000)
    await ana.type("4.5")
    await ana.sees("Whole numbers only")
    yield "huge-range", ana
    await ana.press("Give up")
    await ana.confirm("Give up")
    await ana.sees("Your closest")
    yield "lost", ana
    await ana.follow("hotcold: home")
    await ana.change_game("Reverse", "1–100$")
    await ana.press("I have one")
    await ana.press("Too low")
    await ana.sees("Is it 75?")
    yield "reverse", ana


async def pages(site, **look):
    rival = await site.client("Ben")
    series = await rival.create(rounds=12)
    async for _ in series.turns():
        await series.guess(50)
        await series.guess(37)
    await rival.create(seats=4, public=True)
    ana = await site.visit("./#daily", **look)
    await ana.sees("Daily streak")
    yield "daily", ana
    await ana.press("Open today’s number")
    await ana.guess(50, 37)
    await ana.sees("Guesses needed today")
    yield "daily-result", ana
    for path, text in [
        ("#records", "History"),
        (f"#records={rival.player}", "Best streak"),
        ("#leaderboard", "Ben"),
        ("#host", "Open the room"),
        ("#quick", "Steady bot"),
        ("#", "1 of 4"),
        ("m/ZZZZZZ", "No match has that code"),
        (f"m/{(await rival.request(c.OfferGhost(series.code))).match}", "Can you beat"),
        ("#devices", "Show my link"),
        ("#file", "An exported match"),
    ]:
        await ana.page.goto(path)
        await ana.sees(text)
        yield text.lower().replace(" ", "-"), ana
    game = table("ana", "ben")
    game.guess("ana", 50, 37)
    cut_off = {"name": "game.jsonl", "mimeType": "text/plain", "buffer": game.export()[:-9]}
    await ana.page.get_by_label("An exported match").set_input_files(cut_off)
    await ana.sees("cut off")
    yield "file", ana


async def race(site, **look):
    ben, cy = await site.client("Ben"), await site.client("W" * 24)
    game = await ben.create(
        seats=3, rounds=2, rivals_see="heat", manual_start=True, countdown_seconds=0
    )
    theirs = await cy.join(game.code)
    ana = await site.visit(f"m/{game.code}", **look)
    await expect(ana.page.get_by_label("QR code")).to_be_visible()
    yield "invited", ana
    await ana.press("Join the match")
    await game.until(lambda state: len(state.seats) == 3)
    await game.start()
    for value in (80, 20, 45):
        await game.guess(value)
    await theirs.guess(10, round=1)
    await ana.guess(70, 25, 40)
    yield "race", ana
    other = await site.visit(f"m/{game.code}", **look)
    await other.sees("Watching")
    yield "watch", other
    await other.page.goto(f"m/{game.code}#overlay")
    await expect(other.page.locator(".overlay .runner")).to_have_count(3)
    yield "overlay", other
    await ana.guess(37)
    await ana.sees("you see their clues", "possible")
    yield "waiting", ana
    for value in (33, 37):
        await game.guess(value)
    await theirs.resign()
    await ana.sees("Standings so far", "closest 10")
    await expect(ana.main.locator(".path .chip b")).to_have_count(10)
    await ana.sees("to go")
    yield "round-over", ana
    await other.sees("Result")
    yield "overlay-result", other
    await game.start()
    await ana.guess(50, 30, 37)
    await ben.request(c.EndRound(game.code, 2))
    await ana.sees("After 2 rounds", "too few to compare")
    yield "match-over", ana
    await ana.follow("Replay")
    await ana.page.get_by_label("Position").fill("12")
    await ana.sees("event 12")
    yield "replay", ana


async def classroom(site, **look):
    teacher = await site.visit("./#host", **look)
    await teacher.page.get_by_label("I play too").uncheck()
    await teacher.page.get_by_label("Seats", exact=True).fill("32")
    await teacher.page.get_by_label("Rounds", exact=True).fill("1")
    await teacher.page.get_by_label("Countdown seconds").fill("60")
    await teacher.press("Open the room")
    await teacher.sees("Who is here")
    games = []
    for number in range(30):
        pupil = await site.client(made_up_name(str(number)))
        games.append(await pupil.join(teacher.code))
        if number == 3:
            await teacher.sees("4 of 32")
            await expect(teacher.page.get_by_label("QR code")).to_be_visible()
            yield "lobby", teacher
    wall = await teacher.tab(f"m/{teacher.code}#projector")
    await wall.sees("30 players here")
    await expect(wall.page.get_by_label("QR code")).to_be_visible()
    yield "projector-lobby", wall
    await wall.press("Start now")
    await teacher.sees("Starting in")
    await site.put_forward(60_000, teacher, wall)
    ways = [
        [12 + 3 * (7 * number % 30), 26, 44, 31, 40, 35][: 1 + number * number % 7]
        + [37] * (number % 3 > 0)
        for number in range(30)
    ]
    for turn in range(7):
        for game, way in zip(games, ways, strict=True):
            if turn < len(way):
                await game.guess(way[turn], round=1)
    await expect(wall.page.locator(".tile[data-status=found]")).to_have_count(20)
    yield "projector", wall
    yield "desk", teacher
    await teacher.unfold("Manage the room")
    await teacher.press("Show the stage")
    await teacher.sees("All 30 players", "20 found")
    yield "desk-unfolded", teacher
    await wall.press("End round")
    await wall.confirm("End the round")
    await expect(wall.page.locator(".pack [data-status=found]").first).to_be_attached()
    yield "projector-stage", wall
    await wall.press("Skip to the result")
    await wall.sees("Best possible")
    yield "desk-result", teacher
    yield "projector-result", wall
    await teacher.follow("Everyone")
    await teacher.sees("Best possible")
    yield "class", teacher


async def rush(site, **look):
    ben = await site.client("Ben")
    game = await ben.create(
        seats=2, format="sprint", first_to=3, manual_start=True, countdown_seconds=0, public=True
    )
    ana = await site.join(game, **look)
    await game.start()
    await game.guess(60)
    await ana.guess(50)
    await ana.type(37)
    await ana.sees("37 is yours", "down to")
    await game.start()
    await game.guess(37, round=2)
    await game.start()
    fan = await site.visit("./#tv", **look)
    await ana.guess(50, 31)
    for value in (70, 40):
        await game.guess(value)
    yield "rush", ana
    await ana.type(37)
    await ana.sees("Match point", "down to")
    yield "rush-between", ana
    await game.start()
    await game.guess(20, round=4)
    await expect(fan.main.locator(".chip b", has_text="31")).to_be_visible()
    await fan.press("On fire")
    yield "tv", fan
    await ana.follow("hotcold: home")
    await ana.sees("Your open matches")
    yield "home-open", ana
    await ana.follow("Classic 1–100")
    await ana.type(37)
    await ana.sees("3 to 1", "Skill")
    yield "rush-won", ana
    await ben.rematch(game)
    await ana.sees("A rematch is open")
    yield "rematch-open", ana


TOURS = [alone, pages, race, classroom, rush]
