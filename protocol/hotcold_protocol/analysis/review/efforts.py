"""What each player did in each round: the figures that a match's explanation is made from."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise
from math import inf
from statistics import fmean
from typing import NamedTuple

from hotcold_protocol.analysis.review.review import mean_accuracy, review_of, still_needed
from hotcold_protocol.analysis.solver.best_guess import opened
from hotcold_protocol.analysis.solver.position import Position
from hotcold_protocol.rules.game.timing import clue_times, player_time
from hotcold_protocol.rules.room.absence import AWAY_SECONDS
from hotcold_protocol.rules.state import Hunt, Match, Player, Round
from hotcold_protocol.wire.events import AnyEvent, PlayerAway, PlayerBack
from hotcold_protocol.wire.reports import PlayerReview

FEWEST_GUESSES = 3
"""Fewer guesses than this, in a whole match, say too little about a player's choices."""

_Spans = list[tuple[float, float]]


class Effort(NamedTuple):
    """One player's round. Times are in milliseconds."""

    hunt: Hunt
    review: PlayerReview
    time: int
    """Their whole time, as the rules count it."""
    thinking: tuple[int, ...]
    """The time over each guess, with none of the connection's in it."""
    lag: int
    """What the connection took beyond its credits, and so added to the player's time."""
    unanswered: int
    """The time after their last guess in which they could have made another."""
    away: float
    """The share of their round for which they had no connection."""
    lost: float
    """The guesses that their choices cost, against the best ones."""
    saved: float
    """The guesses that luck saved them. On average that is none, however many they made."""

    @property
    def guesses(self) -> int:
        return len(self.thinking)


Efforts = dict[int, Effort]
"""One player's rounds, by number."""


def efforts_of(state: Match, events: Sequence[AnyEvent]) -> tuple[dict[str, Efforts], bool]:
    """Every seat's finished rounds, and whether each guess was judged exactly."""
    played = [round for round in state.rounds if round.ended]
    absences, exact = _absences(events), True
    par = still_needed(opened(state.settings).solver, Position(state.settings))
    efforts: dict[str, Efforts] = {player: {} for player in state.seats}
    for round in played:
        review = review_of(state, round.number, share=len(played))
        exact &= review.exact
        for row in review.players:
            seat = state.seats[row.player]
            efforts[seat.id][round.number] = _effort(round, seat, row, absences[seat.id], par)
    return efforts, exact


def _effort(
    round: Round, seat: Player, review: PlayerReview, absences: _Spans, par: float
) -> Effort:
    """`par` is how many guesses best play needs, on average."""
    hunt, whole = round.hunts[seat.id], player_time(round, seat.id)
    times = [0, *clue_times(round, seat.id)]
    thinking = tuple(
        max(later - earlier - max(clue.round_trip_ms - max(clue.credit_ms, 0), 0), 0)
        for clue, (earlier, later) in zip(hunt.clues, pairwise(times), strict=True)
    )
    start, end = round.starts_at, round.starts_at + whole + hunt.credit_ms
    away = sum(max(min(back, end) - max(gone, start), 0) for gone, back in absences)
    away /= max(end - start, 1)
    in_transit = hunt.clues[-1].round_trip_ms if hunt.clues else seat.round_trip_ms
    lag, unanswered = times[-1] - sum(thinking), max(whole - times[-1] - in_transit, 0)
    lost = sum(guess.lost for guess in review.guesses)
    saved = par + lost - len(thinking) - review.short if thinking else 0
    return Effort(hunt, review, whole, thinking, lag, unanswered, away, lost, saved)


def _absences(events: Sequence[AnyEvent]) -> dict[str, _Spans]:
    """When each player had no connection. The log notes an absence some time after it begins."""
    spans: dict[str, _Spans] = defaultdict(list)
    for event in events:
        if isinstance(event, PlayerAway):
            spans[event.player].append((event.at - AWAY_SECONDS * 1000, inf))
        elif isinstance(event, PlayerBack) and (own := spans[event.player]):
            own[-1] = (own[-1][0], event.at)
    return spans


def accuracy(rounds: Collection[Effort]) -> int | None:
    return mean_accuracy([guess for effort in rounds for guess in effort.review.guesses])


def pace(rounds: Collection[Effort]) -> int | None:
    """A player's mean time over a guess, in the rounds that they were there for.

    A round often ends while a player is thinking. That guess would have taken at least so long, so
    it is counted if it had already taken longer than their others.
    """
    present = [effort for effort in rounds if effort.thinking and not effort.away]
    times = [time for effort in present for time in effort.thinking]
    for unanswered in sorted((effort.unanswered for effort in present), reverse=True):
        if unanswered > fmean(times):
            times.append(unanswered)
    return round(fmean(times)) if times else None
