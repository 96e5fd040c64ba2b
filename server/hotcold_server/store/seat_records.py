"""What one seat of a finished match adds to the records. The retention stores this in place of the
match's log, so these fields are a stored format."""

from msgspec import Struct

from hotcold_protocol.wire.vocabulary import Mode


class Naming(Struct):
    name: str
    claim: str
    """Of a player's matches, the one with the greatest claim gives their name. It is "1" if they
    chose the name and else "0", and then the match's stamp."""
    since: int
    """When the match began. A name from before its owner was forgotten is not stored."""


class Rounds(Struct, omit_defaults=True):
    """What a seat adds to a player's bests in one `board`, which is a mode and a range."""

    board: str
    counts: dict[str, int]
    """The `rounds`, and for each count of guesses how many were found with it."""
    won: list[str]
    lost: list[str]
    """A stamp for each round. Stamps sort by time, which is how streaks are worked out."""
    score: int | None = None


class Ranked(Struct):
    """What a seat adds to one leaderboard: that of a `day`, or with None that of all time."""

    mode: Mode
    day: int | None
    rounds: int = 0
    cost: int = 0


class Daily(Struct):
    day: int
    guesses: int
    """0 for a number that was not found."""


class SeatRecord(Struct, omit_defaults=True):
    """One seat of one match. `played` is its line in the history, where `stamp` is its place."""

    player: str
    stamp: str
    naming: Naming
    bot: bool
    played: str
    bests: Rounds | None = None
    ranked: tuple[Ranked, ...] = ()
    daily: Daily | None = None
    first: bool = False
    """Whether this is the seat that counts its match among those of the day."""
    hosted: bool = False
    """Whether they only hosted, and so are not among the players of the day."""
    verdict_seq: int = 0
    """The event in which a tournament last changed this table's result, if one has."""
