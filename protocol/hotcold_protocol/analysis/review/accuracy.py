"""How accurately a match was played: the one figure of the records, the tables and the boards."""

from collections import defaultdict

from hotcold_protocol.analysis.review.review import mean_accuracy, review_of
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.reports import GuessReview

Judged = dict[tuple[int, str], tuple[GuessReview, ...]]
"""Each player's guesses, by round and player."""


def judged_guesses(state: Match) -> Judged:
    """Leaves out the rounds that have no review: open, reverse, or hidden in this log."""
    played = [round.number for round in state.rounds if round.ended]
    judged: Judged = {}
    for number in played:
        try:
            review = review_of(state, number, share=len(played))
        except Refusal:
            continue
        judged |= {(number, row.player): row.guesses for row in review.players}
    return judged


def accuracies(state: Match) -> dict[str, int]:
    """Each player's accuracy over all their judged guesses. A stored log has its secrets, so there
    the caller decides who may see the accuracy of a sealed match."""
    guesses: dict[str, list[GuessReview]] = defaultdict(list)
    for (_, player), own in judged_guesses(state).items():
        guesses[player] += own
    means = {player: mean_accuracy(own) for player, own in guesses.items()}
    return {player: mean for player, mean in means.items() if mean is not None}
