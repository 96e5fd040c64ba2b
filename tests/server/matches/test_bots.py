"""The bots that the server plays give a rival nothing to work back from."""

import pytest

from hotcold_clients.bots.levels import RUSH_THINKING_MS
from hotcold_protocol.rules.game.fairness import SALTS
from hotcold_server.matches.bots import move_times
from tests.support.nodes import Rig, eventually


async def in_this_process(job, *arguments):
    return job(*arguments)


async def guesses_of_bots(level, salt):
    """One match, the same in everything that a rival is sent but for the salt's commitment."""
    async with Rig() as rig:
        rig.draw = lambda below: salt if below == SALTS else 36
        # Starting worker processes for each of these nodes would take most of the test's time.
        (await rig.start())._bot_workers.run = in_this_process
        ana = await rig.player(token="the same player each time")
        code = await ana.create(seats=5, round_seconds=0, key="the same match")
        for number in range(4):
            await ana.do("add_bot", match=code, level=level, key=str(number))
        await ana.do("resign", match=code, round=1)

        async def time_passes_until_the_end():
            rig.ahead_ms += 1000
            match = rig.node.matches.get(code)
            await match.wake()
            return match.history.state.ended

        await eventually(time_passes_until_the_end)
        guesses = {}
        for event in await rig.export(code):
            if event["type"] == "clue":
                guesses.setdefault(event["player"], []).append(event["value"])
        return code, guesses


@pytest.mark.parametrize("level", ["easy", "steady", "perfect"])
async def test_a_bots_guesses_follow_from_the_hidden_salt_and_from_nothing_public(level):
    code, guesses = await guesses_of_bots(level, salt=1)
    assert await guesses_of_bots(level, salt=1) == (code, guesses)
    same_code, others = await guesses_of_bots(level, salt=2)
    assert (same_code, others.keys()) == (code, guesses.keys())
    assert others != guesses


async def test_a_bot_keeps_its_rush_pace_and_plays_round_after_round(rig):
    ana = await rig.player()
    code = await ana.create(seats=2, format="sprint", first_to=2, round_seconds=0)
    await ana.do("add_bot", match=code, level="steady")
    match = rig.node.matches.get(code)
    least, most = RUSH_THINKING_MS["steady"]
    while not (state := match.history.state).ended:
        (due,) = move_times(state).values()
        assert least <= due - state.at <= most
        rig.ahead_ms += most
        await match.wake()
        await ana.wait_for(seq=state.seq + 1)
    assert [row.rounds_won for row in state.ended.standings] == [2, 0]
