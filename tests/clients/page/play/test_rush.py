"""A Rush, and what a player is taught between rounds and at the end."""

from playwright.async_api import expect

from hotcold_protocol.rules.decide import NOBODY, NoteAway
from hotcold_protocol.wire import commands as c
from hotcold_server.sockets.round_trip import RoundTrip
from tests.clients.page.site import RECORD, in_browser

pytestmark = in_browser

COUNT_BLURS = """
    window.blurs = 0;
    addEventListener("focusout", ({ target }) => (blurs += target.id === "guess"));
"""

# Typed inside the page, so that a busy machine cannot stretch the gap between two digits.
TYPE_ACROSS_THE_ROUNDS = """async (box) => {
    const type = (digit) => document.execCommand("insertText", false, digit);
    type("5");
    while (box.value) await new Promise((resume) => setTimeout(resume));
    type("0");
    box.form.requestSubmit();
}"""


async def test_a_rush_of_three_shows_every_score_and_a_crowds_hides_no_match_point(site):
    clients = [await site.client(name) for name in ("Ben", "Cy", "Di", "Ed", "Flo")]
    options = {"format": "sprint", "first_to": 2, "countdown_seconds": 0, "late_join": True}
    games = [await clients[0].create(seats=6, **options)]
    games.append(await clients[1].join(games[0].code))
    ana = await site.join(games[0])
    await games[0].start()
    for number, game in enumerate(games, start=1):
        await game.guess(37, round=number)
    score = ana.page.get_by_label("Score")
    await expect(score.locator(".score > b")).to_have_text(["0", "1", "1"])
    await expect(score.get_by_text("Match point")).to_have_count(2)

    games += [await client.join(games[0].code) for client in clients[2:]]
    await ana.type(37)
    await games[4].guess(37, round=4)
    await expect(score.locator(".rest")).to_have_text("3 others1 at match point")
    await games[4].guess(37, round=5)
    await ana.sees("Flo wins", "only the numbers that were found")


async def test_the_score_is_a_tug_of_war_and_the_keyboard_never_closes(site):
    ben = await (await site.client("Ben")).create(
        seats=2, format="sprint", first_to=2, manual_start=True, countdown_seconds=0
    )
    ana = await site.join(ben, script=COUNT_BLURS)
    await ben.start()
    await ana.guess(50)
    box = await ana.box.element_handle()
    await ana.page.keyboard.type("3")
    await ben.guess(37)
    await ana.sees("Ben snatched 37", "with you down to 12 numbers", "Match point")
    score = ana.page.get_by_label("Score")
    await expect(score.locator(".side > b")).to_have_text(["0", "1"])
    await expect(score).to_have_css("--pull", "-0.5")
    await ana.page.keyboard.type("1\n")
    await expect(ana.box).to_have_value("")

    await ben.start()
    await ana.sees("Find the number")
    await ana.page.keyboard.type("37\n")
    await ana.sees("37 is yours")
    await ben.start()
    await ana.sees("Find the number")
    assert await box.evaluate("box => [box === document.activeElement, blurs]") == [True, 0]
    await ana.page.keyboard.type("50\n37\n")
    await ana.sees("You win", "2 to 1", "You won 2–1", "too few to compare")
    await expect(ana.page.get_by_label("Why").get_by_role("listitem")).to_have_count(0)


async def test_a_distant_rival_gets_a_photo_finish_and_an_absent_one_loses_to_a_claim(
    site, monkeypatch
):
    monkeypatch.setattr(RoundTrip, "add", lambda trip, _: setattr(trip, "ms", 450))
    client = await site.client("Ben")
    ben = await client.create(seats=2, format="sprint", first_to=3, countdown_seconds=0)
    ana = await site.join(ben, script=RECORD)
    for value in (50, 20, 40):
        site.ahead_ms += 500
        await ben.guess(value, round=1)
    await expect(ana.page.get_by_label("Score").get_by_label("Connection poor")).to_have_count(2)
    await ana.type(37)
    await ben.until(lambda state: state.round.number == 2)
    await expect(ana.main.locator(".side > b")).to_have_text(["1", "0"])
    drawn = await ana.page.evaluate("drawn")
    assert any("Photo finish" in text and "Correct" in text for text in drawn)

    await expect(ana.button("Claim the win")).to_have_count(0)
    await client.request(c.Unwatch(ben.code))
    await site.node.matches.get(ben.code).execute(NOBODY, NoteAway(client.player))
    await ana.sees("Ben is away")
    await expect(ana.page.get_by_label("Rivals").locator(".mark")).to_have_text("away")
    await ana.press("Claim the win")
    await ana.sees("Ben was away", "You win")


async def test_digits_typed_for_one_number_are_never_spent_on_the_next(site):
    ben = await (await site.client("Ben")).create(
        seats=2, format="sprint", first_to=3, countdown_seconds=0
    )
    ana = await site.join(ben)
    await ana.guess(80)
    await ana.box.evaluate(f"box => {{ window.typing = ({TYPE_ACROSS_THE_ROUNDS})(box) }}")
    await ben.guess(37)
    await ana.page.evaluate("typing")
    await ana.sees("Find the number")
    await expect(ana.main.locator(".hint")).to_be_empty()
    await ana.guess(20)
    await expect(ana.history).to_have_text(["20"])


async def test_between_a_duels_rounds_one_who_is_losing_is_not_told_that_they_win(site):
    ben = await (await site.client("Ben")).create(
        seats=2, rounds=3, manual_start=True, countdown_seconds=0
    )
    ana = await site.join(ben)
    await ben.start()
    await ben.guess(37, round=1)
    await ana.guess(90, 80, 70, 60)
    await ana.type(37)
    await ana.sees("Ben leads by 4 guesses")
    await ben.start()
    await ben.guess(50, round=2)
    await ben.guess(37)
    await ana.type(37)
    await ana.sees("Ben leads by 3 guesses", "You found it in 1 guess")
    assert "You win" not in await ana.main.inner_text()
