"""How earlier revisions of the rules differ from today's. docs/rules.md lists them.

A stored match is verified and counted under its own revision, so these stay for ever. To read
today's rules, take every `state.old.…` as false.
"""

from msgspec import Struct
from msgspec.structs import replace


class OldRules(Struct, frozen=True, kw_only=True):
    # Until revision 2.
    network_counts: bool = False
    """A player's time includes their connection: there is no credit, and no photo finish."""
    ignores_absence: bool = False
    """Nobody is ever away. One who leaves keeps their rank, and the race goes on without them."""
    counts_unplayed: bool = False
    """Rounds and wins count even if they were cut short or unopposed, whoever opened the match."""
    fixed_race: bool = False
    """The lobby can neither change the race nor hold its start."""
    brief_calls: bool = False
    """A host who is called has a minute to answer, even while connected."""

    # In revision 1.
    no_rooms: bool = False
    """Nobody forfeits or is placed last, and only `take_over` shows that a host is there."""
    ranks_races: bool = False
    """Every round counts, as of the match's end, and races reach the leaderboards."""
    unbounded_ranges: bool = False
    """A clue's `possible` lists any number of ranges."""
    brief_quick_lobby: bool = False
    """A quick match that has not begun closes after two seconds."""


TODAY = OldRules()
_SECOND = OldRules(
    network_counts=True,
    ignores_absence=True,
    counts_unplayed=True,
    fixed_race=True,
    brief_calls=True,
)
_FIRST = replace(
    _SECOND, no_rooms=True, ranks_races=True, unbounded_ranges=True, brief_quick_lobby=True
)
OLD_RULES = {1: _FIRST, 2: _SECOND}
