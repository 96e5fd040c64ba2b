"""What happened in a tournament. The docstrings are the protocol reference.

A pairing is two players who are to meet. A table is one match between them, and a pairing has
more than one after a play-off or a replay. Both are numbered from 1.

A class's name is its stored tag, so none is ever renamed. Names stand only in `player_entered`
and `tournament_created`, where they can be erased.
"""

from typing import Literal

import msgspec
from msgspec import Struct

from hotcold_protocol.wire.event_parts import Number
from hotcold_protocol.wire.tournaments.vocabulary import Ending, How, TournamentSettings, Withdrawal
from hotcold_protocol.wire.vocabulary import tag


class TableScore(Struct, frozen=True, omit_defaults=True, gc=False):
    """A table's score, in the order of its players. `rounds` are those won in a sprint, and those
    found in a duel, where the `guesses` that they took come next."""

    rounds: tuple[int, int]
    guesses: tuple[int, int] | None = None


class OwnScore(Struct, frozen=True, omit_defaults=True, gc=False):
    """An `own_pace` table's score: the numbers `found`, and the `guesses` that those took. Until
    the close, `accuracy` is sent only to the organiser and to those who have finished."""

    found: int
    guesses: int
    accuracy: int | None = None


class TableResult(Struct, frozen=True, omit_defaults=True, gc=False):
    """What came of a table. With no `winner`, one that was `played` is a draw, and a `forfeit`
    is lost by both. Those who are `absent` did not come, or stopped answering. Those who are `idle`
    made no guess. `outages` are the times, from and to, at which the server was down. A table that
    they `interrupted` is `stopped`, and played again. An `own_pace` table has its `own` score, and
    is a `forfeit` if it closed unfinished."""

    how: Literal["played", "forfeit", "stopped"]
    winner: str | None = None
    score: TableScore | None = None
    absent: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()
    interrupted: bool = False
    outages: tuple[tuple[int, int], ...] = ()
    own: OwnScore | None = None


class Run(Struct, frozen=True, omit_defaults=True, gc=False):
    """An `own_pace` race is the `number`-th of a run, after `previous`. The earlier races' players
    are `called` to it, and those who were `removed` cannot enter."""

    previous: str
    number: int
    called: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()


class Skill(Struct, frozen=True, gc=False):
    """A ladder's estimate of a player's skill, and its standard deviation."""

    mu: float
    sigma: float


class RatingChange(Struct, frozen=True, gc=False):
    """What one result did to one player's rating."""

    player: str
    before: Skill
    after: Skill


class FinalRank(Struct, frozen=True, gc=False):
    """Where a player finished a tournament."""

    player: str
    rank: int


class _Event(Struct, frozen=True, omit_defaults=True, gc=False, tag_field="type", tag=tag):
    tournament: str
    seq: int
    at: int


class TournamentCreated(_Event, frozen=True):
    """The first event. The tournament is played and counted under this `revision` of the rules. An
    `own_pace` race commits to its `numbers` here."""

    version: int
    settings: TournamentSettings
    organiser: str
    # Stored and never sent: the codes of the tables derive from it.
    origin: str | None = None
    revision: int = 1
    name: str | None = None
    numbers: tuple[Number, ...] = ()
    run: Run | None = None


class PlayerEntered(_Event, frozen=True):
    """A player entered, came back after a withdrawal, or took another name."""

    player: str
    name: str
    bot: bool = False


class PlayerWithdrew(_Event, frozen=True):
    """A player `left`, is `away` after missing two tables, or was `removed` by the organiser."""

    player: str
    why: Withdrawal


class TournamentStarted(_Event, frozen=True):
    """Play begins. `seeds` are the entrants, in an order drawn by lot."""

    seeds: tuple[str, ...]
    by_organiser: bool = False


class ChallengeMade(_Event, frozen=True):
    """On a ladder, `player` wants to play `rival`, or with none whoever is free."""

    player: str
    rival: str | None = None


class ChallengeDropped(_Event, frozen=True):
    """The challenge that `player` made was `cancelled` or `declined`, or has `lapsed`."""

    player: str
    why: Literal["cancelled", "declined", "lapsed"]


class PlayersPaired(_Event, frozen=True):
    """Two `players` are to meet; one alone has a bye. `slot` is the pairing's place in its
    `round`, from 0. In a bracket it has no players if nobody came through."""

    pairing: int
    players: tuple[str, ...]
    round: int = 0
    slot: int = 0


class PairingCancelled(_Event, frozen=True):
    """In a knockout, a ruling has reopened a pairing that led to this one."""

    pairing: int


class TableCalled(_Event, frozen=True):
    """Both players of a pairing are free, so it needs a match."""

    table: int
    pairing: int


class TableOpened(_Event, frozen=True):
    """The table is the match with this `code`, which waits for its players until `closes_at`. An
    export leaves `code` empty until an `own_pace` race has ended."""

    table: int
    code: str
    closes_at: int


class TableEnded(_Event, frozen=True):
    """The table's match is over. If the table was set aside before that, `result` counts for
    nothing. It comes again, with the same `result`, when the match has been told of a ruling."""

    table: int
    result: TableResult


class TableRuled(_Event, frozen=True):
    """The organiser set a table aside, and with it whatever it had decided. An `award` is followed
    by `pairing_decided`, and a `replay` by a new table. If the tournament had been completed, it is
    open again until the next `tournament_ended`."""

    table: int
    ruling: Literal["award", "replay"]
    winner: str | None = None


class PairingDecided(_Event, frozen=True):
    """With no `winner`, it is a draw if `how` is `played` or `award`, and otherwise lost by both.
    On a ladder it carries the new `ratings`, or else is `unrated` and counts for nothing. If
    neither player came to a replay, it `restores` the result of the table that was set aside."""

    pairing: int
    how: How
    winner: str | None = None
    ratings: tuple[RatingChange, ...] = ()
    unrated: bool = False
    restores: int | None = None


class NumbersSeen(_Event, frozen=True):
    """The organiser of an `own_pace` race asked to see its numbers, and can play no more."""


class RaceClosed(_Event, frozen=True):
    """An `own_pace` race takes no more guesses. It ends when each of its tables has a result."""

    by_organiser: bool = False


class NextOpened(_Event, frozen=True):
    """The race `next` follows this `own_pace` race in its run."""

    next: str


class TournamentEnded(_Event, frozen=True):
    """It was `completed`, `stopped` by the organiser, or `abandoned` when long idle. A champion
    `by_lot` shares first place, and was drawn first among those who do."""

    reason: Ending
    ranks: tuple[FinalRank, ...]
    champion: str | None = None
    by_lot: bool = False


TournamentEvent = (
    TournamentCreated
    | PlayerEntered
    | PlayerWithdrew
    | TournamentStarted
    | ChallengeMade
    | ChallengeDropped
    | PlayersPaired
    | PairingCancelled
    | TableCalled
    | TableOpened
    | TableEnded
    | TableRuled
    | PairingDecided
    | NumbersSeen
    | RaceClosed
    | NextOpened
    | TournamentEnded
)

decode_tournament_event = msgspec.json.Decoder[TournamentEvent](TournamentEvent).decode
