import sys

from hotcold_protocol.client import connect
from hotcold_protocol.client.address import socket_url
from tests.clients.bots import programs
from tests.clients.bots.programs import EXAMPLES, finished, program
from tests.support.processes import ServerProcess


async def script(server, *words):
    return await programs.script(EXAMPLES / "bot.mjs", socket_url(server), *words)


def test_each_librarys_bot_fits_in_twenty_lines():
    for name in ("halver.py", "bot.mjs"):
        assert len((EXAMPLES / name).read_text().splitlines()) <= 20


async def test_the_python_and_the_javascript_bot_make_the_same_guesses_in_a_race(server):
    async with connect(server) as host:
        game = await host.create(
            seat=False, seats=2, rounds=2, mode="hilo", low=-500, countdown_seconds=0.05
        )
        bots = [
            await script(server, game.code.lower()),
            await program(sys.executable, EXAMPLES / "halver.py", server, game.code),
        ]
        javascript, python = [await finished(bot) for bot in bots]
        state = await game.until(lambda state: state.ended)
    assert (python[0], python[2], javascript[0], javascript[2]) == (0, "", 0, "")
    assert python[1].splitlines() == javascript[1].splitlines()[:-1]
    assert [row.rounds_found for row in state.ended.standings] == [2, 2]
    assert all(seat.bot for seat in state.present)


async def test_the_javascript_bot_comes_back_to_its_seat_after_a_restart(tmp_path, redis_server):
    with ServerProcess(tmp_path, "--redis", redis_server.url) as node:
        async with connect(node.url) as host:
            game = await host.create(seat=False, manual_start=True, invite_only=True)
            bot = await script(node.url, game.code, game.invitation)
            await game.until(lambda state: state.seats)
            node.kill()
            node.start()
            await game.start()
            status, out, errors = await finished(bot)
    assert (status, errors) == (0, "")
    assert out.endswith("correct\nWon.\n")


async def test_the_javascript_bot_says_why_it_cannot_play(server):
    status, _, errors = await finished(await script(server, "ABC234"))
    assert status == 1
    assert "No match has that code." in errors
