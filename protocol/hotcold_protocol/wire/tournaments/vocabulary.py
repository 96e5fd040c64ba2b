"""A tournament's words, and its settings."""

from typing import Literal

from msgspec import Struct

from hotcold_protocol.wire.vocabulary import Settings

TOURNAMENT_LOG_VERSION = 1
TOURNAMENT_REVISION = 2
"""The rules under which a new tournament is played. One that is stored keeps its own."""

System = Literal["knockout", "round_robin", "swiss", "ladder", "own_pace"]

Withdrawal = Literal["left", "away", "removed"]
"""By their own choice, after missing two tables, or by the organiser and for good."""

How = Literal["played", "forfeit", "walkover", "bye", "lot", "award"]
"""What decided a pairing. A walkover is a win against someone who has withdrawn."""

Ending = Literal["completed", "stopped", "abandoned"]


class TournamentSettings(Struct, frozen=True, omit_defaults=True):
    """How a tournament is run. Two bots play `bot_game`, and any other pair plays `game`. A
    table waits `wait_seconds` for its players. It starts by itself once `entrants` have entered.
    An `own_pace` race is open for `closes_in_seconds` from its first event."""

    system: System
    game: Settings
    bot_game: Settings
    wait_seconds: int | float
    entrants: int | None = None
    closes_in_seconds: int | float | None = None
