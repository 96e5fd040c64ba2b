"""What a client may ask of a tournament. The docstrings are the protocol reference.

Each is safe to send twice: one that has already had its effect is answered `ok` again.
"""

from typing import Annotated

from msgspec import Meta, Struct

from hotcold_protocol.wire.command_base import BaseCommand, Short
from hotcold_protocol.wire.tournaments.vocabulary import System
from hotcold_protocol.wire.vocabulary import Format, Integer, Level, Mode


class TableGame(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What is played at a tournament's tables: the settings of `create`, with its defaults. A
    table has two seats, a round clock and no host, so the settings that need a host stay off. An
    `own_pace` table has one seat, no clock and no listing, and five `rounds` by default."""

    mode: Mode = "classic"
    low: Integer | None = None
    high: Integer | None = None
    challenge: bool = False
    assist: bool | None = None
    seats: Integer = 2
    rounds: Integer | None = None
    format: Format = "duel"
    first_to: Integer | None = None
    rivals_see: Level = "progress"
    spectators_see: Level | None = None
    public: bool = False
    countdown_seconds: Integer | float | None = None
    round_seconds: Integer | float | None = None
    invite_only: bool = False
    made_up_names: bool = False
    late_join: bool = False
    manual_start: bool = False
    reactions: bool = True


class CreateTournament(BaseCommand, frozen=True):
    """Opens a tournament with you as its organiser, and not entered: `ok {tournament}`. With no
    `game`, two bots play a duel and any other pair a Rush. The same `key` from the same player
    gives the same tournament. A `name` has at most 40 characters, and no blocked word. An
    `own_pace` race is open at once, for `closes_in_seconds`: 1 second to 90 days, or a week."""

    system: System
    entrants: Integer | None = None
    game: TableGame | None = None
    wait_seconds: Integer | float = 60
    key: Short | None = None
    name: Annotated[str, Meta(max_length=1000)] | None = None
    closes_in_seconds: Integer | float | None = None


class Enter(BaseCommand, frozen=True):
    """Enters a tournament under the name in your `hello`, or returns to it after a withdrawal:
    `ok {tournament}`. An `own_pace` race that has closed passes you on to the next of its run."""

    tournament: Short


class Withdraw(BaseCommand, frozen=True):
    """Takes you out of a tournament until you `enter` again. A table that you are at is lost."""

    tournament: Short


class WatchTournament(BaseCommand, frozen=True):
    """Subscribes: `tournament_board` and `tournament_place`, then `ok {tournament}`, then each
    again when it changes. With `board: false`, only your place."""

    tournament: Short
    board: bool = True


class UnwatchTournament(BaseCommand, frozen=True):
    """Ends that subscription. An entry stays."""

    tournament: Short


class Challenge(BaseCommand, frozen=True):
    """On a ladder, asks to play `player`, or with none whoever is free. To accept a challenge,
    challenge its maker. It replaces your earlier one, and stands for ten minutes."""

    tournament: Short
    player: Short | None = None


class CancelChallenge(BaseCommand, frozen=True):
    """Takes back your challenge, or declines the one that `player` has made to you."""

    tournament: Short
    player: Short | None = None


class StartTournament(BaseCommand, frozen=True):
    """The organiser starts with those who have entered."""

    tournament: Short


class RemoveEntrant(BaseCommand, frozen=True):
    """The organiser takes `player` out for good."""

    tournament: Short
    player: Short


class AwardTable(BaseCommand, frozen=True):
    """The organiser gives the table whose match has the code `table` to `winner`, or with none
    makes it a draw. If it is still being played, it is stopped. A completed tournament
    takes a ruling too, and gets new final ranks."""

    tournament: Short
    table: Short
    winner: Short | None = None


class ReplayTable(BaseCommand, frozen=True):
    """The organiser sets a table aside, and its two players get a new one."""

    tournament: Short
    table: Short


class EndTournament(BaseCommand, frozen=True):
    """The organiser ends a tournament now, with the standings as they are."""

    tournament: Short


class SeeNumbers(BaseCommand, frozen=True):
    """The organiser of an `own_pace` race gives up playing it, and may then see every number."""

    tournament: Short


class GetHunts(BaseCommand, frozen=True):
    """One number of an `own_pace` race as a stage, a guess a turn: `ok {stage, names}`. Its lanes
    are yours, then those of `players` or else the leaders, up to eight who have finished that
    number. Until the close it is `sealed` unless you have finished it, or sent `see_numbers`."""

    tournament: Short
    round: Integer
    players: Annotated[tuple[Short, ...], Meta(max_length=8)] = ()


class RaceAgain(BaseCommand, frozen=True):
    """The organiser of an `own_pace` race opens the next of its run, with new numbers, and its
    entrants are called to that: `ok {tournament}`. A race has only one next."""

    tournament: Short


class GetProgress(BaseCommand, frozen=True):
    """The organiser asks for each player's results in an `own_pace` race's run: `ok {progress}`."""

    tournament: Short


TournamentMove = (
    Enter
    | Withdraw
    | Challenge
    | CancelChallenge
    | StartTournament
    | RemoveEntrant
    | AwardTable
    | ReplayTable
    | EndTournament
    | SeeNumbers
)
"""The commands that are only a decision on one tournament's log."""

TournamentCommand = (
    CreateTournament
    | WatchTournament
    | UnwatchTournament
    | TournamentMove
    | GetHunts
    | RaceAgain
    | GetProgress
)
