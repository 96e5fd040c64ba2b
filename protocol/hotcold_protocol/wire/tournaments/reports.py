"""A tournament as its followers are shown it. The docstrings are the protocol reference.

These are worked out from the log, and each replaces the one before. So a client folds nothing,
and needs none of a tournament's rules.
"""

from typing import Literal

from msgspec import Struct

from hotcold_protocol.wire.tournaments.events import OwnScore, TableScore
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
    `tiebreak`: the points against those level with them, or Buchholz. A ladder has `rating`.
    An `own_pace` entrant has their `own` score once their table has ended, and may have `finished`
    it. Their `rank` is 0 while they have none."""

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
    own: OwnScore | None = None
    finished: bool = False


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
    """The match to `join` before `closes_at`, whom you face there, and what is at stake. An
    `own_pace` table has no rival, so both of those fields are empty."""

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


class OwnPaceRow(_Row, frozen=True):
    """An `own_pace` race: when it `closes_at`, the `commitments` to its numbers, and how many have
    `entered`. It is the `number`-th of its run, between `previous` and `next`. The `secrets` come
    after the close, and to an organiser who has `seen` them."""

    closes_at: int
    commitments: tuple[str, ...]
    entered: int
    number: int
    closed: bool = False
    seen: bool = False
    secrets: tuple[int, ...] = ()
    previous: str | None = None
    next: str | None = None


class ProgressRace(_Row, frozen=True):
    """One race of a run, with a row for each of its entrants."""

    tournament: str
    number: int
    opened_at: int
    standings: tuple[EntrantRow, ...]


class Progress(_Row, frozen=True):
    """A run of `own_pace` races as its organiser sees it, oldest first: at most the latest 100."""

    races: tuple[ProgressRace, ...]


class _Message(Struct, frozen=True, omit_defaults=True, gc=False, tag_field="type", tag=tag):
    tournament: str


class TournamentBoard(_Message, frozen=True):
    """A whole tournament, as of its event `seq`. `rounds` are the titles of all its rounds, and
    `headline` says where it stands. On a socket `tables` are those in play, and `closest` is the
    one to watch. A ladder keeps its last 100 results here. Until an `own_pace` race has ended, only
    its organiser is shown those who have not finished."""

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
    own_pace: OwnPaceRow | None = None


class TournamentPlace(_Message, frozen=True):
    """Your own part in a tournament, also as a sentence in `note`. It has no `status` if you have
    not entered, and a `table` while one waits for you or is in play. On a ladder, `challengers`
    want to play you, you `can_challenge` while you are free, and are `challenging` once you do.
    In an `own_pace` race, `played` is your table's match once that has ended."""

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
    played: str | None = None
