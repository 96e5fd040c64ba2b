"""The events of one decision about a tournament, while it is being made."""

from hotcold_protocol.rules.draft import DraftOf
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.tournaments.events import PlayersPaired, TournamentEvent


class Draft(DraftOf[Tournament, TournamentEvent]):
    __slots__ = ()
    _evolve = staticmethod(evolve)

    def pair(self, players: tuple[str, ...], round: int = 0, slot: int = 0) -> None:
        self.add(PlayersPaired(*self.stamp(), self.state.pairings_made + 1, players, round, slot))
