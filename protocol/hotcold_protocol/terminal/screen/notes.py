"""The line that says what the match is waiting for, and the lines printed on quitting."""

from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal import tv
from hotcold_protocol.terminal.commands.actions import may_take_over
from hotcold_protocol.terminal.session.rematches import room_news
from hotcold_protocol.terminal.session.session import PlaySession
from hotcold_protocol.terminal.text import briefing, connections, outcomes, words
from hotcold_protocol.terminal.views.layout import seconds_to
from hotcold_protocol.terminal.views.scene import Scene


def situation(session: PlaySession, scene: Scene) -> str:
    state, round, me = scene.state, scene.state.round, session.me
    if not session.client.online:
        return "Connection lost. What you enter is sent when it is back."
    if session.replaying:
        return tv.REPLAY
    if session.stage_is_playing and (state.ended or not session.hosting):
        return "The stage plays each round once it has ended. Space skips."
    if state.call and state.host != me:
        caller, left = words.name(state, state.call.player), state.call.until - scene.now
        return f"{caller} called the host, and takes over in {words.clock(left)}."
    if state.ended:
        return _after_the_end(session)
    if state.removed(me):
        return "The host removed you. You can still watch."
    if round and session.counting_down:
        return f"Round {round.number} starts in {seconds_to(scene, round)}…"
    if round and round.open and (wait := connections.photo_finish(round.photo_finish)):
        found = me in round.hunts and round.hunts[me].status == "found"
        return "You found it! " * found + wait
    if session.seated and not session.may_start and (gone := connections.absent_rivals(state, me)):
        return gone
    if session.may_start and round is None and not (state.held or _company(state, me)):
        return "Waiting for others to join. Press b to seat a bot, or s to start."
    if session.may_start:
        return "Press s to start" + (" the next round." if round else " with those who are here.")
    if may_take_over(session) and not session.game.turn:
        if state.creator == me:
            return "Press t to take your room back."
        if state.host in scene.away:
            return "The host is not connected. Press t to take over."
        return "Waiting for the host. Press t to take over if they do not answer."
    if not (session.seated or session.hosting or session.options.watching) and session.room:
        return session.room.you.why_not or "A seat is free: press j to take it."
    if round is None or not round.open:
        return _waiting_for(scene)
    if not session.seated and session.pacer and scene.moment is None:
        return "The guesses are secret for now. The stage plays this round when it ends."
    if not session.seated or session.game.turn:
        return ""
    if me not in round.hunts:
        return "You play from the next round."
    done = "You found it!" if round.hunts[me].status == "found" else "You are out of this round."
    return done if round.photo_finish else f"{done} Waiting for the others."


def _company(state: Match, me: str) -> bool:
    """Whether anybody else has a seat, or there is no room for anybody."""
    return state.free_seats == 0 or any(seat.id != me for seat in state.present)


def _after_the_end(session: PlaySession) -> str:
    if session.options.tv:
        return "The next match comes on by itself."
    if session.options.rest_after is not None:
        return ""
    if session.played_once and session.state.seated(session.me):
        return "This number is played only once. Press r for an ordinary game."
    if news := room_news(session, "press r"):
        return news
    following = "The match is over. When the host goes on to a rematch, this screen follows."
    return following if session.options.watching else ""


def _waiting_for(scene: Scene) -> str:
    state = scene.state
    if state.round is None and (table := state.created.table) and not table.own_pace:
        return briefing.waiting_at_table(state.created.at + table.wait_ms - scene.now)
    if state.round is None and state.held:
        # A full room starts by itself, unless its host starts each round.
        by_hand = state.host and (
            state.settings.manual_start or state.start_held or state.free_seats
        )
        start = ", and for the host to start" if by_hand else ""
        return f"Waiting for the others to take the rematch{start}."
    if state.host in scene.away:
        return "Waiting for the host, who is not connected."
    return "Waiting for the host to start." if state.host else ""


def exit_lines(session: PlaySession) -> list[str]:
    """What to print once the full screen has closed, since its own text disappears."""
    state, ended = session.state, outcomes.last_ended(session.state)
    lines = [line for kept in session.exit_text.values() for line in kept]
    if state.ended and ended and session.options.rest_after is None:
        own = outcomes.own_standing(state, session.me)
        own = own or outcomes.own_result(state, ended, session.me)
        lines.append(" ".join(filter(None, [own, outcomes.reveal(state, ended)])))
        if not session.options.in_memory:
            link = match_link(session.client.server, state.code)
            lines.append(f"To see it again: {briefing.command_line('replay', link)}")
            if state.host == session.me and len(state.seats) > 1:
                export = briefing.command_line("export", link, "--table", "rounds")
                lines.append(f"For a spreadsheet: {export} > results.csv")
        if state.settings.seats == 1 and state.seated(session.me):
            lines.append("For a race: hotcold play --rush, with a friend or with --bots 1")
    return lines
