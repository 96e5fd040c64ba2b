"""Finds where a room is now, from any of its matches.

Each rematch's origin is a hash of the one before, so the match that is n rematches on can be looked
up without reading those between. Steps that double find the newest of a long run in a few reads.
"""

from itertools import count
from typing import NamedTuple

from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room.openings import next_origin
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.errors import Deleted
from hotcold_server.matches.registry import Matches


class Later(NamedTuple):
    """A match of the room, `distance` rematches after the one that was asked about."""

    state: Match
    distance: int


async def newest(matches: Matches, state: Match) -> Later:
    distance, step = 0, 1
    while state.next:
        if later := await match_after(matches, state, step):
            state, distance, step = later, distance + step, step * 2
        elif step > 1:
            step = 1
        else:
            break
    return Later(state, distance)


async def match_after(matches: Matches, state: Match, rematches: int) -> Match | None:
    """The match that is so many rematches on, if the room has got that far."""
    if state.created.hidden is None:
        return None
    origin = state.created.hidden.origin
    for _ in range(rematches):
        origin = next_origin(origin)
    for attempt in count():
        try:
            found = await matches.get(match_code(origin, attempt)).current()
        except Deleted:
            continue
        except Refusal as refusal:
            if refusal.code != "no_such_match":
                raise
            break
        if found.created.hidden and found.created.hidden.origin == origin:
            return found
    return None
