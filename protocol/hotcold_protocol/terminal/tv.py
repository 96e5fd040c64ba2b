"""`hotcold watch` with no code: the best public match, and then the next."""

import asyncio
from collections import deque
from contextlib import suppress

from hotcold_protocol.client import Client, Game, Refusal
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.following import result_shown
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.wire.commands import GetTv

NOTHING_ON = [
    "No public match is on, and there is none to replay. This screen shows the first that starts.",
    "To play one: hotcold play --rush --public",
]
REPLAY = "No public match is on now, so this is a replay."

ASK_SECONDS = 3
RESULT_SECONDS = 6
QUIET_SECONDS = 30
_REMEMBERED = 20


async def first_match(client: Client) -> Game:
    while not (code := (await client.request(GetTv())).match):
        await asyncio.sleep(ASK_SECONDS)
    return await client.watch(code)


async def change_channels(session: PlaySession) -> None:
    """Moves on when a match is over, has gone quiet or is skipped, and from a replay as soon as
    a match is live. It runs until it is cancelled."""
    shown: deque[str] = deque(maxlen=_REMEMBERED)
    while True:
        code = session.game.code
        if code in shown:
            shown.remove(code)
        shown.append(code)
        session.skipped.clear()
        # The full screen says so for as long as it lasts.
        if session.replaying and not session.options.full_screen:
            session.output.say(REPLAY)
        following = await first_of(_when_done(session, shown), _when_better(session, shown))
        if following == code:
            # Start afresh, or the replay would begin at the first round that was seen live.
            await session.client.unwatch(session.game)
        # A match that has been deleted since is passed over.
        try:
            await session.switch_to(await session.client.watch(following))
        except Refusal:
            await asyncio.sleep(ASK_SECONDS)


async def _when_done(session: PlaySession, shown: deque[str]) -> str:
    await first_of(_play_to_the_end(session), session.skipped.wait())
    while True:
        code = (await session.client.request(GetTv(tuple(shown)))).match
        # The full screen can play its only match again. Lines that were printed are still there.
        again = session.options.full_screen and session.state.ended
        if code and (code != session.game.code or again):
            return code
        if session.skipped.is_set():
            session.skipped.clear()
            session.output.say("Nothing else is on. This screen moves on as soon as there is.")
        await asyncio.sleep(ASK_SECONDS)


async def _play_to_the_end(session: PlaySession) -> None:
    if session.replaying and session.pacer:
        with suppress(Refusal):
            for round in session.state.rounds:
                await session.stage_of(round.number)
    await result_shown(session, RESULT_SECONDS)


async def _when_better(session: PlaySession, shown: deque[str]) -> str:
    """A live match, to take the place of a replay, of a quiet match or of one with fewer people."""
    client, since = session.client, session.client.now()
    while True:
        await asyncio.sleep(ASK_SECONDS)
        quiet = client.now() > max(since, session.state.at) + QUIET_SECONDS * 1000
        showing = None if quiet or session.replaying else session.game.code
        # A match that has just ended keeps the screen until its result has been shown.
        if not (showing and session.state.ended):
            ok = await client.request(GetTv(tuple(shown), showing))
            if ok.match and not ok.replay and ok.match != session.game.code:
                return ok.match
