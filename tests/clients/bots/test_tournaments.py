import asyncio
import signal

import pytest

from hotcold_clients.bots.entrant import play_tournament
from hotcold_clients.bots.strategy import textbook
from hotcold_protocol.client import connect
from hotcold_protocol.client.address import socket_url
from tests.clients.bots.programs import EXAMPLES, finished, hotcold, program
from tests.support.processes import require

DUEL = {"mode": "hilo", "rounds": 2, "countdown_seconds": 0}


@pytest.fixture
async def organiser(server):
    async with connect(server, name="Olga") as client:
        yield client


async def test_the_command_and_the_javascript_bot_play_a_round_robin_to_its_end(
    organiser, server, tmp_path
):
    (file := tmp_path / "middle.py").write_text(
        "def guess(turn): return sum(turn.possible[0]) // 2"
    )
    (slow := tmp_path / "counter.py").write_text("def guess(turn): return 1 // 0")
    cup = await organiser.create_tournament("round_robin", entrants=3, game=DUEL)
    node = require("node"), "--experimental-websocket", "--no-warnings"
    bots = [
        await program(*node, EXAMPLES / "bot.mjs", socket_url(server), cup.code.lower()),
        await hotcold("bot", cup.link, "--strategy", file, "--fast"),
        await hotcold("bot", cup.code, "--server", server, "--strategy", slow, "--fast"),
    ]
    script, middle, broken = [await finished(bot) for bot in bots]
    assert (script[0], script[2], middle[0], middle[2]) == (0, "", 0, "")
    assert (broken[0], broken[2]) == (1, "hotcold: The strategy forfeited 4 rounds.\n")
    assert broken[1].endswith("You came 3rd of 3.\n")
    assert "you face Script" in middle[1]
    await cup.until(lambda _: cup.board.ended)
    # The two halvers make the same guesses, so whichever was quicker, they draw.
    table = {row.name: (row.rank, row.points) for row in cup.board.standings}
    assert table == {"Script": (1, 1.5), "middle": (1, 1.5), "counter": (3, 0)}


async def test_a_named_bot_withdraws_at_ctrl_c_and_comes_back_as_the_same_player(organiser):
    ladder = await organiser.create_tournament("ladder")
    players = []
    for _ in range(2):
        bot = await hotcold("bot", ladder.link, "--name", "Marvin")
        await ladder.until(lambda _: ladder.board.challenges)
        players += [row.player for row in ladder.board.standings]
        bot.send_signal(signal.SIGINT)
        assert "Traceback" not in (await finished(bot))[2]
        await ladder.until(lambda _: not ladder.board.standings)
    assert len(players) == 2
    assert players[0] == players[1]


async def test_a_named_bot_still_plays_where_its_identity_cannot_be_kept(
    organiser, tmp_path, monkeypatch
):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "file"))
    game = await organiser.create(seat=False)
    status, _, errors = await finished(await hotcold("bot", game.link, "--name", "M", "--fast"))
    assert (status, errors.endswith("The bot plays as a new player.\n")) == (0, True)


async def test_bots_on_a_ladder_take_whoever_is_free_until_it_ends_or_they_are_removed(
    organiser, server
):
    ladder = await organiser.create_tournament("ladder", entrants=3, game=DUEL)

    async def climb(name):
        async with connect(server, name=name, bot=True) as bot:
            entered = await bot.enter(ladder.link, board=False)
            await play_tournament(bot, entered, textbook("steady"), None, lambda _: None)
            return entered.place.status, entered.place.ended

    bots = {name: asyncio.create_task(climb(name)) for name in ("A", "B", "C")}
    await ladder.until(lambda _: sum(row.draws >= 3 for row in ladder.board.standings) == 3)
    await ladder.remove(next(row.player for row in ladder.board.standings if row.name == "C"))
    assert await bots.pop("C") == ("removed", False)
    await ladder.end()
    assert [ended for _, ended in await asyncio.gather(*bots.values())] == [True, True]
