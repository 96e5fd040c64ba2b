"""A ladder: it has no rounds and no last match. Members challenge each other, and are rated."""

from msgspec.structs import replace

from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.state import Entrant, Pairing, Tournament
from hotcold_protocol.rules.tournaments.systems.base import Merit, SystemRules
from hotcold_protocol.rules.tournaments.systems.rating import NEW_MEMBER, rated
from hotcold_protocol.rules.tournaments.verdicts import is_draw
from hotcold_protocol.wire.tournaments.events import (
    ChallengeDropped,
    ChallengeMade,
    RatingChange,
)
from hotcold_protocol.wire.tournaments.vocabulary import How

PROVISIONAL_RESULTS = 5

CHALLENGE_MS = 10 * 60 * 1000
NEW_RIVAL_MS = 5000
"""Two who have just met come free together, and would meet again and again as "whoever is free".
So they wait this long for another table to finish first."""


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
        """By rating, with those who have not played a game out below the rest."""
        return {one.id: (one.played_out > 0, rating(one)) for one in members(state)}

    def rounds(self, state: Tournament) -> list[str]:
        return []

    def stake(self, state: Tournament, pairing: Pairing, player: str) -> str:
        won, lost = (points_moved(_change(state, pairing, player, points)) for points in (1, 0))
        return (
            f"Your rating is {rating(state.entrants[player])}. "
            f"A win adds {won}, and a loss takes {-lost}."
        )

    def has_room_for_latecomer(self, state: Tournament) -> bool:
        return len(members(state)) < self.most

    def has_played(self, state: Tournament, player: str) -> bool:
        return state.entrants[player].played_out > 0

    def ratings(
        self, state: Tournament, pairing: Pairing, how: How, winner: str | None
    ) -> tuple[RatingChange, ...]:
        """Only a game that both played out can raise a rating, or one person could feed theirs
        from other tabs. Whoever forfeits after a guess still takes the loss."""
        if state.revision == 1:
            return _changes(state, pairing, winner) if winner or is_draw(how, winner) else ()
        guessers = state.guessers(pairing)
        if how == "award" or (how == "played" and len(guessers) == 2):
            return _changes(state, pairing, winner)
        if how == "played" or not (losers := guessers - {winner}):
            return ()
        losses = (_change(state, pairing, player, 0) for player in pairing.players)
        return tuple(
            loss if loss.player in losers else replace(loss, after=loss.before) for loss in losses
        )

    def why_final(self, state: Tournament, pairing: Pairing) -> str | None:
        if any(state.entrants[one].last_pairing != pairing.number for one in pairing.players):
            return "One of the two has played again on the new rating, so this result stands."
        return None


def members(state: Tournament) -> list[Entrant]:
    """Those in the standings: the away stay there, and whoever left returns by entering again."""
    entrants = (state.entrants[player] for player in state.seeds or ())
    return [entrant for entrant in entrants if entrant.withdrawn in (None, "away")]


def rating(entrant: Entrant) -> int:
    return round((entrant.skill or NEW_MEMBER).mu)


def is_provisional(entrant: Entrant) -> bool:
    return entrant.played_out < PROVISIONAL_RESULTS


def points_moved(change: RatingChange) -> int:
    return round(change.after.mu) - round(change.before.mu)


def _change(state: Tournament, pairing: Pairing, player: str, points: float) -> RatingChange:
    both = player, pairing.rival_of(player)
    own, rival = (state.entrants[one].skill or NEW_MEMBER for one in both)
    return RatingChange(player, own, rated(own, rival, points))


def _changes(state: Tournament, pairing: Pairing, winner: str | None) -> tuple[RatingChange, ...]:
    """For a win by `winner`, or with None a draw."""
    return tuple(
        _change(state, pairing, player, 0.5 if winner is None else float(player == winner))
        for player in pairing.players
    )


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
