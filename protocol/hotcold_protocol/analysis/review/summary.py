"""A finished match, summed up: why it went as it did, and each player's skill and luck."""

from collections.abc import Sequence

from hotcold_protocol.analysis.review.causes import Side
from hotcold_protocol.analysis.review.comparison import compared
from hotcold_protocol.analysis.review.efforts import efforts_of
from hotcold_protocol.analysis.review.explanation import explanation
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.wire.events import AnyEvent
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.stage import Summary


def summary(events: Sequence[AnyEvent]) -> Summary:
    """Sums up a log as some viewer was sent it. Refuses one that has not ended, or is sealed."""
    state = fold(events)
    if state.settings.rules.reverse:
        raise Refusal("not_allowed", "A reverse match has no player's guesses to sum up.")
    if state.ended is None:
        raise Refusal("not_ended", "This match has not ended yet.")
    efforts, exact = efforts_of(state, events)

    def guesses(player: str) -> int:
        return sum(effort.guesses for effort in efforts[player].values())

    # Of several runners-up, the one who played the most says the most about the winner.
    played = (row for row in state.ended.standings if efforts[row.player])
    table = sorted(played, key=lambda row: (row.rank, -guesses(row.player)))
    sides = {}
    for place, row in enumerate(table):
        against = table[0 if place else 1].player if len(table) > 1 else None
        sides[row.player] = Side(compared(state, efforts, row.player, against), efforts[row.player])
    rows = (sides[row.player].row for row in state.ended.standings if row.player in sides)
    return Summary(explanation(state, table, sides), exact, tuple(rows))
