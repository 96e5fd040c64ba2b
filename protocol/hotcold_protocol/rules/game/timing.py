"""A player's time in a round: their own thinking and typing, net of their connection.

Between two guesses, a clue travels to the player and a guess travels back. So each guess is
credited with one round trip, as the server measured it. Ranks, the stage and the explanation all
take a player's time from here.
"""

from itertools import accumulate
from typing import Literal

from hotcold_protocol.rules.state import Hunt, Match, Player, Round

MOST_CREDIT_MS = 400
MOST_ROUND_CREDIT_MS = 2_000
"""These two bound what a client gains by answering the server's pings late on purpose."""
LEAST_ROUND_TRIP_MS = 10
"""A shorter one counts as none, so that a race on one network has no credits and no waits."""
GOOD_ROUND_TRIP_MS = 150


def counted_round_trip(state: Match, seat: Player, measured_ms: int) -> int:
    """The round trip that goes in the log. Only a person in a race has one."""
    if measured_ms < LEAST_ROUND_TRIP_MS or seat.bot or seat.ghost:
        return 0
    return 0 if state.settings.seats == 1 or state.old.network_counts else measured_ms


def most_credit(hunt: Hunt, round_trip_ms: int) -> int:
    """The credit that the hunt's next guess can get on this connection."""
    return min(round_trip_ms, MOST_CREDIT_MS, MOST_ROUND_CREDIT_MS - hunt.credit_ms)


def credit(round: Round, hunt: Hunt, round_trip_ms: int, now: int) -> int:
    """The credit for a guess that arrives now. A player's time never runs backwards, so guesses
    that are sent without waiting for their clues gain nothing."""
    last_clue_at = hunt.clues[-1].at if hunt.clues else round.starts_at
    return min(most_credit(hunt, round_trip_ms), now - last_clue_at)


def time_at(round: Round, hunt: Hunt, at: int) -> int:
    """The player's time when the server's is `at`, which is not before their last clue."""
    return at - round.starts_at - hunt.credit_ms


def clue_times(round: Round, player: str) -> list[int]:
    """The player's time at each of their guesses."""
    clues = round.hunts[player].clues
    credits = accumulate(clue.credit_ms for clue in clues)
    return [clue.at - round.starts_at - so_far for clue, so_far in zip(clues, credits, strict=True)]


def player_time(round: Round, player: str) -> int:
    """The player's time until they finished or gave up, or else until the round ended. For one who
    is still playing an open round, it is the time of their latest guess."""
    hunt = round.hunts[player]
    if hunt.given_up:
        _, at = hunt.given_up
    elif hunt.status == "playing" and round.ended:
        at = round.ended.at
    else:
        at = hunt.clues[-1].at if hunt.clues else round.starts_at
    return time_at(round, hunt, at)


def round_trip(state: Match, player: str) -> int:
    """The player's latest round trip in the log."""
    for round in reversed(state.rounds):
        if (hunt := round.hunts.get(player)) and hunt.clues:
            return hunt.clues[-1].round_trip_ms
    return state.seats[player].round_trip_ms


def quality(round_trip_ms: int) -> Literal["good", "fair", "poor"]:
    """A poor connection is slower than a guess can be credited for."""
    if round_trip_ms <= GOOD_ROUND_TRIP_MS:
        return "good"
    return "fair" if round_trip_ms <= MOST_CREDIT_MS else "poor"
