"""Who is where, and who is the champion."""

from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.rules.tournaments.systems import system_of
from hotcold_protocol.rules.tournaments.systems.base import Merit
from hotcold_protocol.wire.tournaments.events import FinalRank, TournamentEnded
from hotcold_protocol.wire.tournaments.vocabulary import Ending


def ranks(state: Tournament) -> dict[str, int]:
    """Everyone in the standings, best first. Equals share a rank, in the order of the seeds."""
    if state.ended:
        return {row.player: row.rank for row in state.ended.ranks}
    return _ranked(_merits(state))


def end(draft: Draft, reason: Ending) -> None:
    state = draft.state
    merits = _merits(state)
    # Whoever has withdrawn keeps their results, but first place goes to the best who remain.
    best = max((merits[player] for player in state.remaining), default=None)
    leaders = [player for player in state.remaining if merits[player] == best]
    final = _ranked({player: (player in leaders, *merit) for player, merit in merits.items()})
    champion = _champion(state, leaders, reason)
    table = tuple(map(FinalRank, final, final.values()))
    by_lot = champion is not None and len(leaders) > 1
    draft.add(TournamentEnded(*draft.stamp(), reason, table, champion, by_lot))


def _champion(state: Tournament, leaders: list[str], reason: Ending) -> str | None:
    if reason == "completed":
        return leaders[0] if leaders else None
    if reason == "abandoned" or len(leaders) != 1 or not state.entrants[leaders[0]].record.wins:
        return None
    # An organiser cannot take the title by stopping while ahead. A ladder has no other way to end.
    stopped_ahead = leaders == [state.organiser] and state.settings.system != "ladder"
    return None if stopped_ahead else leaders[0]


def _merits(state: Tournament) -> dict[str, Merit]:
    if not state.started:
        return dict.fromkeys(state.remaining, ())
    return {
        player: (state.entrants[player].withdrawn != "removed", *merit)
        for player, merit in system_of(state).merits(state).items()
    }


def _ranked(merits: dict[str, Merit]) -> dict[str, int]:
    places: dict[Merit, int] = {}
    best_first = sorted(merits, key=merits.__getitem__, reverse=True)
    return {
        player: places.setdefault(merits[player], place)
        for place, player in enumerate(best_first, start=1)
    }
