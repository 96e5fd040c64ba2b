"""Tournaments on the page: an evening for six, a ladder, and the organiser's acts.

With SHOTS set to a folder, each screen that is audited is also saved there.
"""

import asyncio
import os
import re

import pytest
from playwright.async_api import expect

from hotcold_protocol.wire.tournaments.commands import Enter
from tests.clients.bots.programs import finished, hotcold
from tests.clients.page.site import SMALL_PHONE, WALL, in_browser
from tests.clients.page.test_every_screen import audit
from tests.support.nodes import eventually
from tests.support.terminal import CTRL_C, ENTER, Terminal

pytestmark = in_browser

ONE_NUMBER = {"countdown_seconds": 0}


async def look(visitor, name, audited=True):
    if folder := os.environ.get("SHOTS"):
        await visitor.page.screenshot(path=f"{folder}/{name}.png", full_page=True)
    assert not audited or await audit(visitor.page) == []


async def enter(site, cup, name, **options):
    script = (
        f"if (location.host) localStorage['hotcold:1:/'] ??= JSON.stringify({{name: {name!r}}})"
    )
    visitor = await site.visit(f"t/{cup.code}", script=script, **options)
    await visitor.press("Enter")
    await expect(visitor.button("Enter")).to_have_count(0)
    return visitor


@pytest.mark.timeout(300)
async def test_six_play_a_swiss_on_phones_a_terminal_and_a_bot_and_one_stops_answering(
    site, tmp_path
):
    olga = await site.client("Olga")
    cup = await olga.create_tournament("swiss", game=ONE_NUMBER, wait_seconds=600)
    wall = await site.visit(f"t/{cup.code}#projector", viewport=WALL)
    phones = {name: await enter(site, cup, name) for name in ("Ana", "Bo", "Cy")}
    gone = await enter(site, cup, "Di")
    (halver := tmp_path / "halver.py").write_text("def guess(t): return sum(t.possible[0]) // 2")
    bot = await hotcold("bot", cup.link, "--name", "Marvin", "--strategy", halver, "--fast")
    # The lot follows the order of entry. With Ed before Marvin, two players can stay unbeaten.
    await cup.until(lambda _: len(cup.board.standings) == 5)
    terminal = site.stack.enter_context(Terminal("play", cup.link, "--name", "Ed"))
    await wall.sees("6 entered")
    await look(wall, "wall-lobby")
    await gone.page.close()
    await cup.until(lambda _: len(cup.board.standings) == 6)
    ids = {row.name: row.player for row in cup.board.standings}
    await cup.start()

    async def on_a_phone(name, visitor):
        """Ana finds it at once. Everyone else needs another guess."""
        played = set()
        await visitor.sees("You face")
        while True:
            await eventually(
                lambda: cup.board.ended or _table_of(visitor) not in {None, *played}, 200
            )
            if cup.board.ended:
                return
            played.add(code := _table_of(visitor))
            if ids["Di"] not in (await olga.watch(code)).state.created.table.players:
                for value in [50] * (name != "Ana") + [37]:
                    await visitor.type(value)
                    await expect(
                        visitor.page.get_by_text(re.compile(f"^{value}$")).first
                    ).to_be_attached()

    async def in_the_terminal():
        while not cup.board.ended:
            text = await asyncio.to_thread(lambda: terminal.text)
            if "or press Enter" in text:
                terminal.type(ENTER)
            elif "Your guess" in text:
                terminal.type(f"{37 if '50 is too' in text else 50}{ENTER}")
            await asyncio.sleep(0.3)

    async def let_time_run_out():
        """When only Di's table is left, and her rival has sat down."""
        missed = set()
        while len(missed) < 2:
            await cup.until(lambda _: [ids["Di"] in t.players for t in cup.board.tables] == [True])
            if (code := cup.board.tables[0].match) in missed:
                await cup.changed()
                continue
            missed.add(code)
            await (await olga.watch(code)).until(lambda state: state.seats)
            await cup.until(lambda _: sum(not row.how for row in cup.board.pairings) == 1)
            await site.put_forward(600_000, *phones.values(), wall)

    async with asyncio.timeout(250), asyncio.TaskGroup() as evening:
        for name, visitor in phones.items():
            evening.create_task(on_a_phone(name, visitor))
        evening.create_task(in_the_terminal())
        evening.create_task(let_time_run_out())

    board = cup.board
    assert [row.how for row in board.pairings if ids["Di"] in row.players] == ["forfeit"] * 2
    assert (len(board.rounds), board.standings[-1].status) == (3, "away")
    assert (board.champion, board.standings[0].points) == (ids["Ana"], 3)
    await wall.sees("Ana is the champion")
    await look(wall, "wall-champion")
    for visitor in phones.values():
        await expect(visitor.page).to_have_url(re.compile(f"/t/{cup.code}$"))
        await visitor.sees("Ana is the champion")
    await look(phones["Bo"], "phone-ended")
    status, out, _ = await finished(bot)
    assert (status, "Ana is the champion. You came" in out) == (0, True)
    await asyncio.to_thread(terminal.see, "Ana is the champion. You came")
    terminal.type(CTRL_C)
    assert await asyncio.to_thread(terminal.finish) == 0


