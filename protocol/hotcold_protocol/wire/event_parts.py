"""The structs that stand inside a match's events. The docstrings are the protocol reference."""

from msgspec import Struct

from hotcold_protocol.wire.vocabulary import Unranked


class Result(Struct, frozen=True, omit_defaults=True):
    """One player's round. `score` is for scored modes; `closest` for one who guessed and missed."""

    player: str
    found: bool
    guesses: int
    rank: int
    score: int | None = None
    closest: int | None = None


class Standing(Struct, frozen=True, omit_defaults=True):
    """One player's match. `guesses` and `time_ms` add up the rounds that they found. One who
    `left` a race is placed below those who stayed, and one who is `unranked` last. Neither can
    win."""

    player: str
    rank: int
    rounds_found: int
    rounds_won: int
    guesses: int
    time_ms: int
    unranked: Unranked | None = None
    left: bool = False


class Tally(Struct, frozen=True):
    """Matches that a player has won earlier in a run of rematches."""

    player: str
    wins: int


class Member(Struct, frozen=True, omit_defaults=True):
    """Somebody who has played in a room, or was `removed` from it. A seat may be `held` for them.
    Their name was given by the host if `named`, and changed by themselves if `renamed`."""

    player: str
    name: str
    wins: int = 0
    held: bool = False
    removed: bool = False
    named: bool = False
    renamed: bool = False
    bot: bool = False


class RoomRecord(Struct, frozen=True, omit_defaults=True):
    """What a rematch inherits from the matches before it. It is the room's `number`-th match. The
    `creator` can always take the room back. `views` are the players who have a view link."""

    number: int
    members: tuple[Member, ...]
    locked: bool = False
    creator: str | None = None
    views: tuple[str, ...] = ()


class TableOf(Struct, frozen=True, omit_defaults=True):
    """Makes a match a table of a `tournament`. Only its `players` can sit. It has no host and no
    rematch, and closes if it has not begun after `wait_ms`. An `own_pace` table has one player,
    and stays open until the match's `sealed_until`."""

    tournament: str
    players: tuple[str, ...]
    wait_ms: int
    own_pace: bool = False


class Number(Struct, frozen=True, omit_defaults=True):
    """One number of an `own_pace` race. Its `secret` and `salt` are left out until the close."""

    commitment: str
    secret: int | None = None
    salt: str | None = None


class Ghost(Struct, frozen=True, omit_defaults=True):
    """Whose round a ghost replays, and its guesses as (the player's time, value). Neither
    that `player` nor the `maker` of the link can race it."""

    source: str
    round: int
    player: str
    moves: tuple[tuple[int, int], ...]
    maker: str | None = None


class Invitation(Struct, frozen=True):
    """Enough to check an invitation, and for the creator's token to derive it again."""

    salt: str
    digest: str


class Guest(Struct, frozen=True):
    """Somebody who was invited by `name`, and what their invitation is derived and checked from."""

    name: str
    salt: str
    digest: str


class ViewKey(Struct, frozen=True):
    """Enough to check a view link, and for the token of the `player` who made it to derive it."""

    player: str
    salt: str
    digest: str


class Hidden(Struct, frozen=True, omit_defaults=True):
    """What a match is created with and no viewer is ever sent."""

    # Identifies the request that opened the match. A retry has the same origin, while another
    # request that happens to get the same code has not.
    origin: str
    secret: int | None = None
    ghost: Ghost | None = None
    invitation: Invitation | None = None
    # Only in a rematch from hotcold 0.1: who had been removed, and who had been given a name.
    barred: tuple[str, ...] = ()
    named: tuple[str, ...] = ()
    # How many matches in a row, just before this one, the room's host never came to.
    missed_by_host: int = 0
    views: tuple[ViewKey, ...] = ()
    guests: tuple[Guest, ...] = ()
    # At an own-pace table: the race's numbers, one for each round.
    numbers: tuple[Number, ...] = ()
