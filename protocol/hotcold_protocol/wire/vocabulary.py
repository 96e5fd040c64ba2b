"""The game's words, and the settings of a match."""

import re
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from hotcold_protocol.wire.modes import FORMAT_1_RULES, KNOWN_MODES, ModeRules

PROTOCOL = 1
LOG_VERSION = 1
REVISION = 3
"""The revision of the rules under which new matches are played. docs/rules.md lists them."""

# A type checker cannot read a Literal that is built from a table. Decoders can.
if TYPE_CHECKING:
    Mode = str
else:
    Mode = Literal[KNOWN_MODES]

Format = Literal["duel", "sprint"]
Level = Literal["progress", "heat", "everything"]
Direction = Literal["too_low", "too_high", "correct"]
Temperature = Literal["boiling", "hot", "warm", "cool", "cold", "freezing"]
Trend = Literal["warmer", "colder", "same"]
Status = Literal["playing", "found", "out"]
Outcome = Literal["found", "no_number_fits", "unfinished"]
Reason = Literal["completed", "abandoned"]
Kind = Literal["quick", "daily", "ghost_offer", "ghost_race"]
BotLevel = Literal["easy", "steady", "perfect"]
Unranked = Literal["removed", "forfeited"]
TableOutcome = Literal["played", "forfeit", "walkover", "award", "set_aside", "interrupted"]
"""What a tournament makes of a table. One that was `set_aside`, or `interrupted` by an outage of
the server, counts for nothing."""
Reaction = Literal["clap", "wow", "laugh", "ouch", "fire", "think"]

# JavaScript holds no larger integer exactly.
Integer = Annotated[int, Meta(ge=-(2**53), le=2**53)]
Count = Annotated[int, Meta(ge=0, le=2**53)]

Ranges = tuple[tuple[int, int], ...]
"""Inclusive ranges: in order, none empty, none touching."""


def tag(class_name: str) -> str:
    """A message's `type`: `MatchCreated` is `match_created`."""
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


class Settings(Struct, frozen=True):
    """How a match is played, with every default filled in. A match from hotcold 0.1 has no
    `mode_rules`, and follows the rules that its mode had then. Only a Rush has `first_to`, and
    `reactions` is there only when it is false."""

    mode: Mode
    low: int
    high: int
    challenge: bool
    assist: bool
    seats: int
    rounds: int
    format: Format
    rivals_see: Level
    spectators_see: Level
    public: bool
    countdown_seconds: int | float
    round_seconds: int | float
    invite_only: bool = False
    made_up_names: bool = False
    late_join: bool = False
    manual_start: bool = False
    mode_rules: ModeRules | UnsetType = UNSET
    first_to: int | UnsetType = UNSET
    reactions: bool | UnsetType = UNSET

    @property
    def goal(self) -> int | None:
        """The wins that end a Rush; None in any other match."""
        return None if self.first_to is UNSET else self.first_to

    @property
    def takes_reactions(self) -> bool:
        return self.reactions is not False

    @property
    def rules(self) -> ModeRules:
        """The rules of the mode as this match has them, whatever the table of modes says now."""
        stored = self.mode_rules
        return FORMAT_1_RULES[self.mode] if stored is UNSET else stored

    @property
    def size(self) -> int:
        """How many numbers the range holds."""
        return self.high - self.low + 1
