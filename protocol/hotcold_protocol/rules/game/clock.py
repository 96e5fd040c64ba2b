"""What time alone does to a match, and when it next does it."""

from hotcold_protocol.rules.draft import Draft
from hotcold_protocol.rules.game import play, rounds
from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.wire.events import Ghost, HostChanged

DAY_MS = 24 * 60 * 60 * 1000
IDLE_MS = DAY_MS
GHOST_HURRY_MS = 300
"""A ghost's pace once nobody is racing it any more."""


def quick_lobby_ms(state: Match) -> int:
    """When a quick match closes if it has not begun.

    It is long, so that no node closes a lobby just because its clock is ahead. The player who
    came first leaves much sooner, after a wait that their own node times.
    """
    return 2_000 if state.created.revision == 1 else 5 * 60_000


def next_deadline(state: Match) -> int | None:
    """When something is next due, other than closing a match that has gone idle."""
    round = state.round
    if state.ended:
        return None
    due = None
    if round is None and state.created.table:
        due = state.created.at + state.created.table.wait_ms
    elif round is None:
        due = state.created.at + quick_lobby_ms(state) if state.created.kind == "quick" else None
    elif round.started is None:
        due = round.starts_at
    elif round.ended is None:
        due = round.started.deadline
        if state.created.kind == "ghost_race":
            due = sooner(due, _ghost_due(state, round))
    return sooner(due, state.call.until) if state.call else due


def sooner(one: int | None, other: int | None) -> int | None:
    return other if one is None else one if other is None else min(one, other)


def pass_time(draft: Draft) -> None:
    """Adds the events that have fallen due. Timers and late commands both come through here."""
    state = draft.state
    if draft.now >= state.at + IDLE_MS and not state.ended:
        rounds.end_match(draft, "abandoned")
        return
    while (due := next_deadline(state)) is not None and due <= draft.now:
        round = state.round
        if state.call and due == state.call.until:
            draft.add(HostChanged(*draft.stamp(), state.call.player))
        elif round is None:
            rounds.end_match(draft, "abandoned")
        elif round.started is None:
            rounds.open_round(draft, round.number)
        elif round.deadline is not None and round.deadline <= draft.now:
            rounds.end_round(draft)
        else:
            _move_ghost(draft, round)
        state = draft.state


def _ghost(state: Match) -> tuple[str, Ghost] | None:
    """The ghost's seat and its moves. A viewer's state does not hold them."""
    hidden = state.created.hidden
    if hidden is None or hidden.ghost is None:
        return None
    return next(seat.id for seat in state.seats.values() if seat.ghost), hidden.ghost


def _ghost_due(state: Match, round: Round) -> int | None:
    found = _ghost(state)
    if found is None or round.hunts[found[0]].status != "playing":
        return None
    seat, ghost = found
    made = len(round.hunts[seat].clues)
    if made == len(ghost.moves):
        return state.at
    due = round.starts_at + ghost.moves[made][0]
    raced = any(hunt.status == "playing" for player, hunt in round.hunts.items() if player != seat)
    return due if raced else min(due, state.at + GHOST_HURRY_MS)


def _move_ghost(draft: Draft, round: Round) -> None:
    found = _ghost(draft.state)
    assert found
    seat, ghost = found
    made = len(round.hunts[seat].clues)
    if made < len(ghost.moves):
        play.count_guess(draft, round, seat, ghost.moves[made][1])
    else:
        play.give_up(draft, round.number, seat)
