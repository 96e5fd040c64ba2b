"""What happened in a match. The docstrings are the protocol reference.

One struct serves an event as stored and as sent: `view` leaves out what a viewer may not see.
A class's name is its stored tag, so none is ever renamed. A player's name stands only in fields
called `name`, so that an erasure can find it.
"""

from msgspec import Struct

from hotcold_protocol.wire.event_parts import Ghost as Ghost
from hotcold_protocol.wire.event_parts import Guest as Guest
from hotcold_protocol.wire.event_parts import Hidden as Hidden
from hotcold_protocol.wire.event_parts import Invitation as Invitation
from hotcold_protocol.wire.event_parts import Member as Member
from hotcold_protocol.wire.event_parts import Result as Result
from hotcold_protocol.wire.event_parts import RoomRecord as RoomRecord
from hotcold_protocol.wire.event_parts import Standing as Standing
from hotcold_protocol.wire.event_parts import TableOf as TableOf
from hotcold_protocol.wire.event_parts import Tally as Tally
from hotcold_protocol.wire.event_parts import ViewKey as ViewKey
from hotcold_protocol.wire.vocabulary import (
    BotLevel,
    Direction,
    Kind,
    Outcome,
    Ranges,
    Reason,
    Settings,
    Status,
    TableOutcome,
    Temperature,
    Trend,
    tag,
)


class _Event(Struct, frozen=True, omit_defaults=True, gc=False, tag_field="type", tag=tag):
    match: str
    seq: int
    at: int


class MatchCreated(_Event, frozen=True):
    """The first event. `kind` marks a quick match, a daily number (sealed until `sealed_until`),
    a ghost on offer or a race against one. A rematch carries its `room`, and the `tally` of
    the members' wins. The match is played and counted under this `revision` of the rules.
    `guests` has an entry for each person invited by name: the player who has used that invitation,
    or an empty string while a seat is held for it. A `practice` game counts for no leaderboard."""

    version: int
    settings: Settings
    host: str | None = None
    kind: Kind | None = None
    sealed_until: int | None = None
    tally: tuple[Tally, ...] = ()
    hidden: Hidden | None = None
    revision: int = 1
    room: RoomRecord | None = None
    guests: tuple[str, ...] = ()
    table: TableOf | None = None
    practice: bool = False


class PlayerJoined(_Event, frozen=True):
    """A seat was taken. A bot that the server plays has a `level`. One who was invited by name is
    the match's `guest` of that number, counted from 0, and cannot change the name. `round_trip_ms`
    is as in a `clue`."""

    player: str
    name: str
    bot: bool = False
    level: BotLevel | None = None
    ghost: bool = False
    guest: int | None = None
    round_trip_ms: int = 0


class PlayerLeft(_Event, frozen=True):
    """A seat, taken or only held, was given up, or the player was `removed` by the host. A host
    who plays, and removes a rival in mid-match, `forfeits` the round and the match."""

    player: str
    removed: bool = False
    stays_host: bool = False
    forfeits: str | None = None


class PlayerAway(_Event, frozen=True):
    """A player in a race has had no socket subscribed to it, on any node, for 15 seconds."""

    player: str


class PlayerBack(_Event, frozen=True):
    """A player who was away has subscribed or guessed again."""

    player: str


class WinClaimed(_Event, frozen=True):
    """`player` claimed the win against an `absent` rival. That rival's `player_left` follows, and
    the match ends."""

    player: str
    absent: str


class PlayerReadmitted(_Event, frozen=True):
    """The host undid a removal. A seat is `held` for the player, or `player_joined` follows, or
    none was free."""

    player: str
    held: bool = False


class PlayerRenamed(_Event, frozen=True):
    """A player has a new name in this match. One given `by_host` stays until the host's next."""

    player: str
    name: str
    by_host: bool = False


class RoomLocked(_Event, frozen=True):
    """The host closed the room to new players, or opened it."""

    locked: bool


class RoomChanged(_Event, frozen=True):
    """The host changed these settings, for this match and its rematches."""

    seats: int
    late_join: bool
    reactions: bool = True


class RaceChanged(_Event, frozen=True):
    """The host changed the race in the lobby. These `settings` replace the earlier ones, for this
    match and its rematches."""

    settings: Settings


class StartHeld(_Event, frozen=True):
    """Full seats no longer start this match: it waits for its host's `start`, or another host."""


class ViewShared(_Event, frozen=True):
    """`player` made a view link, which shows their clues or those of `everyone`. It lasts until it
    is withdrawn, or until they take or lose a seat, or become or cease to be the host."""

    player: str
    everyone: bool = False
    key: ViewKey | None = None


class ViewWithdrawn(_Event, frozen=True):
    """The view link of `player` no longer works."""

    player: str


class HostArrived(_Event, frozen=True):
    """The room's host has come to this rematch."""


