"""A tournament as its followers are shown it. The docstrings are the protocol reference.

These are worked out from the log, and each replaces the one before. So a client folds nothing,
and needs none of a tournament's rules.
"""

from typing import Literal

from msgspec import Struct

from hotcold_protocol.wire.tournaments.events import TableScore
from hotcold_protocol.wire.tournaments.vocabulary import (
    Ending,
    How,
    System,
    TournamentSettings,
    Withdrawal,
)
from hotcold_protocol.wire.vocabulary import tag

EntrantStatus = Literal["waiting", "playing", "out", Withdrawal]


class _Row(Struct, frozen=True, omit_defaults=True, gc=False):
    pass


class EntrantRow(_Row, frozen=True):
    """One line of a tournament's standings. A round robin and a Swiss have `points`, and a
    `tiebreak`: the points against those level with them, or Buchholz. A ladder has `rating`."""

    player: str
    name: str
    rank: int
    status: EntrantStatus
    wins: int
    draws: int
    losses: int
    bot: bool = False
    points: float | None = None
    tiebreak: float | None = None
    rating: int | None = None
    provisional: bool = False
    byes: int = 0


class PairingRow(_Row, frozen=True):
    """Two who meet, or one with a bye. `matches` are the codes of its tables, and `score` is that
    of the last. `how` comes once it is decided. On a ladder, `changes` are what that did to each
    rating, and one that is `unrated` counts for nothing. With `disputable`, the organiser can award
    or replay its last table. `replayed` are the tables that do not count, because the organiser or
    an outage of the server had them played again."""

    round: int
    slot: int
    players: tuple[str, ...]
    matches: tuple[str, ...] = ()
    score: TableScore | None = None
    how: How | None = None
    winner: str | None = None
    changes: tuple[int, ...] = ()
    disputable: bool = False
    replayed: tuple[str, ...] = ()
    unrated: bool = False


class TableRow(_Row, frozen=True):
    """One match of a tournament. Until it has begun, it has the time at which it `closes_at`,
    and the players who are still `missing`."""

    match: str
    players: tuple[str, ...]
    round: int
    ended: bool
    score: TableScore | None = None
    closes_at: int | None = None
    missing: tuple[str, ...] = ()


class ChallengeRow(_Row, frozen=True):
    """On a ladder, `player` wants to play `rival`, or with none whoever is free."""

    player: str
    rival: str | None = None


class OrganiserAct(_Row, frozen=True):
    """Something that the organiser did, as a sentence, with the `seq` of its event."""

    seq: int
    text: str


class YourTable(_Row, frozen=True):
    """The match to `join` before `closes_at`, whom you face there, and what is at stake."""

    match: str
    rival: str
    rival_name: str
    title: str
    stake: str
    closes_at: int


class RivalRow(_Row, frozen=True):
    """A player's record against the rival `player`."""

    player: str
    name: str
    wins: int
    draws: int
    losses: int


class Rivals(_Row, frozen=True):
    """A player's record against everyone whom they have met in a tournament, most met first."""

    player: str
    rivals: tuple[RivalRow, ...]


class _Message(Struct, frozen=True, omit_defaults=True, gc=False, tag_field="type", tag=tag):
    tournament: str


class TournamentBoard(_Message, frozen=True):
    """A whole tournament, as of its event `seq`. `rounds` are the titles of all its rounds, and
    `headline` says where it stands. On a socket `tables` are those in play, and `closest` is the
    one to watch. A ladder keeps its last 100 results here."""

    seq: int
    settings: TournamentSettings
    organiser: str
    headline: str
    started: bool
    ended: bool
    takes_entries: bool
    standings: tuple[EntrantRow, ...]
    rounds: tuple[str, ...]
    pairings: tuple[PairingRow, ...]
    tables: tuple[TableRow, ...]
    challenges: tuple[ChallengeRow, ...] = ()
    acts: tuple[OrganiserAct, ...] = ()
    closest: str | None = None
    reason: Ending | None = None
    champion: str | None = None
    name: str | None = None


class TournamentPlace(_Message, frozen=True):
    """Your own part in a tournament, also as a sentence in `note`. It has no `status` if you have
    not entered, and a `table` while one waits for you or is in play. On a ladder, `challengers`
    want to play you, you `can_challenge` while you are free, and are `challenging` once you do."""

    system: System
    ended: bool
    note: str
    status: EntrantStatus | None = None
    table: YourTable | None = None
    challengers: tuple[str, ...] = ()
    can_challenge: bool = False
    challenging: bool = False
    rank: int | None = None
    champion: str | None = None
