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
    leaders = _leaders(state, merits, reason)
    final = _ranked({player: (player in leaders, *merit) for player, merit in merits.items()})
    crowned = _champion(state, leaders, reason)
    table = tuple(map(FinalRank, final, final.values()))
    by_lot = crowned is not None and len(leaders) > 1
    draft.add(TournamentEnded(*draft.stamp(), reason, table, crowned, by_lot))


def champion(state: Tournament) -> str | None:
    """Who would be the champion if the tournament were complete as it stands."""
    return _champion(state, _leaders(state, _merits(state), "completed"), "completed")


def _leaders(state: Tournament, merits: dict[str, Merit], reason: Ending) -> list[str]:
    """Those who take first place. Whoever has withdrawn keeps their results, but cannot."""
    best = max((merits[player] for player in state.remaining), default=None)
    leaders = [player for player in state.remaining if merits[player] == best]
    return [one for one in leaders if reason != "completed" or _may_be_champion(state, one)]


def _champion(state: Tournament, leaders: list[str], reason: Ending) -> str | None:
    # An own-pace race has no lot: its seeds are in the order of entry, and time must not count.
    if reason == "completed" and not (state.own_pace and leaders[1:]):
        return leaders[0] if leaders else None
    if reason == "abandoned" or len(leaders) != 1:
        return None
    (leader,) = leaders
    # An organiser cannot take the title by stopping while ahead. A ladder has no other way to end.
    stopped_ahead = leader == state.organiser and state.settings.system != "ladder"
    earned = (state.own_pace or state.entrants[leader].record.wins) and _may_be_champion(
        state, leader
    )
    return leader if earned and not stopped_ahead else None


def _may_be_champion(state: Tournament, player: str) -> bool:
    system = system_of(state)
    return state.revision == 1 or (
        system.has_played(state, player) and player not in system.knocked_out(state)
    )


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
