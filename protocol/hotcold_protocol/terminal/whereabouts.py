"""Where a room has gone since one of its matches ended."""

from contextlib import suppress

from hotcold_protocol.client import Refusal
from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.names import harmless
from hotcold_protocol.terminal import words
from hotcold_protocol.terminal.briefing import command_line
from hotcold_protocol.terminal.session import PlaySession

_MOST_NAMED = 3


def room_news(session: PlaySession, how: str) -> str:
    """A sentence that ends in `how` to get there. It is empty while there is no newer match."""
    room = session.room
    if not (session.state.ended and session.moved_on):
        return ""
    if room is None:
        return f"A rematch was opened: {how}."
    if room.phase == "lobby":
        waiting = [harmless(row.name) for row in room.members if row.seat == "taken"]
        who = words.listed(waiting) if len(waiting) <= _MOST_NAMED else f"{len(waiting)} players"
        return f"A rematch is waiting{f', with {who}' * bool(waiting)}: {how}."
    if room.phase == "playing":
        return f"This room is playing its match {room.number} now: {how}."
    if session.may_rematch:
        return f"This room has played {room.number} matches. For another, {how}."
    return f"This room has played {room.number} matches. For the latest, {how}."


async def way_to_the_room(session: PlaySession) -> list[str]:
    """For a spectator who leaves at the match's end: how to watch the room's newest match."""
    with suppress(Refusal):
        room = session.room or await session.game.follow_room()
        link = match_link(session.client.server, room.current)
        if session.moved_on:
            return ["This room has a newer match. To watch it:", f"  {command_line('watch', link)}"]
    return []
