"""What the players may do about a host who has gone, and how a creator takes the room back."""

from hotcold_protocol.rules.draft import Draft
from hotcold_protocol.rules.game import rounds
from hotcold_protocol.rules.game.play import require_seat, require_unended
from hotcold_protocol.rules.room import seating
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import HostCalled, HostChanged
from hotcold_protocol.wire.replies import Refusal

PATIENCE_MS = 60_000
"""How long players wait before they may call the host, and a host who has gone has to answer."""
CONNECTED_ANSWER_MS = 5 * 60_000
"""How long a host who is connected has."""


def waits_for_host(state: Match) -> bool:
    """Whether the match could stand as it is until it is abandoned, if the host did nothing."""
    round = state.round
    if state.host is None or state.ended:
        return False
    return round is None or round.ended is not None or (round.open and round.deadline is None)


def call_is_brief(state: Match) -> bool:
    """Whether the host is being called as one who has gone, and would get longer if connected."""
    call = state.call
    return bool(call and call.until - call.at < CONNECTED_ANSWER_MS and not state.old.brief_calls)


def call_connected_host(draft: Draft, player: str) -> None:
    state = draft.state
    if state.call and call_is_brief(state):
        draft.add(HostCalled(*draft.stamp(), state.call.player, draft.now + CONNECTED_ANSWER_MS))
    else:
        take_over(draft, player, PATIENCE_MS if state.old.brief_calls else CONNECTED_ANSWER_MS)


def take_over(draft: Draft, player: str, answer_ms: int = PATIENCE_MS) -> None:
    state = draft.state
    if player in (state.host, state.creator):
        require_unended(state)
        if player != state.host:
            seating.check_event_budget(state)
        if state.call or player != state.host:
            draft.add(HostChanged(*draft.stamp(), player))
            rounds.start_if_full(draft)
        else:
            seating.note_host_present(draft)
        return
    require_seat(state, player)
    if state.call:
        return
    if not waits_for_host(state):
        raise Refusal("not_allowed", "The match is not waiting for its host.")
    require_patience(draft, "the host")
    seating.check_event_budget(state)
    draft.add(HostCalled(*draft.stamp(), player, draft.now + answer_ms))


def require_patience(draft: Draft, awaited: str) -> None:
    if (early := draft.state.waiting_since + PATIENCE_MS - draft.now) > 0:
        raise Refusal("not_allowed", f"Give {awaited} another {early // 1000 + 1} s first.")
