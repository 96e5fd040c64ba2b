"""A match as of one event.

A state never changes: `evolve` makes a new one that shares all but the part that moved. So a
state that was decided on but not accepted by the log is simply dropped, with nothing to undo.
The same types hold a filtered log, where what the viewer was not sent is None.
"""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from hotcold_protocol.rules.identity.names import made_up_name, shown_name, told_apart
from hotcold_protocol.rules.revisions import OLD_RULES, TODAY, OldRules
from hotcold_protocol.wire.events import (
    Clue,
    ComputerGuessed,
    HostCalled,
    MatchCreated,
    MatchEnded,
    Member,
    PhotoFinish,
    PlayerAnswered,
    PlayerLeft,
    RoundEnded,
    RoundStarted,
    TableDecided,
    ViewKey,
    WinClaimed,
)
from hotcold_protocol.wire.vocabulary import BotLevel, Ranges, Settings, Status


class Player(Struct, frozen=True, gc=False):
    """Somebody who sends commands or holds a seat. The server plays those with a `level`.

    `round_trip_ms` is the server's measure of their connection, as they sent the command or sat.
    With `stored_name`, `name` is the one that they have given the server with `set_name`.
    """

    id: str
    name: str
    bot: bool = False
    level: BotLevel | None = None
    ghost: bool = False
    round_trip_ms: int = 0
    stored_name: bool = False

    @property
    def automatic(self) -> bool:
        """Whether this seat is played from the log, with nobody at a socket."""
        return self.ghost or self.level is not None


class Hunt(Struct, frozen=True, gc=False):
    """One player's search in one round."""

    possible: Ranges
    attempts_left: int | None
    status: Status | Literal["resigned"] = "playing"
    clues: tuple[Clue, ...] = ()
    values: tuple[int | None, ...] = ()
    credit_ms: int = 0
    """The credits of its clues, added up."""
    resigned_seq: int | None = None
    given_up: tuple[int, int] | None = None
    """The `seq` and `at` of the event by which the player resigned, left or was removed."""

    def clue_for(self, value: int) -> Clue | None:
        """The clue that this number got, if it was tried."""
        return self.clues[self.values.index(value)] if value in self.values else None


class Round(Struct, frozen=True, gc=False):
    """A round, from its countdown on. Who has a hunt in it is settled when it starts."""

    number: int
    first_seq: int
    starts_at: int
    hunts: dict[str, Hunt]
    started: RoundStarted | None = None
    questions: tuple[ComputerGuessed, ...] = ()
    answers: tuple[PlayerAnswered, ...] = ()
    stopped_seq: int | None = None
    ended: RoundEnded | None = None
    photo_finish: PhotoFinish | None = None

    @property
    def open(self) -> bool:
        return self.started is not None and self.ended is None

    @property
    def deadline(self) -> int | None:
        return self.started.deadline if self.started else None


