"""How fast a finished round is played back, on every screen. Times are in milliseconds."""

from itertools import pairwise

from hotcold_protocol.wire.stage import Pace, Stage

SHORTEST_WAIT = 450
"""Between two beats, so that a round of bots can be read. A crowd's beats come closer."""
LONGEST_WAIT = 1_600
LONGEST_ROUND = 15_000
BEFORE_SECRET = 500
RESULT = 2_500
HURRY = 1.5


def pace_of(stage: Stage) -> Pace:
    """The round's own rhythm without its dead time, squeezed if it is still too long."""
    shortest = SHORTEST_WAIT * 2 // max(len(stage.players), 2)
    real = (later - earlier for earlier, later in pairwise([0, *(b.ms for b in stage.beats)]))
    waits = [max(shortest, min(wait, LONGEST_WAIT)) for wait in real]
    whole = max(sum(waits), LONGEST_ROUND)
    return Pace((*(wait * LONGEST_ROUND // whole for wait in waits), BEFORE_SECRET), RESULT, HURRY)
