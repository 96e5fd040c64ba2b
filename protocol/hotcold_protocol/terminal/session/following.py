"""What a session does by itself, whichever interface shows it."""

import asyncio
from contextlib import suppress

from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.client import Game, Refusal
from hotcold_protocol.terminal.session.first_of import first_of
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.terminal.text import roster
from hotcold_protocol.wire.commands import TakeOver

ROLLED_BACK = "The server lost its latest moves, so the match goes on from an earlier point."
_TICK_SECONDS = 0.1
_ABSENCE_SECONDS = 1


async def follow(session: PlaySession) -> None:
    """Sets `session.changed` whenever the current match changes. It runs until it is cancelled,
    or raises because the connection or the match is lost."""
    first = session.game
    while True:
        session.switched.clear()
        game = session.game
        await first_of(
            _report_changes(session, game),
            _attend(session, game, mention_others=game is first),
            session.switched.wait(),
        )


async def _report_changes(session: PlaySession, game: Game) -> None:
    online, log = True, game.events
    while True:
        if online != session.client.online:
            online = session.client.online
            session.output.connection(online)
        if log is not game.events:
            log = game.events
            session.output.say(ROLLED_BACK)
        session.changed.set()
        await game.changed()


async def _attend(session: PlaySession, game: Game, mention_others: bool) -> None:
    options = session.options
    session.first_wall = (await game.follow_room(options.invitation)).wall
    if session.pacer and not session.replaying:
        await game.follow_stage()
    session.changed.set()
    if mention_others and options.interactive and not options.watching:
        with suppress(Refusal):
            if others := [row for row in await session.other_matches() if not row.untouched]:
                session.output.say(f"You have {counted(len(others), 'other open match')}: /matches")
    await first_of(_answer_calls(session, game), _note_absences(session), _quit_after_rest(session))


async def _note_absences(session: PlaySession) -> None:
    while True:
        earlier = roster.disconnected(session.state, session.room)
        await asyncio.sleep(_ABSENCE_SECONDS)
        gone = earlier & roster.disconnected(session.state, session.room)
        if gone != session.long_gone:
            session.long_gone = gone
            session.changed.set()


async def _answer_calls(session: PlaySession, game: Game) -> None:
    """Answers each call for the host at once, so that a connected host stays the host."""
    while True:
        called = await game.until(lambda state: state.call and state.host == session.me)
        with suppress(Refusal):
            await session.client.request(TakeOver(game.code))
        while game.state.call == called.call:
            await game.changed()


async def _quit_after_rest(session: PlaySession) -> None:
    if session.options.rest_after is not None:
        await result_shown(session, session.options.rest_after)
        session.quit()
    await asyncio.Event().wait()


async def result_shown(session: PlaySession, seconds: float) -> None:
    """Waits until the match has ended, and its result has been in view for this long."""
    await session.game.until(lambda state: state.ended)
    # The stage moves with the clock, and no message says when it is done.
    while session.stage_is_playing:
        await asyncio.sleep(_TICK_SECONDS)
    await asyncio.sleep(seconds)
