"""The stage and who gets it, view links, TV and reactions."""

import re

from playwright.async_api import expect

from hotcold_protocol.wire import commands as c
from tests.clients.page.site import DESKTOP, RECORD, in_browser

pytestmark = in_browser


async def race(site, **settings):
    ben, cy = await site.client("Ben"), await site.client("Cy")
    game = await ben.create(seats=2, countdown_seconds=0, **settings)
    return game, await cy.join(game.code)


def chips(visitor):
    return visitor.page.get_by_label("Stage").locator(".chip b")


async def test_a_spectator_is_played_each_round_as_it_ends_with_the_answer_last(site):
    ben, cy = await race(site, format="sprint", first_to=2)
    fan = await site.visit(f"m/{ben.code}", script=RECORD, viewport=DESKTOP)
    await fan.sees("Guesses are hidden while a round is open")
    await ben.guess(50)
    await cy.guess(80)
    await fan.sees("1 guess")
    await expect(chips(fan)).to_have_count(0)

    await ben.guess(37)
    await cy.guess(10, round=2)
    await fan.sees("Result", "Ben took it in", "Cy 1 guess")
    await expect(fan.voice).to_contain_text("The number was 37. Ben took it in")
    await expect(fan.main.locator(".side > b")).to_have_text(["1", "0"])
    await expect(fan.main.locator(".runner .left")).to_have_text(["✓ Found in 2", "40 possible"])
    drawn = [re.sub(r"\d:\d\d", "", text) for text in await fan.page.evaluate("drawn")]

    def first(words):
        return next(at for at, text in enumerate(drawn) if words in text)

    assert first("12 possible") < first("40 possible") < first("37") < first("Match point")

    await ben.guess(37)
    await fan.sees("Ben wins", "2 to 0")
    drawn = await fan.page.evaluate("drawn")
    assert first("Round 2\nResult") < first("Ben wins")


async def test_the_stage_keeps_the_servers_pace_and_hurries_all_but_a_result(site):
    fan = await site.visit()
    script = """async (rounds) => {
        const { Playback } = await import("./static/stage/playback.js");
        const pace = { waits_ms: [1000, 1600, 500], result_ms: 2500, hurry: 1.5 };
        const timers = [];
        const real = setTimeout;
        const playback = new Playback();
        window.setTimeout = (then, ms) => then.name === "draw" ? 0 : timers.push([then, ms]);
        for (const round of rounds) playback.add({ round, ms: 1, beats: [{}, {}], pace });
        for (const [then] of timers) then();
        window.setTimeout = real;
        return timers.map(([, ms]) => Math.round(ms));
    }"""
    hurried, unhurried = [1000, 640, 200, 2500], [1000, 1600, 500, 2500]
    assert await fan.page.evaluate(script, [1, 2]) == hurried + unhurried


async def test_a_finder_sees_the_rivals_clues_and_the_wall_in_their_browser_does_not(site):
    ben = await (await site.client("Ben")).create(seats=2, countdown_seconds=0)
    ana = await site.join(ben)
    await ben.guess(80, round=1)
    await ana.guess(50)
    assert "80" not in await ana.main.inner_text()
    await ana.type(37)
    await ana.sees("you see their clues", "40 possible")
    await ben.guess(20)
    await expect(chips(ana).nth(1)).to_have_text("20")
    wall = await ana.tab(f"m/{ben.code}#projector")
    await wall.sees("2 guesses")
    await expect(wall.main.locator(".chip, .fits")).to_have_count(0)


async def test_a_solo_game_is_live_on_the_stage_and_its_player_is_told_who_watches(site):
    ana = await site.visit()
    await ana.guess(50)
    await expect(ana.page.get_by_label("Reactions")).to_have_count(0)
    fan = await site.visit(f"m/{ana.code}")
    await ana.sees("1 watching")
    await ana.guess(90)
    await fan.sees("12 possible", "Wasted guess", "90 was already ruled out")


async def test_a_view_link_shows_its_makers_board_until_it_is_withdrawn(site):
    ben = await (await site.client("Ben")).create(seats=3, countdown_seconds=0)
    ana, cy = await site.join(ben), await site.join(ben)
    await ana.press("Share a view")
    await expect(ana.page.get_by_role("dialog")).to_contain_text("could help a player")
    await ana.confirm("Make the link")
    link = await ana.page.get_by_label("Overlay link").locator("pre").inner_text()
    await ana.confirm("Close")
    await cy.sees("has shared a view of their clues")

    overlay = await cy.tab(link)
    await ben.guess(80)
    await ana.guess(50)
    await expect(chips(overlay)).to_have_text(["50"])
    await ana.type(37)
    await overlay.sees("Found in 2")
    await expect(chips(overlay)).to_have_text(["50"])

    await ana.press("Withdraw it")
    await expect(cy.main).not_to_contain_text("has shared a view")
    fan = await site.visit(link.replace("overlay&", ""))
    await fan.sees("That view link has ended", "Guesses are hidden")
    await expect(chips(fan)).to_have_count(0)


async def test_a_stage_goes_on_as_a_spectators_when_its_view_link_ends(site):
    client = await site.client("Ben")
    ben = await client.create(seats=2, rounds=2, countdown_seconds=0)
    cy = await (await site.client("Cy")).join(ben.code)
    link = (await ben.share_view()).removeprefix(f"{site.server}/")
    await ben.guess(37)
    await cy.guess(37)
    await ben.guess(50, round=2)
    fan = await site.visit(link)
    await fan.sees("Round 2 of 2")
    await expect(fan.main).to_contain_text(re.compile(r"12\s*possible"))
    await client.request(c.WithdrawView(ben.code))
    await fan.sees("That view link has ended")
    await ben.guess(37, round=2)
    await fan.sees("Found in 2")
    await expect(fan.main).not_to_contain_text(re.compile(r"12\s*possible"))


async def test_tv_waits_follows_a_live_match_and_then_says_that_it_replays(site):
    fan = await site.visit("./#tv")
    await fan.sees("Nothing on TV yet")
    ben, _ = await race(site, format="sprint", public=True)
    await fan.sees("Live.", "Cy")
    await ben.guess(37)
    await fan.sees("Ben took it in")
    await fan.sees("this is a replay", "Ben took it in")


async def test_reactions_reach_everyone_who_has_not_muted_them_until_the_host_says_no(site):
    ben = await site.client("Ben")
    game = await ben.create(seats=2, countdown_seconds=0)
    ana = await site.join(game, script=RECORD)
    fan = await site.visit(f"m/{game.code}")
    await ana.sees("1 watching")
    await fan.press("Clap")
    await ana.page.wait_for_function("() => drawn.some((text) => text.split('👏').length > 2)")
    await ana.press("Wow")
    await expect(ana.box).to_be_focused()
    await expect(fan.main.locator(".bubbles bdi")).to_have_count(1)
    for _ in range(8):
        await fan.press("Laugh")
    await fan.sees("Online")

    await ana.press("Mute")
    await expect(ana.main.locator(".bubbles, .faces")).to_have_count(0)
    await ben.request(c.SetRoom(game.code, reactions=False))
    await expect(fan.button("Clap")).to_have_count(0)
    await fan.sees("1 watching")
