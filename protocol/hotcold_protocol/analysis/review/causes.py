"""Weighs what set a winner apart from a rival: pace, choices, luck, connection and absence.

Each cause gets a weight: roughly the share of the race that it was worth to the winner. It is
negative where the rival had the edge. A cause is kept only if the figures that a reader can see
beside it point the same way.
"""

from collections.abc import Iterator
from math import log
from statistics import fmean
from typing import Literal, NamedTuple

from hotcold_protocol.analysis.review.efforts import FEWEST_GUESSES, Efforts
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.stage import PlayerSummary

Cause = Literal["pace", "choices", "luck", "connection"]

CLEAR: dict[Cause, float] = {"pace": 0.1, "choices": 0.05, "luck": 0.1, "connection": 0.1}
"""From this weight on, a cause is named even if it is not the largest."""
LEAST_WEIGHT = 0.03
"""Below this a cause is never named: a connection's jitter alone could be worth as much."""


class Side(NamedTuple):
    """One of the two players, with their summary and their rounds."""

    row: PlayerSummary
    efforts: Efforts


class Absence(NamedTuple):
    """How many rounds a rival missed, and in which way."""

    rounds: int
    how: Literal["away", "no seat", "no guess"]


def comparable(winner: Side, rival: Side) -> bool:
    return min(winner.row.guesses, rival.row.guesses) >= FEWEST_GUESSES


def weights(state: Match, winner: Side, rival: Side) -> dict[Cause, float]:
    if not (winner.row.guesses and rival.row.guesses):
        return {}
    row = winner.row
    if state.settings.format == "sprint":
        # In a sprint the loser never finishes, so the two are compared guess for guess.
        (own_loss, own_luck), (its_loss, its_luck) = _per_guess(winner), _per_guess(rival)
        choices, luck = its_loss - own_loss, own_luck - its_luck
    elif row.against:
        choices, luck = -row.skill / row.guesses, -row.luck / row.guesses
    else:
        choices = luck = 0
    found: dict[Cause, float] = dict(_time_weights(winner, rival))
    more_accurate = (row.accuracy or 0) - (rival.row.accuracy or 0)
    borne_out = choices * more_accurate > 0 and (choices * row.skill < 0 or not row.against)
    if borne_out and comparable(winner, rival):
        found["choices"] = choices
    if luck * row.luck < 0 or not row.against:
        found["luck"] = luck
    return found


def named_causes(weighed: dict[Cause, float]) -> list[Cause]:
    """The largest cause, then each other that is clear. Some luck is in every race, so it is
    added only if it was worth at least half as much as the largest."""
    ranked = sorted(weighed, key=lambda cause: -weighed[cause])
    if not ranked or (largest := weighed[ranked[0]]) < LEAST_WEIGHT:
        return []
    least = CLEAR | {"luck": max(CLEAR["luck"], largest / 2)}
    return [ranked[0], *(cause for cause in ranked[1:] if weighed[cause] >= least[cause])]


def _per_guess(side: Side) -> tuple[float, float]:
    """The guesses that a player's choices lost, and that luck saved, for each guess made."""
    lost = sum(effort.lost for effort in side.efforts.values())
    saved = sum(effort.saved for effort in side.efforts.values())
    return lost / side.row.guesses, saved / side.row.guesses


def _time_weights(winner: Side, rival: Side) -> Iterator[tuple[Cause, float]]:
    own, its = winner.row.pace_ms, rival.row.pace_ms
    if own is None or its is None:
        return
    # Paces are shown to a tenth of a second, and two that read the same explain nothing.
    differ = f"{own / 1000:.1f}" != f"{its / 1000:.1f}"
    if differ and (its - own) * (_time_in_play(rival) - _time_in_play(winner)) > 0:
        yield "pace", log(max(its, 1) / max(own, 1))
    yield "connection", (_lag_per_guess(rival) - _lag_per_guess(winner)) / max(its, own, 1)


def _time_in_play(side: Side) -> float:
    """All of a player's time for each guess that they made. It is a cruder measure than their
    pace, but the one that a reader would work out from the log."""
    return sum(effort.time for effort in side.efforts.values()) / side.row.guesses


def _lag_per_guess(side: Side) -> float:
    return sum(effort.lag for effort in side.efforts.values()) / side.row.guesses


def absence(winner: Side, rival: Side) -> Absence | None:
    """The rounds in which the winner found the number and the rival took no part.

    A quick find can end a round before a rival's first guess is due. So a round without a guess
    counts only if it lasted for two of the rival's usual guesses, or if most rounds had none.
    """
    times = [time for effort in rival.efforts.values() for time in effort.thinking]
    usual = fmean(times) if times else 0
    theirs_by_round = [rival.efforts.get(number) for number in winner.efforts]
    unguessed = sum(not (one and one.thinking) for one in theirs_by_round)
    mostly_idle = 2 * unguessed > len(theirs_by_round)
    ways: list[Literal["away", "no seat", "no guess"]] = []
    for number, own in winner.efforts.items():
        theirs = rival.efforts.get(number)
        if own.hunt.status != "found" or (theirs and theirs.hunt.status == "found"):
            continue
        if theirs is None:
            ways.append("no seat")
        elif theirs.away >= 0.5:
            ways.append("away")
        elif not theirs.thinking and (mostly_idle or theirs.unanswered >= 2 * usual):
            ways.append("no guess")
    if not ways:
        return None
    # The sentence counts every round that its words are true of, not only those that were lost.
    counts = {
        "no seat": theirs_by_round.count(None),
        "away": sum(one.away >= 0.5 for one in theirs_by_round if one),
        "no guess": unguessed,
    }
    how = max(ways, key=ways.count)
    return Absence(counts[how], how)
