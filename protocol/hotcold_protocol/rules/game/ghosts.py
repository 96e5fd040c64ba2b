"""A ghost's moves: another player's guesses, made again at their recorded times."""

from hotcold_protocol.rules.draft import Draft
from hotcold_protocol.rules.game import play, timing
from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.wire.events import Ghost

GHOST_HURRY_MS = 300
"""A ghost's pace once nobody is racing it any more. Its time stays the recorded one."""


def next_move_at(state: Match, round: Round) -> int | None:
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


def move(draft: Draft, round: Round) -> None:
    found = _ghost(draft.state)
    assert found
    seat, ghost = found
    hunt = round.hunts[seat]
    if len(hunt.clues) < len(ghost.moves):
        recorded_ms, value = ghost.moves[len(hunt.clues)]
        guess(draft, round, seat, value, timing.time_at(round, hunt, draft.now) - recorded_ms)
    else:
        play.give_up(draft, round.number, seat)


def guess(draft: Draft, round: Round, seat: str, value: int, late_ms: int) -> None:
    """Credits the ghost with how late its move comes. That is negative for a hurried one."""
    play.count_guess(draft, round, seat, value, 0, 0 if draft.state.old.network_counts else late_ms)


def _ghost(state: Match) -> tuple[str, Ghost] | None:
    """The ghost's seat and its moves. A viewer's state does not hold them."""
    hidden = state.created.hidden
    if hidden is None or hidden.ghost is None:
        return None
    return next(seat.id for seat in state.seats.values() if seat.ghost), hidden.ghost
