"""Where a room has gone since one of its matches ended, and going there."""

from contextlib import suppress

from hotcold_protocol.client import Client, Game, Refusal
from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.terminal.session.session import Output, PlaySession
from hotcold_protocol.terminal.text import words
from hotcold_protocol.terminal.text.briefing import command_line

_MOST_NAMED = 3


def room_news(session: PlaySession, how: str) -> str:
    """A sentence that ends in `how` to get there. It is empty while there is nowhere to go."""
    room = session.room
    if session.board_offered:
        return f"For the tournament's board, {how}."
    if not (room and session.state.ended and session.moved_on):
        return ""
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


async def watch(client: Client, code: str, view: str | None, output: Output) -> Game:
    """Watches with a view link, or without it if it has ended."""
    try:
        return await client.watch(code, view)
    except Refusal as refusal:
        if view is None or refusal.code != "not_invited":
            raise
    output.say("That view link is wrong or has ended, so you see what any spectator does.")
    return await client.watch(code)


async def play_again(session: PlaySession, _: str, hold_start: bool = False) -> None:
    if session.board_offered:
        session.next_board = session.board_offered
        session.quit()
    elif not session.switching:
        session.switching = True
        try:
            await session.switch_to(await _next_game(session, hold_start))
        finally:
            session.switching = False


async def _next_game(session: PlaySession, hold_start: bool) -> Game:
    """The rematch. A daily number or a ghost race has none, so a solo game follows."""
    client, room, was = session.client, session.room, session.state.settings
    if room and session.moved_on and not session.may_rematch:
        code = room.wall if session.wall_moved else room.current
        return await watch(client, code, session.options.view, session.output)
    if not session.played_once:
        return await client.rematch(session.game, hold_start=hold_start)
    # Let the server fill in a fixed range: the mode's may have changed since.
    span = {} if was.rules.fixed_range else {"low": was.low, "high": was.high}
    return await client.create(mode=was.mode, challenge=was.challenge, assist=was.assist, **span)