class HostCalled(_Event, frozen=True):
    """`player` becomes host at `until`, unless the host answers or the wait ends before. A
    later call replaces it, as when a host who had gone connects again."""

    player: str
    until: int


class HostChanged(_Event, frozen=True):
    """`host` leads the match from here on. A host who answers a call is named again."""

    host: str


class RoundScheduled(_Event, frozen=True):
    """A countdown began."""

    round: int
    starts_at: int


class RoundStarted(_Event, frozen=True):
    """Guessing is open, until `deadline` if there is one. `commitment` is the hex SHA-256 of
    `SALT:SECRET`; reverse mode has none."""

    round: int
    commitment: str | None = None
    deadline: int | None = None
    secret: int | None = None
    salt: str | None = None


class Clue(_Event, frozen=True):
    """A guess was counted. The fields from `value` on come only where this viewer may see them
    and the mode has them. `possible` lists inclusive `[low, high]` ranges, at most 16 from
    revision 2 on. In a race, `round_trip_ms` is the player's round trip as the server measured it,
    and `credit_ms` is taken off their time for it. A ghost's credit, which can be negative, gives
    it its recorded time."""

    round: int
    player: str
    guesses: int
    status: Status
    attempts_left: int | None = None
    value: int | None = None
    direction: Direction | None = None
    temperature: Temperature | None = None
    trend: Trend | None = None
    possible: Ranges | None = None
    round_trip_ms: int = 0
    credit_ms: int = 0


class PhotoFinish(_Event, frozen=True):
    """In a sprint the number is found, but a rival's guess that arrives before `until` could still
    have the better time. The round stays open until then. It comes again if `until` changes."""

    round: int
    until: int


class PlayerResigned(_Event, frozen=True):
    """A player gave up the round."""

    round: int
    player: str


class ComputerGuessed(_Event, frozen=True):
    """In reverse mode, the computer's next guess, and the range that it was taken from."""

    round: int
    value: int
    guesses: int
    possible: Ranges


class PlayerAnswered(_Event, frozen=True):
    """In reverse mode, the player's answer."""

    round: int
    value: int
    direction: Direction


class RoundStopped(_Event, frozen=True):
    """The host ended the round early. `round_ended` follows. A host who plays, and cuts a rival
    short, `forfeits` the round and the match."""

    round: int
    forfeits: str | None = None


class RoundEnded(_Event, frozen=True):
    """Reveals `secret` and `salt`, unless the match is sealed to this viewer. Reverse mode has
    an `outcome` in their place. `results` run by rank, then seat."""

    round: int
    winners: tuple[str, ...]
    results: tuple[Result, ...]
    secret: int | None = None
    salt: str | None = None
    outcome: Outcome | None = None


class MatchStopped(_Event, frozen=True):
    """The host ended the match early. `match_ended` follows, after `round_ended` if a round was
    open. A host who plays against anybody `forfeits` the match. `moved_to` is stored but never
    sent: `find_moved` gives it."""

    forfeits: str | None = None
    moved_to: str | None = None


class MatchEnded(_Event, frozen=True):
    """The match is over. `standings` run by rank, then seat. In a `walkover`, the winner is the
    only player left."""

    reason: Reason
    winners: tuple[str, ...]
    standings: tuple[Standing, ...]
    walkover: bool = False


class RematchOffered(_Event, frozen=True):
    """Somebody asked for a rematch, and its code is `next`."""

    next: str


class TableDecided(_Event, frozen=True):
    """Follows `match_ended` where a table's tournament counts it otherwise than that event says,
    and again after each ruling. It replaces the match's winners and ranks. With no `winner`, a
    table that was `played` or an `award` is a draw. `as_of` is a `seq` of the tournament's log."""

    how: TableOutcome
    as_of: int
    winner: str | None = None


class SealLifted(_Event, frozen=True):
    """This table's `own_pace` race was closed early. Its `at` replaces `sealed_until`."""


Event = (
    MatchCreated
    | PlayerJoined
    | PlayerLeft
    | PlayerAway
    | PlayerBack
    | WinClaimed
    | PlayerReadmitted
    | PlayerRenamed
    | RoomLocked
    | RoomChanged
    | RaceChanged
    | StartHeld
    | ViewShared
    | ViewWithdrawn
    | HostArrived
    | HostCalled
    | HostChanged
    | RoundScheduled
    | RoundStarted
    | Clue
    | PhotoFinish
    | PlayerResigned
    | ComputerGuessed
    | PlayerAnswered
    | RoundStopped
    | RoundEnded
    | MatchStopped
    | MatchEnded
    | RematchOffered
    | TableDecided
    | SealLifted
)


class UnknownEvent(Struct, frozen=True):
    """An event from a newer server. It takes its `seq` and changes nothing else."""

    type: str
    match: str
    seq: int
    at: int


AnyEvent = Event | UnknownEvent
