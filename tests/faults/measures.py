"""The two timed promises. Tests check that these things happen, and the long run how soon."""

import asyncio
import time

from hotcold_protocol.client.session import connect
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.replies import Refusal
from tests.faults.evidence import stored_logs
from tests.faults.rig import until
from tests.faults.stores import PATIENCE


async def orphaned_matches(store, maker, clocks):
    """The logs of matches with these clocks, which ran out after their node was killed."""
    async with connect(maker.url) as client:
        games = [await client.create(round_seconds=seconds) for seconds in clocks]
    maker.kill()
    killed_at = time.time() * 1000
    codes = {game.code for game in games if game.state.round.deadline > killed_at}
    # The wait reads only the store, because asking a node about a match would wake it.
    await asyncio.sleep(max(game.state.round.deadline - killed_at for game in games) / 1000)
    await until(lambda: not codes & set(store.indexed("deadlines")))
    return [log for code, log in stored_logs(store).items() if code in codes]


def lateness_ms(log):
    """How long after its deadline a one-round match's round ended, by the log's own times."""
    events = {event["type"]: event for event in log}
    return events["round_ended"]["at"] - events["round_started"]["deadline"]


def commands_for(code):
    """One command for each way that a node has to the store."""
    return [
        # It may be stored though it is answered `unavailable`, so it must not be the secret.
        c.Guess(code, 1, -1),
        c.Watch(code),
        c.Join(code),
        c.Create(key="while away"),
        c.Quick("steady"),
        c.Daily(),
        c.GetStats(),
    ]


async def answers(client, commands, apart):
    """Sends commands `apart` seconds after each other. Gives each one's error code and seconds."""

    async def answer(number, command):
        await asyncio.sleep(number * apart)
        began, code = time.monotonic(), None
        try:
            await client.request(command)
        except Refusal as refusal:
            code = refusal.code
        return code, time.monotonic() - began

    async with asyncio.timeout(PATIENCE):
        return await asyncio.gather(*(answer(*each) for each in enumerate(commands)))
