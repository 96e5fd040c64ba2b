"""What tells players with the same points apart: Buchholz, and their own games."""

from collections.abc import Mapping, Sequence
from itertools import combinations, takewhile
from typing import NamedTuple

from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems.base import Merit


class Outing(NamedTuple):
    """One player's round of a Swiss."""

    points: float
    rival: str | None = None
    """None if no game was played: for a bye, a forfeit with no guess, or a round sat out."""
    available: bool = True
    """False if it was this player who did not play."""


def buchholz(outings: Mapping[str, Sequence[Outing]]) -> dict[str, float]:
    """The sum of each player's opponents' points, with FIDE's rules of 2023 for unplayed rounds.

    A player's own unplayed round counts as an opponent with that player's own score. An opponent
    who dropped out counts as having drawn every round since, so that those whom they met do not
    suffer for it.
    """
    points = {player: sum(one.points for one in own) for player, own in outings.items()}
    as_opponent = {
        player: points[player]
        + sum(0.5 - one.points for one in takewhile(lambda one: not one.available, reversed(own)))
        for player, own in outings.items()
    }
    return {
        player: sum(as_opponent[one.rival] if one.rival else points[player] for one in own)
        for player, own in outings.items()
    }


def with_direct_encounter(state: Tournament, merits: dict[str, Merit]) -> dict[str, Merit]:
    """Orders those who are level by the points that they took from each other, if all of them
    have met. That is done again for any who are level still."""
    level: dict[Merit, list[str]] = {}
    for player, merit in merits.items():
        level.setdefault(merit, []).append(player)
    finer = dict(merits)
    for merit, group in level.items():
        records = {player: state.entrants[player].rivals for player in group}
        met = (b in records[a] and records[a][b].played for a, b in combinations(group, 2))
        if len(group) > 1 and all(met):
            among: dict[str, Merit] = {
                one: (*merit, sum(records[one][other].points for other in group if other != one))
                for one in group
            }
            if len(set(among.values())) > 1:
                finer |= with_direct_encounter(state, among)
    return finer
