"""The line that says what the match is waiting for, and the lines left behind on quitting."""

from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.seating import why_no_seat
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal import briefing, outcomes, words
from hotcold_protocol.terminal.actions import may_take_over
from hotcold_protocol.terminal.screen.scene import Scene
from hotcold_protocol.terminal.screen.stage import seconds_to
from hotcold_protocol.terminal.sitting import Sitting


def situation(sitting: Sitting, scene: Scene) -> str:
    state, round, me = scene.state, scene.state.round, sitting.me
    if not sitting.client.online:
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
        if sitting.visit.watching:
            return "The match is over. If there is a rematch, this screen follows it."
        if sitting.played_once and state.seated(me):
            return "This number is played only once. Press r for an ordinary game."
        return "A rematch is waiting: press r." if state.next else ""
    if round and sitting.counting_down:
        return f"Round {round.number} starts in {seconds_to(scene, round)}…"
    if sitting.may_start:
        return "Press s to start" + (" the next round." if round else " with those who are here.")
    if may_take_over(sitting) and not sitting.game.turn:
        return "Has the host gone? Press t to take over."
    if round is None and _others_may_follow(state):
        start = ", and for the host to start" * state.settings.manual_start
        return f"Waiting for the others to take the rematch{start}."
    if round is None or not round.open:
        return "Waiting for the host to start." if state.host else ""
    if not sitting.seated or sitting.game.turn:
        return ""
    if me not in round.hunts:
        return "You play from the next round."
    done = "You found it!" if round.hunts[me].status == "found" else "You are out of this round."
    return f"{done} Waiting for the others."


def _others_may_follow(state: Match) -> bool:
    """Whether this is a rematch with a seat for somebody from the last match who has not come."""
    missing = any(not state.ever_seated(row.player) for row in state.created.tally)
    return missing and not state.locked and why_no_seat(state) is None


def farewell(sitting: Sitting) -> list[str]:
    """The full screen takes its text with it, so what is worth keeping is printed after it."""
    state, ended = sitting.state, outcomes.last_ended(sitting.state)
    lines = [line for kept in sitting.keepsakes.values() for line in kept]
    if state.ended and ended:
        own = outcomes.own_standing(state, sitting.me)
        own = own or outcomes.own_result(state, ended, sitting.me)
        lines.append(" ".join(filter(None, [own, outcomes.reveal(ended)])))
        if not sitting.visit.forgetful:
            link = match_link(sitting.client.server, state.code)
            lines.append(f"To see it again: {briefing.command_line('replay', link)}")
    return lines
