"""The table of modes. Every list of modes, in every client, derives from it.

A match stores its mode's rules when it is created, and everything reads them from
`Settings.rules`. So a change to `MODES` reaches new matches only.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from msgspec import Struct


# Stored matches leave out the fields that have their default. So never change a default, and give a
# new field the default under which earlier matches were played.
class ModeRules(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The rules of a match's mode, as they were when it was created. The default range is 1 to
    `high`, and a mode with a `score_percent` has no other. `direction`, `temperature` and `trend`
    are what a miss tells, and `assist` is that setting's default. With `reverse`, the computer
    guesses and the player answers."""

    high: int
    attempts: int | None = None
    direction: bool = False
    temperature: Literal["fixed", "relative"] | None = None
    trend: bool = False
    score_percent: int | None = None
    assist: bool = False
    counts_out_of_range: bool = False
    reverse: bool = False

    @property
    def fixed_range(self) -> bool:
        return self.score_percent is not None

    @property
    def takes_challenge(self) -> bool:
        return self.attempts is None and not self.reverse


class ModeRow(NamedTuple):
    """A mode on offer: what the page calls it and says of it, and its rules."""

    title: str
    about: str
    rules: ModeRules


# fmt: off
MODES: dict[str, ModeRow] = {
    "casual": ModeRow(
        "Casual", "A small range, with help: the number line shows just what fits your clues.",
        ModeRules(high=50, attempts=10, direction=True, temperature="fixed", score_percent=100,
                  assist=True),
    ),
    "classic": ModeRow(
        "Classic", "Each miss tells you higher or lower, and how hot you are.",
        ModeRules(high=100, attempts=10, direction=True, temperature="fixed", score_percent=100),
    ),
    "expert": ModeRow(
        "Expert", "Fewer attempts, and half as many points again.",
        ModeRules(high=100, attempts=7, direction=True, temperature="fixed", score_percent=150),
    ),
    "hilo": ModeRow(
        "Hi-Lo", "Each miss tells you higher or lower, and no more.",
        ModeRules(high=100, direction=True, counts_out_of_range=True),
    ),
    "warmcold": ModeRow(
        "Warm-cold", "No directions: only how hot you are, and whether you got warmer.",
        ModeRules(high=100, temperature="relative", trend=True),
    ),
    "both": ModeRow(
        "Both", "Higher or lower, how hot you are, and whether you got warmer.",
        ModeRules(high=100, direction=True, temperature="relative", trend=True),
    ),
    "reverse": ModeRow(
        "Reverse", "You think of a number, and the computer guesses.",
        ModeRules(high=100, reverse=True),
    ),
}

RETIRED: tuple[str, ...] = ()
"""The name of each mode whose row was deleted, unless `FORMAT_1_RULES` has it. Without its name
here, its logs would be taken for those of a newer hotcold."""

FORMAT_1_RULES: Mapping[str, ModeRules] = MappingProxyType({
    "casual": ModeRules(high=50, attempts=10, direction=True, temperature="fixed",
                        score_percent=100, assist=True),
    "classic": ModeRules(high=100, attempts=10, direction=True, temperature="fixed",
                         score_percent=100),
    "expert": ModeRules(high=100, attempts=7, direction=True, temperature="fixed",
                        score_percent=150),
    "hilo": ModeRules(high=100, direction=True, counts_out_of_range=True),
    "warmcold": ModeRules(high=100, temperature="relative", trend=True),
    "both": ModeRules(high=100, direction=True, temperature="relative", trend=True),
    "reverse": ModeRules(high=100, reverse=True),
})
"""The rules of the matches that stored none, which are those of hotcold 0.1. Never edit this."""
# fmt: on

KNOWN_MODES = tuple(dict.fromkeys([*MODES, *FORMAT_1_RULES, *RETIRED]))
"""Every mode that a log or a record may name."""


def guessing_modes() -> list[str]:
    """The modes on offer in which the player guesses. These have bots and leaderboards."""
    return [name for name, row in MODES.items() if not row.rules.reverse]


def has_leaderboard(mode: str) -> bool:
    """A mode that is no longer on offer keeps its board."""
    rules = MODES[mode].rules if mode in MODES else FORMAT_1_RULES.get(mode)
    return rules is None or not rules.reverse
