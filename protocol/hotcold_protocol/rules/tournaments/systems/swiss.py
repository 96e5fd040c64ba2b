"""A Swiss: in each round, players with like scores meet, and no two meet twice.

Pairing 128 players takes half a second, which is too long for `decide`. So `field_to_pair` says
what must be paired, the server runs `best_pairs` on it in another process, and the answer comes
back as a command.
"""

from collections.abc import Sequence
from itertools import combinations

from msgspec import Struct

from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.state import Pairing, Tournament
from hotcold_protocol.rules.tournaments.systems.base import (
    Merit,
    SystemRules,
    numbered_rounds,
    points_at_stake,
)

Pairs = tuple[tuple[str, ...], ...]
"""A round's pairings. One of a single player is a bye."""


class Contender(Struct, frozen=True):
    id: str
    half_points: int
    met: frozenset[str]
    had_bye: bool


class Field(Struct, frozen=True):
    """All that the pairing of a round depends on. The players run from the most points down."""

    round: int
    players: tuple[Contender, ...]


class Swiss(SystemRules):
    title, fewest, most = "Swiss", 4, 128
    has_points = True

    def pair(self, draft: Draft) -> None:
        """Adds nothing: the pairs come with the command `PairRound`."""

    def is_complete(self, state: Tournament) -> bool:
        played_out = _rounds_paired(state) >= _rounds_for(len(state.seeds or ()))
        return not state.undecided and (played_out or len(state.remaining) < 2)

    def merits(self, state: Tournament) -> dict[str, Merit]:
        """Points, and then Buchholz: the sum of the opponents' points."""
        points = {player: state.entrants[player].points for player in state.seeds or ()}
        merits: dict[str, Merit] = {}
        for player, own in points.items():
            met = state.entrants[player].rivals.items()
            merits[player] = own, sum(points[rival] for rival, record in met if record.played)
        return merits

    def rounds(self, state: Tournament) -> list[str]:
        planned = _rounds_for(len(state.seeds or ()))
        return numbered_rounds(_rounds_paired(state) if state.ended else planned)

    def stake(self, state: Tournament, pairing: Pairing, player: str) -> str:
        return points_at_stake(state, pairing, player)

    def has_room_for_latecomer(self, state: Tournament) -> bool:
        size = len(state.seeds or ()) + 1
        return size <= self.most and _rounds_paired(state) < _rounds_for(size)


def field_to_pair(state: Tournament) -> Field | None:
    """The next round's field, if this is a Swiss that waits for its pairings."""
    if state.settings.system != "swiss" or not state.started or state.ended or state.undecided:
        return None
    contenders = [
        Contender(
            entrant.id, round(entrant.points * 2), frozenset(entrant.rivals), entrant.byes > 0
        )
        for entrant in map(state.entrants.__getitem__, state.remaining)
    ]
    contenders.sort(key=lambda contender: -contender.half_points)
    return Field(_rounds_paired(state) + 1, tuple(contenders))


def best_pairs(field: Field) -> Pairs:
    """The legal pairing with the least `total_cost`, or none if no pairing is legal."""
    import networkx

    # With an odd number, the bye is one more place to be matched with.
    players = field.players
    places: list[Contender | None] = [*players, *[None] * (len(players) % 2)]
    graph = networkx.Graph()
    for one, other in combinations(range(len(places)), 2):
        if (cost := _cost(players[one], places[other])) is not None:
            graph.add_edge(one, other, weight=cost)
    matching = sorted(map(sorted, networkx.min_weight_matching(graph)))
    if 2 * len(matching) < len(places):
        return ()
    return tuple(tuple(players[at].id for at in pair if at < len(players)) for pair in matching)


def total_cost(field: Field, pairs: Sequence[Sequence[str]]) -> int | None:
    """How unlike in score these pairs are; None if they are no legal pairing of the field."""
    by_id = {player.id: player for player in field.players}
    if sorted(player for pair in pairs for player in pair) != sorted(by_id):
        return None
    if len(pairs) != (len(by_id) + 1) // 2 or any(len(pair) not in (1, 2) for pair in pairs):
        return None
    costs = [_cost(by_id[one], by_id[other[0]] if other else None) for one, *other in pairs]
    return None if None in costs else sum(filter(None, costs))


def _cost(one: Contender, other: Contender | None) -> int | None:
    """The square of the gap in score, so that two small gaps are better than one large one. The
    bye counts as an opponent with no points. None is a pairing that the rules forbid."""
    if other is None:
        return None if one.had_bye else one.half_points**2
    return None if other.id in one.met else (one.half_points - other.half_points) ** 2


def _rounds_for(players: int) -> int:
    """⌈log2 n⌉: enough to leave one player who has won every time."""
    return (players - 1).bit_length()


def _rounds_paired(state: Tournament) -> int:
    return state.pairings[state.pairings_made].round if state.pairings else 0
