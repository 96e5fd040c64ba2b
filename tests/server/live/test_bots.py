"""The bots that the server plays give a rival nothing to work back from."""

import pytest

from hotcold_protocol.rules.fairness import SALTS
from tests.support.nodes import Rig, eventually


async def guesses_of_bots(level, salt):
    """One match, the same in everything that a rival is sent but for the salt's commitment."""
    async with Rig() as rig:
        rig.draw = lambda below: salt if below == SALTS else 36
        await rig.start()
        ana = await rig.player(token="the same player each time")
        code = await ana.create(seats=5, round_seconds=0, key="the same match")
        for number in range(4):
            await ana.do("add_bot", match=code, level=level, key=str(number))
        await ana.do("resign", match=code, round=1)

        async def time_passes_until_the_end():
            rig.ahead_ms += 1000
            log = await rig.export(code)
            return log[-1]["type"] == "match_ended" and log

        guesses = {}
        for event in await eventually(time_passes_until_the_end):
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