class Match(Struct, frozen=True, gc=False):
    """A match. `seats` is in seating order, and keeps those who left after the start."""

    code: str
    seq: int
    at: int
    created: MatchCreated
    settings: Settings
    host: str | None
    waiting_since: int
    seats: dict[str, Player]
    departures: dict[str, PlayerLeft]
    round: Round | None = None
    earlier_rounds: tuple[Round, ...] = ()
    locked: bool = False
    call: HostCalled | None = None
    given_names: dict[str, str] = {}
    """Names that the host gave. They outlast a seat, so that nobody sheds one by rejoining."""
    room_events: int = 0
    own_changes: dict[str, int] = {}
    """How often each player has taken a seat, changed their own name or made a view link."""
    ended: MatchEnded | None = None
    next: str | None = None
    verdict: TableDecided | None = None
    """A tournament's latest word on this table. `ended` already has its winners and ranks."""
    former_hosts: dict[str, int] = {}
    """Those who have led the match, each with the `seq` at which another took over."""
    ousted: frozenset[str] = frozenset()
    """The former hosts who did not answer a call."""
    members: dict[str, Member] = {}
    """The room's members as the match began. `rooms.members` brings them up to date."""
    held: frozenset[str] = frozenset()
    """The members for whom a seat is held, and who have not taken it."""
    barred: frozenset[str] = frozenset()
    """Those whom the host has removed, from this match or an earlier one."""
    unseated: dict[str, Player] = {}
    """Those who lost a seat in the lobby."""
    renamed: frozenset[str] = frozenset()
    """Those who have changed their own name in this room."""
    forfeited: dict[str, int] = {}
    """Hosts who played and cut a rival short, each with the last round in which they did."""
    host_away: bool = False
    """Whether this is a rematch that its host has not come to yet."""
    stopped_seq: int | None = None
    views: dict[str, ViewKey | None] = {}
    """The view links in force, by their makers."""
    guests: tuple[str, ...] = ()
    """For each invitation by name, the player who has used it, or "" while it holds a seat."""
    start_held: bool = False
    """Whether the lobby waits for its host's `start` even when the seats are full."""
    away: frozenset[str] = frozenset()
    """The seated players who have lost their connection."""
    claim: WinClaimed | None = None
    moved_to: str | None = None
    """The tournament that the host opened in place of this lobby."""

    @property
    def old(self) -> OldRules:
        """How this match's rules differ from today's."""
        return OLD_RULES.get(self.created.revision, TODAY)

    @property
    def own_pace(self) -> bool:
        """Whether this is one entrant's table in a race that each plays at their own pace."""
        return self.created.table is not None and self.created.table.own_pace

    @property
    def begun(self) -> bool:
        """Whether the first round has opened. Its countdown does not count."""
        return bool(self.round and (self.round.started or self.earlier_rounds))

    @property
    def rounds(self) -> tuple[Round, ...]:
        return (*self.earlier_rounds, self.round) if self.round else ()

    @property
    def present(self) -> list[Player]:
        """The players who still have their seats."""
        return [seat for seat in self.seats.values() if seat.id not in self.departures]

    @property
    def free_seats(self) -> int:
        """The seats that are neither taken nor held."""
        return self.settings.seats - len(self.present) - len(self.held) - self.guests.count("")

    @property
    def creator(self) -> str | None:
        """Who may take the room back from a later host: nobody, once they have left their seat."""
        creator = self.created.room.creator if self.created.room else self.created.host
        return None if creator is None or self.walked_out(creator) else creator

    def rounds_won(self, player: str) -> int:
        return sum(player in round.ended.winners for round in self.rounds if round.ended)

    def walked_out(self, player: str) -> bool:
        """Whether this player left of their own accord, and did not stay on as the host."""
        left = self.departures.get(player)
        if left is None or self.lost_by_claim(player):
            return False
        return not (left.removed or left.stays_host)

    def lost_by_claim(self, player: str) -> bool:
        return self.claim is not None and self.claim.absent == player

    def removed(self, player: str) -> bool:
        return player in self.barred

    def seated(self, player: str) -> bool:
        return player in self.seats and player not in self.departures

    def ever_seated(self, player: str | None) -> bool:
        return player in self.seats or player in self.departures

    def ever_hosted(self, player: str) -> bool:
        return player == self.host or player in self.former_hosts

    def round_numbered(self, number: int) -> Round | None:
        if self.round and self.round.number == number:
            return self.round
        return self.earlier_rounds[number - 1] if 0 < number <= len(self.earlier_rounds) else None

    def names_self(self, player: str) -> bool:
        """Whether this player's name here is theirs to choose."""
        return not (self.settings.made_up_names or player in self.given_names)

    def own_name(self, player: str) -> str:
        """The player's name for the records: their own choice, never one that a host gave."""
        chosen = player in self.seats and self.names_self(player)
        return self.seats[player].name if chosen else made_up_name(player)

    def labels(self) -> Mapping[str, str]:
        """Each seat's name, numbered if an earlier seat's looks the same."""
        return told_apart(tuple((seat.id, seat.name) for seat in self.seats.values()))

    @property
    def closed_early(self) -> bool:
        """Whether this is a table whose score decides nothing: the tournament has its result."""
        abandoned = self.ended is not None and self.ended.reason == "abandoned"
        return bool(self.verdict or (self.created.table and abandoned and not self.own_pace))

    def label(self, player: str) -> str:
        """What to call anybody, with a seat or without."""
        if player in self.seats:
            return self.labels()[player]
        if player in self.members:
            return shown_name(self.members[player].name, player)
        return "The host" if player in (self.host, self.created.host) else "A player"
