"""What happens to a seat when its player quits, and what they are told."""

import asyncio
from contextlib import suppress

from hotcold_protocol.client import Disconnected, Refusal
from hotcold_protocol.client.address import match_link
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.terminal.text import briefing, outcomes

_LEAVING_SECONDS = 2
_SAVED = (
    "The server stops with this program, and the match is saved.",
    "Nobody can play until you are back, but a round's clock runs on.",
)
_GONE = "The server stops with this program. It keeps no games, so the match is gone."


async def close(session: PlaySession) -> list[str]:
    """Ends a session, and gives the lines to print."""
    unanswered = [
        f"The server never answered your guess {value:,}, so it may not have counted."
        for value in session.unanswered
    ]
    return unanswered + await _about_the_seat(session)


async def _about_the_seat(session: PlaySession) -> list[str]:
    """A guest gives up the seat, since they could never return to it. So does a solo player who
    has nothing to lose or has agreed to. Anyone else keeps it, and is told how to come back."""
    state = session.state
    if not (session.seated or session.hosting):
        return []
    flags = ["--name", session.options.name] if session.options.name else []
    link = match_link(session.client.server, state.code)
    may_lose = session.gives_up or not session.has_guessed or session.options.in_memory
    if (session.alone and may_lose) or session.options.guest:
        with suppress(Refusal, Disconnected, TimeoutError):
            async with asyncio.timeout(_LEAVING_SECONDS):
                await session.game.leave()
                ended = outcomes.last_ended(session.state) if session.state.ended else None
                if ended and not ended.outcome:
                    return [f"You left the game. {outcomes.reveal(session.state, ended)}"]
                return ["You left the game."]
    if session.options.in_memory:
        return [_GONE]
    if session.options.guest:
        return ["Your identity was not saved, so you cannot come back to this match."]
    kept = "Your seat is kept." if session.seated else "You are still the host."
    said = (_SAVED[:1] if session.alone else _SAVED) if session.options.own_server else ()
    flags += [] if session.seated else ["--no-seat"]
    command = briefing.command_line("play", link, *flags)
    return [*said, f"{kept} To come back:", f"  {command}"]
