"""What a match's viewers are told beside its log. The docstrings are the protocol reference.

Clients take an unknown message with `match`, `seq` and `at` for an event, so none has all three.
"""

from typing import Literal

from msgspec import Struct

from hotcold_protocol.wire.events import Standing
from hotcold_protocol.wire.reports import Luck, Verdict
from hotcold_protocol.wire.vocabulary import Direction, Ranges, Reaction, Temperature, Trend, tag


class Beat(Struct, frozen=True, omit_defaults=True, gc=False):
    """One move on the stage, `ms` into its round. `left` numbers still fit all of the player's
    clues, and lie within `fits`. With no `value`, the guess is hidden from this viewer. `ahead`
    names up to three who lead after it, best first, and `says` is commentary."""

    ms: int
    player: str
    guesses: int
    status: Literal["playing", "found", "out", "resigned"]
    value: int | None = None
    direction: Direction | None = None
    temperature: Temperature | None = None
    trend: Trend | None = None
    fits: Ranges | None = None
    left: int | None = None
    verdict: Verdict | None = None
    luck: Luck | None = None
    ahead: tuple[str, ...] = ()
    says: str | None = None


class Pace(Struct, frozen=True):
    """How to play a finished round back. `waits_ms` has the wait before each beat, and then the
    one before the secret. Divide each by 1 + `hurry` × the rounds that are waiting their turn. The
    result then stays for `result_ms`, however many are waiting."""

    waits_ms: tuple[int, ...]
    result_ms: int
    hurry: float


class Stage(Struct, frozen=True, omit_defaults=True, tag_field="type", tag=tag):
    """A round of the match `code`, with a lane for each of its `players`. A `live` one adds its
    `beats` to the `first` that you have. A finished one is whole, lasted `ms`, and has the
    `standings` after it, its `result`, the `outlook` for the match, and the `pace` to play it at.
    A sentence names a player as `{PLAYER}`, for the client to fill in."""

    code: str
    round: int
    low: int
    high: int
    size: int
    players: tuple[str, ...]
    beats: tuple[Beat, ...]
    live: bool = False
    first: int = 0
    ms: int | None = None
    secret: int | None = None
    winners: tuple[str, ...] = ()
    standings: tuple[Standing, ...] = ()
    result: str | None = None
    outlook: str | None = None
    pace: Pace | None = None


class PlayerSummary(Struct, frozen=True, omit_defaults=True):
    """One player's match. They needed `gap` more guesses than the player whom they are set
    `against`, or than best play if that is left out. The gap is `skill` plus `luck`, and `note`
    says so, unless `too_few` guesses were made. `pace_ms` is their mean time for a guess."""

    player: str
    guesses: int
    gap: float
    skill: float
    luck: float
    note: str
    against: str | None = None
    accuracy: int | None = None
    pace_ms: int | None = None
    too_few: bool = False


class Summary(Struct, frozen=True, omit_defaults=True):
    """Why a match went as it did. `players` run by rank. `exact` is as in a review, and a
    sentence names a player as on the stage."""

    sentence: str
    exact: bool
    players: tuple[PlayerSummary, ...]


class Reacted(Struct, frozen=True, omit_defaults=True):
    """A reaction that was sent `count` times, by a `player` or the host, or else by spectators."""

    reaction: Reaction
    count: int
    player: str | None = None


class Crowd(Struct, frozen=True, omit_defaults=True, tag_field="type", tag=tag):
    """How many `watchers` the match `code` has, who neither play nor host, and the `reactions`
    since the last such message. It is sent after `follow_room`."""

    code: str
    watchers: int = 0
    reactions: tuple[Reacted, ...] = ()


class Band(Struct, frozen=True, omit_defaults=True):
    """A guess of this temperature is from `near` to `far` away. The coldest has no `far`."""

    temperature: Temperature
    near: int
    far: int | None = None
