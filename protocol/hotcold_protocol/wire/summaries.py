"""A match in brief, for programs that want its result. The docstrings are the reference."""

from msgspec import Struct

from hotcold_protocol.wire.events import Result
from hotcold_protocol.wire.vocabulary import Kind, Outcome, Reason, Settings, TableOutcome, Unranked


class _Part(Struct, frozen=True, omit_defaults=True):
    pass


class SeatSummary(_Part, frozen=True):
    """Who has a seat. `guest` is their place, from 0, in the `players` that the match was opened
    for. One who `left` after the start stays in the standings."""

    player: str
    name: str
    bot: bool = False
    ghost: bool = False
    left: bool = False
    guest: int | None = None


class RoundSummary(_Part, frozen=True):
    """A round that has ended. A daily number has no `secret` until its day ends."""

    round: int
    winners: tuple[str, ...]
    results: tuple[Result, ...]
    secret: int | None = None
    outcome: Outcome | None = None


class Placing(_Part, frozen=True):
    """One seat's result. The other fields are those of a `Standing`."""

    player: str
    name: str
    rank: int
    won: bool
    rounds_found: int
    rounds_won: int
    guesses: int
    time_ms: int
    unranked: Unranked | None = None
    left: bool = False


class MatchResult(_Part, frozen=True):
    """How a match ended. `winners` are ids, and `winner_names` their names: none if nobody won,
    and several after a tie. `standings` run by rank, then seat. A tournament's table has a
    `verdict` if that, and not its score, gave the winners and ranks. In a `walkover`, the winner
    is the only player left."""

    ended_at: int
    reason: Reason
    winners: tuple[str, ...]
    winner_names: tuple[str, ...]
    standings: tuple[Placing, ...]
    verdict: TableOutcome | None = None
    walkover: bool = False


class MatchSummary(_Part, frozen=True):
    """A match as a spectator knows it. `round` is 0 in the lobby. It has a `result` once it has
    `ended`, and `next` once somebody has asked for a rematch. A table names its `tournament`."""

    match: str
    ended: bool
    created_at: int
    round: int
    players: tuple[SeatSummary, ...]
    settings: Settings
    rounds: tuple[RoundSummary, ...] = ()
    host: str | None = None
    kind: Kind | None = None
    tournament: str | None = None
    next: str | None = None
    result: MatchResult | None = None


class HeldSeat(_Part, frozen=True):
    """A seat that is held for `name`. The first identity to join with its `invitation` has it.
    The `link` carries the invitation, so give it to that player alone. With `name_refused`, the
    name that was asked for has a blocked word, and `name` is a made-up one."""

    name: str
    invitation: str
    link: str
    name_refused: bool = False


class OpenedMatch(_Part, frozen=True):
    """A new match, with its `seats` in the order of `players`. Anybody can watch at `link`. The
    `invitation` of an `invite_only` match is for the seats that are not held."""

    match: str
    link: str
    seats: tuple[HeldSeat, ...]
    invitation: str | None = None
