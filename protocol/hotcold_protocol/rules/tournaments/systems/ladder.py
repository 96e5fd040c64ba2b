"""A ladder: it has no rounds and no last match. Members challenge each other, and are rated."""

from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.state import Entrant, Pairing, Tournament
from hotcold_protocol.rules.tournaments.systems.base import Merit, SystemRules
from hotcold_protocol.rules.tournaments.systems.rating import NEW_MEMBER, rated
from hotcold_protocol.wire.tournaments.events import (
    ChallengeDropped,
    ChallengeMade,
    RatingChange,
)

PROVISIONAL_RESULTS = 5

CHALLENGE_MS = 10 * 60 * 1000
NEW_RIVAL_MS = 5000
"""Two who have just met come free together. So before they are paired again as whoever is free,
they wait this long for another table to finish."""


class Ladder(SystemRules):
    title, fewest, most = "Ladder", 2, 500

    def pair(self, draft: Draft) -> None:
        for made in draft.state.challenges.values():
            if draft.now >= made.at + CHALLENGE_MS:
                draft.add(ChallengeDropped(*draft.stamp(), made.player, "lapsed"))
        for made in draft.state.challenges.values():
            if made.player in draft.state.challenges and (rival := _rival(draft, made)):
                draft.pair((made.player, rival))

    def is_complete(self, state: Tournament) -> bool:
        return False

    def merits(self, state: Tournament) -> dict[str, Merit]:
        """By rating, with those who have not played yet below the rest."""
        return {one.id: (one.record.played > 0, rating(one)) for one in members(state)}

    def rounds(self, state: Tournament) -> list[str]:
        return []

    def stake(self, state: Tournament, pairing: Pairing, player: str) -> str:
        side = pairing.players.index(player)
        winners = player, pairing.rival_of(player)
        won, lost = (points_moved(self.rate(state, pairing, one)[side]) for one in winners)
        return (
            f"Your rating is {rating(state.entrants[player])}. "
            f"A win adds {won}, and a loss takes {-lost}."
        )

    def has_room_for_latecomer(self, state: Tournament) -> bool:
        return len(members(state)) < self.most

    def rate(
        self, state: Tournament, pairing: Pairing, winner: str | None
    ) -> tuple[RatingChange, ...]:
        one, other = (state.entrants[player].skill or NEW_MEMBER for player in pairing.players)
        points = 0.5 if winner is None else float(winner == pairing.players[0])
        after = rated(one, other, points), rated(other, one, 1 - points)
        return tuple(map(RatingChange, pairing.players, (one, other), after))

    def why_final(self, state: Tournament, pairing: Pairing) -> str | None:
        if any(state.entrants[one].last_pairing != pairing.number for one in pairing.players):
            return "One of the two has played again on the new rating, so this result stands."
        return None


def members(state: Tournament) -> list[Entrant]:
    """One who is away keeps their rung. One who has left gets it back by entering again."""
    entrants = (state.entrants[player] for player in state.seeds or ())
    return [entrant for entrant in entrants if entrant.withdrawn in (None, "away")]


def rating(entrant: Entrant) -> int:
    return round((entrant.skill or NEW_MEMBER).mu)


def is_provisional(entrant: Entrant) -> bool:
    return entrant.record.played < PROVISIONAL_RESULTS


def points_moved(change: RatingChange) -> int:
    return round(change.after.mu) - round(change.before.mu)


def _rival(draft: Draft, made: ChallengeMade) -> str | None:
    """Whom this challenge meets now. Nobody with a challenge standing is at a table."""
    state = draft.state
    if made.rival:
        answer = state.challenges.get(made.rival)
        return made.rival if answer and answer.rival in (made.player, None) else None
    seeker = state.entrants[made.player]
    may_repeat = draft.now >= made.at + NEW_RIVAL_MS or not state.undecided
    free = [
        state.entrants[other.player]
        for other in state.challenges.values()
        if other is not made and not other.rival
    ]
    fresh = [other for other in free if other.id != seeker.last_rival]
    choice = fresh or (free if may_repeat else [])
    nearest = min(choice, key=lambda other: abs(rating(other) - rating(seeker)), default=None)
    return nearest.id if nearest else None
