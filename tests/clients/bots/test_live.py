import asyncio
import re
import signal

import pytest

from hotcold_clients.bots import levels
from hotcold_clients.bots.live import play_live
from hotcold_clients.bots.strategy import built_in
from hotcold_protocol.client import connect
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.events import Clue
from tests.clients.bots.programs import finished, hotcold


@pytest.fixture
async def host(server):
    async with connect(server, name="Host") as client:
        yield client


async def test_a_bot_joins_by_an_invitation_link_and_plays_every_round(host):
    game = await host.create(seat=False, rounds=2, mode="warmcold", invite_only=True)
    status, out, errors = await finished(await hotcold("bot", game.link, "--fast"))
    state = await game.until(lambda state: state.ended)
    assert (status, errors) == (0, "")
    assert out.startswith(f"Steady bot has a seat in {game.code}.\n")
    await game.reveal()
    guesses = [(str(clue.round), str(clue.value)) for clue in game.events if isinstance(clue, Clue)]
    assert re.findall(r"Round (\d): (\d+) is ", out) == guesses
    assert out.endswith("is correct\nMatch completed: place 1 of 1, 2 of 2 found.\n")
    assert [(seat.bot, seat.level) for seat in state.present] == [(True, None)]


async def test_a_forfeit_resigns_its_round_and_the_bot_plays_on(host, server, tmp_path):
    file = tmp_path / "shaky.py"
    file.write_text("def guess(turn): return sum(turn.possible[0]) // (2 * turn.round - 2)")
    game = await host.create(seat=False, rounds=2)
    words = "bot", game.code.lower(), "--server", server, "--strategy", file, "--fast"
    status, out, errors = await finished(await hotcold(*words))
    assert (status, errors) == (1, "hotcold: The strategy forfeited 1 of 2 rounds.\n")
    assert "Round 1 is forfeited: the strategy raised ZeroDivisionError" in out
    state = await game.until(lambda state: state.ended)
    assert [round.ended.results[0].found for round in state.rounds] == [False, True]


async def test_by_default_a_bot_thinks_and_ctrl_c_gives_up_its_seat(host):
    game = await host.create(seat=False, mode="hilo", high=10**12)
    bot = await hotcold("bot", game.link, "--level", "easy")
    state = await game.until(lambda state: state.seq > 3)
    assert game.events[3].at - state.round.starts_at >= 1000
    bot.send_signal(signal.SIGINT)
    assert "Traceback" not in (await finished(bot))[2]
    assert (await game.until(lambda state: state.ended)).ended.reason == "abandoned"


async def test_a_bot_that_is_removed_stops(host):
    game = await host.create(seat=False, seats=2)
    bot = await hotcold("bot", game.link)
    (player,) = (await game.until(lambda state: state.seats)).seats
    await host.request(c.Remove(game.code, player))
    status, _, errors = await finished(bot)
    assert (status, errors) == (1, "hotcold: The host removed the bot from the match.\n")


async def test_a_round_that_ends_cuts_the_thinking_short(host, server, monkeypatch):
    monkeypatch.setitem(levels.THINKING_MS, "steady", (3_600_000, 3_600_000))
    game, said = await host.create(seat=False, rounds=2), []
    async with connect(server, bot=True) as bot:
        seat = await bot.join(game.code)
        playing = asyncio.create_task(play_live(bot, seat, built_in("easy"), "steady", said.append))
        for number in (1, 2):
            await host.request(c.EndRound(game.code, number))
        assert (await playing, said) == (0, [])


async def test_bots_that_lose_sprints_by_a_hair_play_on(host, server):
    game = await host.create(
        seat=False, seats=3, rounds=5, mode="hilo", high=3, format="sprint", countdown_seconds=0
    )

    async def race():
        async with connect(server, bot=True) as bot:
            return await play_live(bot, await bot.join(game.code), built_in("steady"), None, print)

    assert await asyncio.gather(race(), race(), race()) == [0, 0, 0]
    state = await game.until(lambda state: state.ended)
    assert sum(row.rounds_won for row in state.ended.standings) == 5


async def test_a_bot_takes_no_seat_in_reverse(host):
    game = await host.create(seat=False, mode="reverse")
    status, _, errors = await finished(await hotcold("bot", game.link))
    assert (status, errors) == (1, "hotcold: Bots guess, and in reverse the player answers.\n")
    assert not (await host.watch(game.code)).state.seats


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["ABC234"], 1, "No match has that code"),
        (["hello!"], 2, "not a match code"),
        (["ABC234", "--level", "easy", "--strategy", "bot.py"], 2, "not both"),
    ],
)
async def test_the_command_names_what_is_wrong(server, words, status, cause):
    given, _, errors = await finished(await hotcold("bot", *words, "--server", server))
    assert given == status
    assert cause in errors
