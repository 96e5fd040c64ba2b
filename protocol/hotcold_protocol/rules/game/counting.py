"""Which rounds of a match count for a player's records, and as of when."""

from hotcold_protocol.rules.state import Match, Round

LEAST_ROUNDS = 5
PRIOR_GUESSES = 8
MISS_GUESSES = 15
METHOD = (
    f"Average guesses a round, lowest first, from {LEAST_ROUNDS} rounds on. Everyone starts with "
    f"{LEAST_ROUNDS} rounds of {PRIOR_GUESSES} guesses, so luck fades and skill stays. A round "
    f"not found counts as {MISS_GUESSES}. Only rounds played alone count, at the mode's own "
    "range and assist, and no sprint or daily number."
)


def counted_rounds(state: Match, player: str) -> list[Round]:
    """The player's finished rounds. One that they had alone and never touched is not among them."""
    return [
        round
        for round in state.rounds
        if round.ended and player in round.hunts and not _untouched(state, round, player)
    ]


def _untouched(state: Match, round: Round, player: str) -> bool:
    moved = round.hunts[player].clues or round.answers
    return state.created.revision > 1 and len(round.hunts) == 1 and not moved


def is_ranked(state: Match, round: Round, player: str) -> bool:
    """Whether a round may go to a leaderboard."""
    if state.created.revision == 1:
        return round.stopped_seq is None or state.ever_hosted(player)
    # A rival may be the same person in another tab, and so may a host who stops each bad round.
    return len(round.hunts) == 1


def played_at(state: Match, round: Round, player: str) -> int:
    """When a round counts: at the player's last guess, however long it was left open after."""
    if state.created.revision == 1:
        return state.ended.at if state.ended else state.at
    clues = round.hunts[player].clues
    return clues[-1].at if clues else round.starts_at
