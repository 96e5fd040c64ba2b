"""A race at each entrant's own pace: the same numbers for all, at a table each, until it closes.

Nobody meets anybody, so an entrant's one pairing has only them in it, and is never decided.
"""

from collections.abc import Sequence

from hotcold_protocol.rules.game.fairness import Draw, commitment, draw_salt, draw_secret
from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.state import Pairing, Tournament
from hotcold_protocol.rules.tournaments.systems.base import Merit, SystemRules
from hotcold_protocol.wire.event_parts import Number
from hotcold_protocol.wire.tournaments.events import OwnScore, Run, TableCalled
from hotcold_protocol.wire.vocabulary import Settings


class OwnPace(SystemRules):
    title, fewest, most = "Play any time", 1, 500

    def pair(self, draft: Draft) -> None:
        for player in (draft.state.seeds or ())[draft.state.pairings_made :]:
            draft.pair((player,))
            number = draft.state.pairings_made
            draft.add(TableCalled(*draft.stamp(), number, number))

    def is_complete(self, state: Tournament) -> bool:
        return state.closed is not None and all(table.result for table in state.tables.values())

    def merits(self, state: Tournament) -> dict[str, Merit]:
        """Until the end only those who have finished are ranked. Then every number found counts."""
        over = self.is_complete(state)
        ranked = (player for player in state.seeds or () if over or has_finished(state, player))
        scores = {player: score_of(state, player) or OwnScore(0, 0) for player in ranked}
        return {player: (score.found, -score.guesses) for player, score in scores.items()}

    def rounds(self, state: Tournament) -> list[str]:
        return []

    def stake(self, state: Tournament, pairing: Pairing, player: str) -> str:
        return "The most numbers found wins, and then the fewest guesses. Time counts for nothing."

    def has_room_for_latecomer(self, state: Tournament) -> bool:
        return len(entered(state)) < self.most

    def has_played(self, state: Tournament, player: str) -> bool:
        return bool((score := score_of(state, player)) and score.found)


def draw_numbers(game: Settings, draw: Draw) -> tuple[Number, ...]:
    """Each is drawn from the whole range. If they had to differ, each would narrow the next."""
    drawn = [(draw_secret(game, draw), draw_salt(draw)) for _ in range(game.rounds)]
    return tuple(Number(commitment(salt, secret), secret, salt) for secret, salt in drawn)


def entered(state: Tournament) -> list[str]:
    """Those who hold a place. One who withdraws keeps it, since they keep their table."""
    return [one.id for one in state.entrants.values() if one.withdrawn != "removed"]


def next_run(races: Sequence[Tournament]) -> Run:
    """Whoever has missed a race is still called to the next, and whoever withdrew is not. It takes
    the whole run, oldest first, since people may have come or gone after the next race opened."""
    last, wanted, removed = races[-1], dict[str, bool](), dict[str, None]()
    for race in races:
        run = race.created.run or Run("", 1)
        wanted |= dict.fromkeys(run.called, True)
        wanted |= {one: race.remains(one) for one in race.entrants}
        removed |= dict.fromkeys((*run.removed, *sorted(race.entrants.keys() - entered(race))))
    # Where there are too many, the last race's players come first.
    people = dict.fromkeys((*last.entrants, *wanted))
    called = [one for one in people if wanted[one] and one not in removed and one != last.organiser]
    return Run(last.code, run.number + 1, tuple(called[: OwnPace.most]), tuple(removed))


def score_of(state: Tournament, player: str) -> OwnScore | None:
    table = state.own_table(player)
    return table.result.own if table and table.result else None


def has_finished(state: Tournament, player: str) -> bool:
    table = state.own_table(player)
    return bool(table and table.result and table.result.how == "played")
