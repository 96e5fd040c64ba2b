"""A round robin: everyone meets everyone. All the pairings are made at the start, and each is
played as soon as its two players have finished their earlier ones."""

from collections.abc import Iterator, Sequence

from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.state import Entrant, Pairing, Tournament
from hotcold_protocol.rules.tournaments.systems.base import (
    Merit,
    SystemRules,
    numbered_rounds,
    points_at_stake,
)
from hotcold_protocol.rules.tournaments.systems.tiebreaks import with_direct_encounter


class RoundRobin(SystemRules):
    title, fewest, most = "Round robin", 2, 16
    has_points = True

    def pair(self, draft: Draft) -> None:
        if not draft.state.pairings:
            for round, pairs in enumerate(circle(draft.state.seeds or ()), start=1):
                for slot, players in enumerate(pairs):
                    draft.pair(players, round, slot)

    def is_complete(self, state: Tournament) -> bool:
        return not state.undecided

    def merits(self, state: Tournament) -> dict[str, Merit]:
        """Points, and then the points won against those who have as many."""

        def head_to_head(entrant: Entrant) -> float:
            met = entrant.rivals.items()
            return sum(
                r.points for rival, r in met if state.entrants[rival].points == entrant.points
            )

        entrants = (state.entrants[player] for player in state.seeds or ())
        merits: dict[str, Merit] = {one.id: (one.points, head_to_head(one)) for one in entrants}
        return with_direct_encounter(state, merits) if state.revision > 1 else merits

    def rounds(self, state: Tournament) -> list[str]:
        return numbered_rounds(max(pairing.round for pairing in state.pairings.values()))

    def stake(self, state: Tournament, pairing: Pairing, player: str) -> str:
        return points_at_stake(state, pairing, player)


def circle(players: Sequence[str]) -> Iterator[list[tuple[str, str]]]:
    """Each round's pairs, by the circle method: the first player stays, and the rest move round.
    With an odd number, whoever faces the empty place sits the round out."""
    places: list[str | None] = [*players, *[None] * (len(players) % 2)]
    half = len(places) // 2
    for _ in range(len(places) - 1):
        facing = zip(places[:half], reversed(places[half:]), strict=True)
        yield [(one, other) for one, other in facing if one and other]
        places.insert(1, places.pop())
