"""Where a room has gone since one of its matches ended."""

from hotcold_protocol.rules.names import harmless
from hotcold_protocol.terminal import words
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