def _table_of(visitor):
    return visitor.code if "/m/" in visitor.page.url else None


async def test_an_organiser_opens_a_knockout_from_the_first_screen_and_rules_on_it(site):
    olga = await site.visit(viewport=SMALL_PHONE)
    await olga.follow("Tournament")
    await olga.page.get_by_label("I play too").uncheck()
    await look(olga, "setup")
    await olga.press("Open it")
    await olga.sees("0 entered")
    code = olga.page.url.rpartition("/")[2]
    await olga.press("Start with 0")
    await olga.sees("It takes 2 entrants to start")
    names = ["Ana", "Bo", "<b>Cy</b>", "Wolfeschlegelsteinhausen", "Ed"]
    clients = [await site.client(name) for name in names]
    for client in clients:
        await client.request(Enter(code))
    await olga.sees("5 entered")
    await look(olga, "organiser-lobby")
    await olga.press("Start with 5")
    await olga.sees("Quarter-final", "Waiting for both")

    wall = await site.visit(f"t/{code}#projector", viewport=WALL)
    cups = [await client.enter(code) for client in clients]
    await cups[0].until(lambda cup: len(cup.board.tables) == 2)
    live = cups[0].board.tables[0]
    sitters = [
        cup for cup, client in zip(cups, clients, strict=True) if client.player in live.players
    ]
    games = [await anext(cup.tables()) for cup in sitters]
    await games[0].until(lambda _: games[0].turn)
    await games[1].guess(20)
    await games[0].guess(37)
    await wall.sees("As it happened")
    await look(wall, "wall-bracket")
    await look(olga, "organiser-bracket")

    await olga.button("Rule on it").first.click()
    await olga.choose("Award it to")
    await look(olga, "ruling")
    await olga.confirm("Rule")
    await wall.sees("The organiser awarded")
    await games[0].until(lambda state: state.ended)
    await olga.press("<b>Cy</b>")
    await olga.confirm("Remove from the tournament")
    await olga.confirm("Remove")
    await olga.sees("The organiser removed <b>Cy</b>.")

    await olga.page.goto("./")
    await olga.follow("Organising")
    await olga.press("End the tournament")
    await olga.confirm("End it")
    await olga.sees("The organiser ended the tournament.")
    await olga.page.locator(f"a[href='m/{live.match}']").click()
    await olga.sees("by the organiser’s ruling", "Replay")
    await olga.page.goto("./")
    await olga.page.get_by_label("Match code").fill(f" {code.lower()} ")
    await expect(olga.page.get_by_label("Your tournaments")).to_have_count(0)
    await olga.press("Open")
    await olga.sees("Standings")


async def test_a_ladder_member_is_challenged_called_from_another_screen_and_rated(site):
    bo = await site.client("Bo")
    ladder = await bo.create_tournament("ladder", game=ONE_NUMBER)
    await ladder.enter()
    ana = await enter(site, ladder, "Ana", viewport=SMALL_PHONE)
    await ladder.until(lambda _: len(ladder.board.standings) == 2)
    hers = ladder.board.standings[1].player
    await ladder.challenge(hers)
    await ana.sees("Bo challenges you")
    await look(ana, "ladder-challenged")
    await ana.press("Decline")
    await ladder.until(lambda _: not ladder.place.challenging)

    await ana.press("Play whoever is free")
    await ana.sees("Waiting for a rival")
    await ana.follow("hotcold: home")
    await ladder.challenge()
    await ana.press("Go to it")
    await ana.sees("Waiting for Bo", "A win adds 50")
    await look(ana, "table-waiting")
    await ana.page.reload()
    game = await anext(ladder.tables())
    await game.until(lambda _: game.turn)
    await game.guess(50)
    await game.resign()
    await ana.type(37)
    await ana.sees("Ana beat Bo.", "Back to the standings in")
    await look(ana, "table-over")
    await ana.follow("To the standings")
    await ana.sees("1550?", "+50")
    await ana.page.get_by_role("button", name="Bo", exact=True).click()
    await expect(ana.page.get_by_role("dialog")).to_contain_text("Ana0–0–1")
    await ana.page.keyboard.press("Escape")
    await ana.press("Challenge Bo")
    await ladder.until(lambda _: ladder.place.challengers)
    await ladder.challenge(hers)
    await ana.sees("You face Bo")
    await look(ana, "summons")


async def test_a_tables_page_gives_the_tournaments_result_also_after_the_end(site):
    cup = await (await site.client("Olga")).create_tournament(
        "knockout", entrants=2, game=ONE_NUMBER
    )
    bo = await site.client("Bo")
    his, ana = await bo.enter(cup.code), await enter(site, cup, "Ana")
    await ana.press("To the table")
    game = await anext(his.tables())
    await ana.type(37)
    await game.resign()
    await ana.press("Stay here")
    await ana.sees("You win")
    await cup.award(game.code, bo.player)
    await ana.sees("Bo beat Ana by the organiser’s ruling")
    await expect(ana.main).not_to_contain_text("You win")
    await look(ana, "table-overruled")
    await cup.replay(game.code)
    await ana.sees("does not count", "You face Bo")


async def test_a_wrong_link_says_so(site):
    await (await site.visit("t/TABC234")).sees("No tournament has that code")
