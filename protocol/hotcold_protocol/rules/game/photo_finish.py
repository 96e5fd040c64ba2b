"""In a sprint, a find stands only once no rival could still beat its time.

A distant rival's guess may be on its way, and their credits may put it ahead. How long to wait for
it follows from times and round trips that every viewer is sent, so the wait gives no secret away.
"""

from hotcold_protocol.rules.game import timing
from hotcold_protocol.rules.state import Match, Round


def finders(round: Round) -> list[str]:
    return [player for player, hunt in round.hunts.items() if hunt.status == "found"]


def stands_at(state: Match, round: Round) -> int:
    """From when no rival's next guess could beat the best find so far. It may be in the past."""
    best = min(timing.player_time(round, player) for player in finders(round))
    latest = round.starts_at
    for player, hunt in round.hunts.items():
        in_the_race = hunt.status == "playing" and player not in state.away
        if in_the_race and timing.player_time(round, player) < best:
            next_credit = timing.most_credit(hunt, timing.round_trip(state, player))
            latest = max(latest, round.starts_at + best + hunt.credit_ms + next_credit)
    return latest if round.deadline is None else min(latest, round.deadline)


def waited_ms(round: Round) -> int:
    """How long a round that has ended was kept open after its first find."""
    if round.photo_finish is None or round.ended is None:
        return 0
    first_find_at = min(round.hunts[player].clues[-1].at for player in finders(round))
    return min(round.ended.at, round.photo_finish.until) - first_find_at
