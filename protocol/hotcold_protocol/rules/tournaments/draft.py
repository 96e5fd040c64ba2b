"""The events of one decision about a tournament, while it is being made."""

from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.tournaments.events import PlayersPaired, TournamentEvent


class Draft:
    """Collects events, so that a rule can add one and then look at the `state` that follows."""

    def __init__(self, state: Tournament, now: int, draw: Draw) -> None:
        self.state, self.draw = state, draw
        self.events: list[TournamentEvent] = []
        # Nodes' clocks differ, and the log's time never goes back.
        self.now = max(now, state.at)

    def stamp(self) -> tuple[str, int, int]:
        """The `tournament`, `seq` and `at` of the next event."""
        return self.state.code, self.state.seq + 1, self.now

    def add(self, event: TournamentEvent) -> None:
        self.events.append(event)
        self.state = evolve(self.state, event)

    def pair(self, players: tuple[str, ...], round: int = 0, slot: int = 0) -> None:
        self.add(PlayersPaired(*self.stamp(), self.state.pairings_made + 1, players, round, slot))
