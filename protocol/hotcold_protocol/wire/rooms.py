"""What a client is told about rooms, outside any log. The docstrings are the protocol reference.

A client takes any message with `match`, `seq` and `at` for an event, so none has all three.
"""

from typing import Literal

from msgspec import Struct

from hotcold_protocol.wire.vocabulary import Kind, Settings, tag

Phase = Literal["lobby", "playing", "over"]
Seat = Literal["taken", "held", "none", "removed"]


class RoomMember(Struct, frozen=True, omit_defaults=True):
    """A row of a room's roster. `name` is ready to show, and `wins` counts every ended match. Only
    the host and the members are told who is `online`."""

    player: str
    name: str
    seat: Seat
    wins: int = 0
    bot: bool = False
    online: bool | None = None


class OwnPlace(Struct, frozen=True, omit_defaults=True):
    """Where you stand in a room, and which of `join`, `rematch`, `rename`, `take_over`,
    `share_view`, `claim_win` and `set_race` would work. `why_not` says why you cannot sit. With
    `forfeits`, you host a match that you play in, so `end_round`, `end_match` and `remove` may cost
    you the win. With `sharing`, you have a view link. `sits_as` is the name that an invitation or
    the host has given you, which `join` would use instead of yours. From `can_call_at` on,
    `take_over` would call the host, and from `can_start_at` on, `start` would begin the match."""

    seat: Seat
    can_sit: bool = False
    why_not: str | None = None
    can_rematch: bool = False
    can_rename: bool = False
    can_take_back: bool = False
    forfeits: bool = False
    can_share: bool = False
    sharing: bool = False
    sits_as: str | None = None
    can_call_at: int | None = None
    can_start_at: int | None = None
    can_claim: bool = False
    can_set_race: bool = False


class Room(Struct, frozen=True, omit_defaults=True, tag_field="type", tag=tag):
    """The room of the match `code`, sent after `follow_room`. `current` is its newest match, which
    the other fields describe. `wall` is the newest, from `code` on, that the host has moved to.
    `views` are the players who have a view link."""

    code: str
    current: str
    wall: str
    number: int
    phase: Phase
    seats: int
    members: tuple[RoomMember, ...]
    you: OwnPlace
    host: str | None = None
    host_online: bool | None = None
    locked: bool = False
    late_join: bool = False
    reactions: bool = True
    views: tuple[str, ...] = ()


class OpenMatch(Struct, frozen=True, omit_defaults=True):
    """One of your unfinished matches. `at` is the time of its last event, `round` is 0 in the
    lobby, and `host` says that you lead it. An `untouched` one is for one player, who has made no
    move and can leave it at no cost. A daily number never is: leaving it spends the day."""

    match: str
    at: int
    settings: Settings
    phase: Phase
    round: int
    players: int
    seat: Seat
    host: bool = False
    kind: Kind | None = None
    sealed_until: int | None = None
    untouched: bool = False
