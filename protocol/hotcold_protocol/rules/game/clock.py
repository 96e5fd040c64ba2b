"""What time alone does to a match, and when it next does it."""

from hotcold_protocol.rules.draft import Draft
from hotcold_protocol.rules.game import ghosts, rounds
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import HostCalled, HostChanged

DAY_MS = 24 * 60 * 60 * 1000
IDLE_MS = DAY_MS
DOWN_MS = 3_000
"""With no node at work for longer than this, the server was down."""


def was_down(due: int, now: int) -> bool:
    """Whether a deadline is noticed so late that the server cannot have been running at it."""
    return now - due > DOWN_MS


def quick_lobby_ms(state: Match) -> int:
    """When a quick match closes if it has not begun.

    This is only for a lobby that both players have lost. One who is waiting in it leaves much
    sooner, after a wait that their node times.
    """
    return 2_000 if state.old.brief_quick_lobby else 5 * 60_000


def idle_at(state: Match) -> int:
    """When a match closes if nothing more happens. An own-pace table lasts as long as its race."""
    until = state.created.sealed_until
    return until if until and state.own_pace else state.at + IDLE_MS


def next_deadline(state: Match) -> int | None:
    """When something is next due, other than closing a match that has gone idle."""
    round = state.round
    if state.ended:
        return None
    due = None
    if round is None and state.created.table:
        due = None if state.own_pace else state.created.at + state.created.table.wait_ms
    elif round is None:
        due = state.created.at + quick_lobby_ms(state) if state.created.kind == "quick" else None
    elif round.started is None:
        due = round.starts_at
    elif round.ended is None:
        due = round.photo_finish.until if round.photo_finish else round.started.deadline
        if state.created.kind == "ghost_race":
            due = sooner(due, ghosts.next_move_at(state, round))
    return sooner(due, state.call.until) if state.call else due


def sooner(one: int | None, other: int | None) -> int | None:
    return other if one is None else one if other is None else min(one, other)


def pass_time(draft: Draft) -> None:
    """Adds the events that have fallen due. Timers and late commands both come through here."""
    state = draft.state
    if draft.now >= idle_at(state) and not state.ended:
        rounds.end_match(draft, "abandoned")
        return
    while (due := next_deadline(state)) is not None and due <= draft.now:
        round = state.round
        if state.call and due == state.call.until:
            _end_call(draft, state.call)
        elif round is None:
            rounds.end_match(draft, "abandoned")
        elif round.started is None:
            rounds.open_round(draft, round.number)
        elif round.photo_finish or (round.deadline is not None and round.deadline <= draft.now):
            rounds.end_round(draft)
        else:
            ghosts.move(draft, round)
        state = draft.state


def _end_call(draft: Draft, call: HostCalled) -> None:
    """The caller takes over from a host who did not answer, unless the host had no chance to."""
    if was_down(call.until, draft.now) and not draft.state.old.ignores_absence:
        draft.add(HostCalled(*draft.stamp(), call.player, draft.now + call.until - call.at))
    else:
        draft.add(HostChanged(*draft.stamp(), call.player))
        rounds.start_if_full(draft)
