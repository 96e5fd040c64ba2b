"""A tournament's wall cuts off no row, card or name. With SHOTS set, each is saved there."""

import pytest

from hotcold_protocol.wire.tournaments.commands import Enter
from tests.clients.page.site import DESKTOP, in_browser
from tests.clients.page.tournaments.test_tournaments import look

pytestmark = in_browser

NAMES = ["Never Nigel Longbottom", "Wolfeschlegelsteinhausen", "Curious Narwhal", "Bo"]
CUT_OFF = """() => {
    const wall = document.querySelector(".wall-middle").getBoundingClientRect();
    return [...document.querySelectorAll(".halves :is(tr, .pairing, bdi, .note)")]
        .filter((one) => !one.closest(".stage"))
        .filter((one) => (one.matches("bdi") && one.scrollWidth > one.clientWidth + 1)
            || one.getBoundingClientRect().bottom > wall.bottom + 1)
        .map((one) => one.textContent);
}"""


@pytest.mark.parametrize(
    ("system", "size", "viewport"),
    [("swiss", 21, {"width": 1920, "height": 1080}), ("knockout", 16, DESKTOP)],
)
async def test_everything_fits_from_the_first_round_to_the_champion(site, system, size, viewport):
    olga = await site.client("Olga")
    cup = await olga.create_tournament(system, entrants=size, wait_seconds=600)
    for number in range(size):
        name = f"{number} {NAMES[number % len(NAMES)]}"[:24]
        await (await site.client(name)).request(Enter(cup.code))
    wall = await site.visit(f"t/{cup.code}#projector", viewport=viewport)

    async def fits(stage):
        await wall.sees(cup.board.headline.rpartition(" is ")[2])
        await look(wall, f"wall-{system}-{stage}", audited=False)
        assert await wall.page.evaluate(CUT_OFF) == [], stage

    def round_is_called(_):
        waiting = [row for row in cup.board.pairings if not row.how]
        return cup.board.ended or (waiting and len(waiting) == len(cup.board.tables))

    await cup.until(round_is_called)
    while not cup.board.ended:
        if system == "knockout" or len(cup.board.pairings) < size:
            await fits(len(cup.board.pairings))
        for table in cup.board.tables:
            await cup.award(table.match, table.players[0])
        await cup.until(round_is_called)
    await fits("end")
