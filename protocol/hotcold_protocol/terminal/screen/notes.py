"""The line that says what the match is waiting for, and the lines printed on quitting."""

from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.seating import why_no_seat
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal import briefing, outcomes, words
from hotcold_protocol.terminal.actions import may_take_over
from hotcold_protocol.terminal.screen.layout import seconds_to
from hotcold_protocol.terminal.screen.scene import Scene
from hotcold_protocol.terminal.session import PlaySession


def situation(session: PlaySession, scene: Scene) -> str:
    state, round, me = scene.state, scene.state.round, session.me
    if not session.client.online:
        return "Connection lost. What you enter is sent when it is back."
    if state.call:
        caller, left = (
            words.name(state, state.call.player),
            words.clock(state.call.until - scene.now),
        )
        if state.host == me:
            return f"Still there? Type /takeover within {left}, or {caller} becomes host."
        return f"{caller} called the host, and takes over in {left}."
    if me in state.departures and state.departures[me].removed:
        return "The host removed you. You can still watch."
    if state.ended:
        if session.options.watching:
            return "The match is over. If there is a rematch, this screen follows it."
        if session.played_once and state.seated(me):
            return "This number is played only once. Press r for an ordinary game."
        return "A rematch is waiting: press r." if state.next else ""
    if round and session.counting_down:
        return f"Round {round.number} starts in {seconds_to(scene, round)}…"
    if session.may_start:
        return "Press s to start" + (" the next round." if round else " with those who are here.")
    if may_take_over(session) and not session.game.turn:
        return "Has the host gone? Press t to take over."
    if round is None and _others_may_follow(state):
        start = ", and for the host to start" * state.settings.manual_start
        return f"Waiting for the others to take the rematch{start}."
    if round is None or not round.open:
        return "Waiting for the host to start." if state.host else ""
    if not session.seated or session.game.turn:
        return ""
    if me not in round.hunts:
        return "You play from the next round."
    done = "You found it!" if round.hunts[me].status == "found" else "You are out of this round."
    return f"{done} Waiting for the others."


def _others_may_follow(state: Match) -> bool:
    """Whether this is a rematch with a seat for somebody from the last match who has not come."""
    missing = any(not state.ever_seated(row.player) for row in state.created.tally)
    return missing and not state.locked and why_no_seat(state) is None


def exit_lines(session: PlaySession) -> list[str]:
    """What to print once the full screen has closed, since its own text disappears."""
    state, ended = session.state, outcomes.last_ended(session.state)
    lines = [line for kept in session.exit_text.values() for line in kept]
    if state.ended and ended:
        own = outcomes.own_standing(state, session.me)
        own = own or outcomes.own_result(state, ended, session.me)
        lines.append(" ".join(filter(None, [own, outcomes.reveal(ended)])))
        if not session.options.in_memory:
            link = match_link(session.client.server, state.code)
            lines.append(f"To see it again: {briefing.command_line('replay', link)}")
    return lines
