"""Players who have lost their connection, and the win that a rival may claim against one.

Only the server knows who has a socket. It puts that in the log, so that a claim can be verified.
"""

from hotcold_protocol.rules.draft import Draft, Repeat
from hotcold_protocol.rules.game import ranking, rounds
from hotcold_protocol.rules.game.play import MOST_EVENTS
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.events import PlayerAway, PlayerBack, PlayerLeft, WinClaimed
from hotcold_protocol.wire.replies import Refusal

AWAY_SECONDS = 15
LONGEST_CLAIM_CLOCK = 120
"""With a longer round, or with no clock, a player may well step away and still mean to play."""


def expected(state: Match) -> list[str]:
    """The players who should have a socket: the people in a race that is under way."""
    if state.ended or state.round is None or state.old.ignores_absence:
        return []
    if len(state.seats) == 1 or state.created.kind == "ghost_race":
        return []
    return [seat.id for seat in state.present if not seat.automatic]


def note_away(draft: Draft, player: str) -> None:
    state = draft.state
    if player in expected(state) and player not in state.away and state.seq < MOST_EVENTS:
        draft.add(PlayerAway(*draft.stamp(), player))
        rounds.end_round_if_done(draft)


def note_back(draft: Draft, player: str) -> None:
    if player in draft.state.away and not draft.state.ended:
        draft.add(PlayerBack(*draft.stamp(), player))
        rounds.end_round_if_done(draft)


def claim_refusal(state: Match, player: str) -> Refusal | None:
    """Why this player cannot claim the win."""
    if not state.seated(player):
        return Refusal("not_a_player", "You have no seat in this match.")
    if state.ended:
        return Refusal("round_not_open", "This match is over.")
    rivals, round = _rivals(state, player), state.round
    if len(rivals) != 1:
        return Refusal("not_allowed", "A win can be claimed only in a race of two.")
    if not 0 < state.settings.round_seconds <= LONGEST_CLAIM_CLOCK:
        return Refusal("not_allowed", "A claim needs a round's clock of at most two minutes.")
    if rivals[0] not in state.away:
        return Refusal("not_allowed", f"Your rival has not been away for {AWAY_SECONDS} seconds.")
    hunt = round.hunts.get(rivals[0]) if round and round.open else None
    if hunt is None or hunt.status != "playing":
        return Refusal("not_allowed", "Your rival does not owe a guess just now.")
    return None


def claim_win(draft: Draft, player: str) -> Repeat | None:
    state = draft.state
    if state.claim and state.claim.player == player:
        return Repeat(state.claim.seq)
    if refusal := claim_refusal(state, player):
        raise refusal
    (absent,) = _rivals(state, player)
    draft.add(WinClaimed(*draft.stamp(), player, absent))
    draft.add(PlayerLeft(*draft.stamp(), absent))
    rounds.end_match(draft, "completed", walkover=True)
    return None


def _rivals(state: Match, player: str) -> list[str]:
    return [other for other in ranking.contenders(state) if other != player]
