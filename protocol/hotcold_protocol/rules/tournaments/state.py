"""A tournament as of one event. Like a match's state, it never changes: `evolve` makes a new one.

It holds only plain data, so a server can save it as a snapshot.
"""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from hotcold_protocol.rules.game.rounds import milliseconds
from hotcold_protocol.rules.identity.names import told_apart
from hotcold_protocol.rules.tournaments.verdicts import is_draw
from hotcold_protocol.wire.tournaments.events import (
    ChallengeMade,
    PairingDecided,
    RaceClosed,
    Skill,
    TableResult,
    TournamentCreated,
    TournamentEnded,
)
from hotcold_protocol.wire.tournaments.vocabulary import TournamentSettings, Withdrawal


class Record(Struct, frozen=True, array_like=True, gc=False):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def played(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2

    def plus(self, other: "Record", times: int) -> "Record":
        return Record(
            self.wins + other.wins * times,
            self.draws + other.draws * times,
            self.losses + other.losses * times,
        )


class Entrant(Struct, frozen=True, gc=False):
    id: str
    name: str
    bot: bool
    withdrawn: Withdrawal | None = None
    misses: int = 0
    """Tables missed since they last entered."""
    byes: int = 0
    record: Record = Record()
    rivals: dict[str, Record] = {}
    played_out: int = 0
    """The results that give them a place on a ladder. From revision 2 on, a forfeit is none."""
    skill: Skill | None = None
    """On a ladder, from their first rated result on."""
    last_pairing: int = 0
    last_rival: str | None = None
    requests: int = 0
    """Entries and challenges made since the time `requests_since`, with no table played."""
    requests_since: int = 0

    @property
    def points(self) -> float:
        return self.record.points + self.byes


class Table(Struct, frozen=True, gc=False):
    """It is called, then opened with a `code`, and then ends with a `result`."""

    number: int
    pairing: int
    round: int
    players: tuple[str, ...]
    bots: bool
    """Whether both players are bots."""
    revision: int
    """That of its tournament."""
    code: str | None = None
    closes_at: int = 0
    result: TableResult | None = None
    set_aside: bool = False
    """Whether a ruling or the tournament's end has made its own result count for nothing."""
    ruling: Literal["award", "replay"] | None = None
    awarded_to: str | None = None
    conceded_by: str | None = None
    """Who withdrew while it was in play, or at an own-pace table may not play on."""
    changed_seq: int = 0
    """The last event that changed one of the four fields above."""
    match_outdated: bool = False
    """Whether that was after its match had ended, and the match has still to be told."""

    @property
    def unfinished(self) -> bool:
        return self.result is None or self.match_outdated

    @property
    def in_play(self) -> bool:
        return self.result is None and not self.set_aside

    @property
    def drawn(self) -> bool:
        result = self.result
        return not self.set_aside and bool(result and result.how == "played" and not result.winner)


class Pairing(Struct, frozen=True, gc=False):
    number: int
    round: int
    slot: int
    players: tuple[str, ...]
    tables: tuple[int, ...] = ()
    decided: PairingDecided | None = None
    overruled: tuple[int, PairingDecided] | None = None
    """While it is replayed: the table that was set aside, and what that had decided."""

    @property
    def winner(self) -> str | None:
        return self.decided.winner if self.decided else None

    @property
    def drawn(self) -> bool:
        return self.decided is not None and is_draw(self.decided.how, self.winner)

    def rival_of(self, player: str) -> str:
        (rival,) = (other for other in self.players if other != player)
        return rival


class Act(Struct, frozen=True, gc=False):
    """Something that the organiser did, and to whom."""

    seq: int
    kind: Literal["start", "remove", "award", "replay", "end", "see"]
    players: tuple[str, ...] = ()
    winner: str | None = None


class Unmet(Struct, frozen=True, gc=False):
    """A challenge that led to no table. One whose rival withdrew counts as declined."""

    challenge: ChallengeMade
    why: Literal["declined", "lapsed"]
    at: int


class Tournament(Struct, frozen=True, gc=False):
    """A ladder forgets old pairings and their tables, so its state does not grow with its log."""

    code: str
    seq: int
    at: int
    created: TournamentCreated
    entrants: dict[str, Entrant] = {}
    seeds: tuple[str, ...] | None = None
    """From the start on, everyone who takes part: in the order of the lot, then latecomers."""
    pairings: dict[int, Pairing] = {}
    tables: dict[int, Table] = {}
    pairings_made: int = 0
    tables_called: int = 0
    challenges: dict[str, ChallengeMade] = {}
    """By their makers, oldest first."""
    acts: tuple[Act, ...] = ()
    ended: TournamentEnded | None = None
    unmet: tuple[Unmet, ...] = ()
    """The latest, so that their players can be told. A new challenge between the two ends one."""
    closed: RaceClosed | None = None
    """This and the two fields below are an own-pace race's."""
    numbers_seen: bool = False
    next: str | None = None

    @property
    def settings(self) -> TournamentSettings:
        return self.created.settings

    @property
    def revision(self) -> int:
        return self.created.revision

    @property
    def organiser(self) -> str:
        return self.created.organiser

    @property
    def own_pace(self) -> bool:
        return self.settings.system == "own_pace"

    @property
    def closes_at(self) -> int:
        """When an own-pace race closes, unless its organiser closes it sooner."""
        return self.created.at + milliseconds(self.settings.closes_in_seconds or 0)

    @property
    def started(self) -> bool:
        return self.seeds is not None

    @property
    def remaining(self) -> list[str]:
        """Those who have entered and are not withdrawn."""
        everyone = self.entrants if self.seeds is None else self.seeds
        return [player for player in everyone if not self.entrants[player].withdrawn]

    @property
    def undecided(self) -> list[Pairing]:
        return [pairing for pairing in self.pairings.values() if not pairing.decided]

    @property
    def unfinished_tables(self) -> list[Table]:
        """The work that is left for the process manager."""
        return [one for one in self.tables.values() if one.unfinished and not self.rests(one)]

    def rests(self, table: Table) -> bool:
        """Whether this is an own-pace table that needs nothing until its player has finished."""
        left_alone = self.own_pace and not (self.closed or table.conceded_by)
        return left_alone and table.in_play and table.code is not None

    def own_table(self, player: str) -> Table | None:
        """In an own-pace race, each entrant has one pairing and one table, of the same number."""
        entrant = self.entrants.get(player)
        return self.tables.get(entrant.last_pairing) if entrant else None

    def remains(self, player: str) -> bool:
        return player in self.entrants and not self.entrants[player].withdrawn

    def last_table(self, pairing: Pairing) -> Table | None:
        return self.tables[pairing.tables[-1]] if pairing.tables else None

    def at_table(self, pairing: Pairing) -> bool:
        table = self.last_table(pairing)
        return table is not None and table.in_play

    def ties(self, pairing: Pairing) -> int:
        return sum(self.tables[number].drawn for number in pairing.tables)

    def guessers(self, pairing: Pairing) -> set[str]:
        """Those of its players who made a guess at a table that counts."""
        return {
            player
            for table in map(self.tables.__getitem__, pairing.tables)
            if table.result and table.result.how != "stopped" and not table.set_aside
            for player in table.players
            if player not in table.result.idle
        }

    def restored_by(self, table: Table, result: TableResult) -> tuple[int, PairingDecided] | None:
        """The overruled result that stands again, if this is a replay to which neither came."""
        if table.set_aside or not set(table.players) == set(result.absent) == set(result.idle):
            return None
        return self.pairings[table.pairing].overruled

    def current_pairing(self, player: str) -> Pairing | None:
        """The pairing that this player is at the table for, or else the next that they have."""
        own = [pairing for pairing in self.undecided if player in pairing.players]
        return next(filter(self.at_table, own), own[0] if own else None)

    def labels(self) -> Mapping[str, str]:
        """Each entrant's name, numbered if an earlier one's looks the same."""
        return told_apart(tuple((entrant.id, entrant.name) for entrant in self.entrants.values()))
