"""What differs between systems: whom to pair, when it is over, and who is ahead."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.state import Pairing, Tournament
from hotcold_protocol.wire.tournaments.events import RatingChange
from hotcold_protocol.wire.tournaments.vocabulary import How

Merit = tuple[float, ...]
"""More is better, and equal merits share a rank."""


class SystemRules(ABC):
    title: str
    fewest: int
    most: int
    has_draws = True
    has_points = False
    """Whether a merit begins with points and a tiebreak."""

    @abstractmethod
    def pair(self, draft: Draft) -> None:
        """Adds the pairings that can be made now."""

    @abstractmethod
    def is_complete(self, state: Tournament) -> bool: ...

    @abstractmethod
    def merits(self, state: Tournament) -> dict[str, Merit]:
        """The merit of everyone in the standings, in the order of the seeds."""

    @abstractmethod
    def rounds(self, state: Tournament) -> Sequence[str]:
        """The title of each round, played or still to come."""

    @abstractmethod
    def stake(self, state: Tournament, pairing: Pairing, player: str) -> str:
        """What this pairing means to one of its players, in a sentence."""

    def has_room_for_latecomer(self, state: Tournament) -> bool:
        return False

    def knocked_out(self, state: Tournament) -> set[str]:
        return set()

    def has_played(self, state: Tournament, player: str) -> bool:
        """Whether they have guessed at a table that counts, or been at one that was awarded."""
        own = (pairing for pairing in state.pairings.values() if player in pairing.players)
        return any(
            player in state.guessers(pairing) or pairing.decided.how == "award"
            for pairing in own
            if pairing.decided
        )

    def ratings(
        self, state: Tournament, pairing: Pairing, how: How, winner: str | None
    ) -> tuple[RatingChange, ...]:
        """What this result does to the pair's ratings."""
        return ()

    def why_final(self, state: Tournament, pairing: Pairing) -> str | None:
        """Why too much rests on this pairing's result for a ruling to change it, if it does."""
        return None

    def led_to(self, state: Tournament, pairing: Pairing) -> list[Pairing]:
        """The pairings that must be cancelled if this one is opened again."""
        return []


def numbered_rounds(count: int) -> list[str]:
    return [f"Round {number} of {count}" for number in range(1, count + 1)]


def points_at_stake(state: Tournament, pairing: Pairing, player: str) -> str:
    own, theirs = (halves(state.entrants[one].points) for one in (player, pairing.rival_of(player)))
    return f"A win is worth 1 point and a draw ½. You have {own}, and they have {theirs}."


def halves(points: float) -> str:
    """Points as a tournament writes them: 0, ½, 1, 1½."""
    whole, half = divmod(round(points * 2), 2)
    return f"{whole or ''}½" if half else str(whole)
