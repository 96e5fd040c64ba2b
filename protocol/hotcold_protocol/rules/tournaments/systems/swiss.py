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
from hotcold_protocol.rules.tournaments.systems.tiebreaks import (
    Outing,
    buchholz,
    with_direct_encounter,
)

Pairs = tuple[tuple[str, ...], ...]
"""A round's pairings. One of a single player is a bye."""


class Contender(Struct, frozen=True):
    id: str
    half_points: int
    met: frozenset[str]
    bye_cost: int | None
    """What it counts against a pairing to give them the bye. None if they have had one."""


class Field(Struct, frozen=True):
    """All that the pairing of a round depends on. The players run from first place down."""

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
        """Points, then Buchholz, then the games between those who are still level."""
        if state.revision == 1:
            return _merits_of_revision_1(state)
        sums = buchholz(_outings(state))
        merits: dict[str, Merit] = {one: (state.entrants[one].points, sums[one]) for one in sums}
        return with_direct_encounter(state, merits)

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
    number, merits = _rounds_paired(state) + 1, Swiss().merits(state)
    standings = sorted(state.remaining, key=merits.__getitem__, reverse=True)
    # More than all of a round's gaps in score can cost. So the bye goes to the lowest place that
    # lets the rest be paired, however uneven their pairs then are.
    per_place = len(standings) * (2 * number) ** 2
    contenders = []
    for place, player in enumerate(standings, start=1):
        entrant = state.entrants[player]
        half_points = round(entrant.points * 2)
        # In revision 1 the bye is an opponent with no points.
        bye = half_points**2 if state.revision == 1 else (len(standings) - place) * per_place
        met = frozenset(entrant.rivals)
        contenders.append(Contender(player, half_points, met, None if entrant.byes else bye))
    return Field(number, tuple(contenders))


def best_pairs(field: Field) -> Pairs:
    """The legal pairing with the least `total_cost`, or none if no pairing is legal.

    Which of several equally good ones it gives depends on NetworkX's version. So the log stores the
    pairs, and `verify` compares only their cost, which is a whole number.
    """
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
    """How poor a pairing of the field this is; None if it is not a legal one."""
    by_id = {player.id: player for player in field.players}
    if sorted(player for pair in pairs for player in pair) != sorted(by_id):
        return None
    if len(pairs) != (len(by_id) + 1) // 2 or any(len(pair) not in (1, 2) for pair in pairs):
        return None
    costs = [_cost(by_id[one], by_id[other[0]] if other else None) for one, *other in pairs]
    return None if None in costs else sum(filter(None, costs))


def _cost(one: Contender, other: Contender | None) -> int | None:
    """The square of the gap in score, so that two small gaps are better than one large one. None
    is a pairing that the rules forbid."""
    if other is None:
        return one.bye_cost
    return None if other.id in one.met else (one.half_points - other.half_points) ** 2


def _outings(state: Tournament) -> dict[str, list[Outing]]:
    """Everyone's rounds so far, but for those that are still being played."""
    drawn = {(p.round, player): p for p in state.pairings.values() for player in p.players}
    rounds = range(1, _rounds_paired(state) + 1)
    return {
        player: [
            _outing(state, pairing, player) if pairing else Outing(0, available=False)
            for pairing in (drawn.get((number, player)) for number in rounds)
            if pairing is None or pairing.decided
        ]
        for player in state.seeds or ()
    }


def _outing(state: Tournament, pairing: Pairing, player: str) -> Outing:
    assert pairing.decided
    won, how = player == pairing.winner, pairing.decided.how
    points = 0.5 if pairing.drawn else float(won)
    losers = {*pairing.players} - {pairing.winner}
    # As in chess, a game that the loser has begun is played, however it ends.
    if how in ("played", "award") or (how != "bye" and losers <= state.guessers(pairing)):
        return Outing(points, pairing.rival_of(player))
    return Outing(points, available=won)


def _merits_of_revision_1(state: Tournament) -> dict[str, Merit]:
    """Its Buchholz counts a forfeit as a game, and a bye as nothing."""
    points = {player: state.entrants[player].points for player in state.seeds or ()}
    merits: dict[str, Merit] = {}
    for player, own in points.items():
        met = state.entrants[player].rivals.items()
        merits[player] = own, sum(points[rival] for rival, record in met if record.played)
    return merits


def _rounds_for(players: int) -> int:
    """⌈log2 n⌉: enough to leave one player who has won every time."""
    return (players - 1).bit_length()


def _rounds_paired(state: Tournament) -> int:
    return state.pairings[state.pairings_made].round if state.pairings else 0
