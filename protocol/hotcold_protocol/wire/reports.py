"""What is worked out from logs: listings, reviews and records. The docstrings are the reference."""

from typing import Literal

from msgspec import Struct

from hotcold_protocol.wire.calls import OwnTournament
from hotcold_protocol.wire.vocabulary import Kind, Mode, Settings, TableOutcome

Period = Literal["today", "all"]
Verdict = Literal["best", "good", "loose", "wasted"]
Luck = Literal["lucky", "even", "unlucky"]

Spread = tuple[tuple[int, int], ...]
"""(guesses, how many times), by guesses."""


class _Report(Struct, frozen=True, omit_defaults=True):
    pass


class Listing(_Report, frozen=True):
    """A public match that has not ended. `round` is 0 in the lobby, and `bots` of the `players`
    are programs."""

    match: str
    created_at: int
    settings: Settings
    players: int
    round: int
    joinable: bool
    bots: int = 0


class GuessReview(_Report, frozen=True):
    """One guess: how many numbers fitted every clue `before` and `after` it, and the `best`
    guess there. `verdict` and `accuracy` (0–100) judge the choice, `luck` what came of it, and
    `note` says both in a sentence. The choice `lost` so many guesses, on average, to the best."""

    value: int
    before: int
    after: int
    best: int
    verdict: Verdict
    accuracy: int
    luck: Luck
    note: str
    lost: float = 0


class PlayerReview(_Report, frozen=True):
    """One player's round. `accuracy` (0–100) is left out for one who never guessed. One who
    did not find the number was `short` of it by so many guesses of best play, on average."""

    player: str
    name: str
    found: bool
    guesses: tuple[GuessReview, ...]
    accuracy: int | None = None
    short: float = 0


class Review(_Report, frozen=True):
    """A finished round, judged. `exact` is false where a heuristic stood in for the solver, and
    `method` says which. Best play needs `par` guesses on average, spread over the secrets as in
    `best_spread`."""

    match: str
    round: int
    secret: int
    size: int
    exact: bool
    method: str
    players: tuple[PlayerReview, ...]
    par: float | None = None
    best_spread: Spread = ()


class Bests(_Report, frozen=True):
    """A player's rounds in one mode and range. `spread` counts the rounds that they found."""

    mode: Mode
    low: int
    high: int
    rounds: int
    found: int
    streak: int
    best_streak: int
    spread: Spread
    best_score: int | None = None
    fewest_guesses: int | None = None


class Played(_Report, frozen=True):
    """A finished match in a history. Others get `match` only if it was public. One that the
    player only `hosted` has the `rank` 0. A tournament's table has a `verdict` if that, and not its
    score, gave `rank` and `won`. Only an `AccuracyHistory` gives the `accuracy` (0–100)."""

    at: int
    mode: Mode
    low: int
    high: int
    players: int
    rounds: int
    rank: int
    won: bool
    rounds_found: int
    guesses: int
    public: bool
    score: int | None = None
    kind: Kind | None = None
    match: str | None = None
    hosted: bool = False
    verdict: TableOutcome | None = None
    accuracy: int | None = None


class AccuracyHistory(_Report, frozen=True):
    """Those of a player's last 100 matches that have an accuracy, oldest first. Ask again for
    the `pending` ones, which have yet to be worked out."""

    matches: tuple[Played, ...]
    pending: int = 0


class Rating(_Report, frozen=True):
    """Where a player stands on a mode's leaderboard: at `rank` of the `ranked` players. There is
    no `rank` until they have played `rounds_needed` more rounds."""

    mode: Mode
    rating: float
    rounds: int
    ranked: int
    rank: int | None = None
    rounds_needed: int = 0


class Profile(_Report, frozen=True):
    """A player's records and one page of history, newest first. Pass `more` as `before` for the
    next page. `ratings` are those of all time. `daily_guesses` are those of today's number once
    it is played, and 0 if it was not found. Only the player is given `tournaments`: those that
    ended in the time that this page covers."""

    player: str
    bot: bool
    matches: int
    bests: tuple[Bests, ...]
    daily_streak: int
    best_daily_streak: int
    history: tuple[Played, ...]
    name: str | None = None
    more: str | None = None
    ratings: tuple[Rating, ...] = ()
    daily_guesses: int | None = None
    tournaments: tuple[OwnTournament, ...] = ()


class Leader(_Report, frozen=True):
    """A row of a leaderboard. `rating` is in guesses a round, so lower is better."""

    rank: int
    player: str
    name: str
    rating: float
    rounds: int


class Leaderboard(_Report, frozen=True):
    """The best people, or the best bots, of one mode. `method` says in words who is ranked how.
    `own` is where the `player` of the request stands, if they have a round on this board."""

    mode: Mode
    period: Period
    bots: bool
    method: str
    leaders: tuple[Leader, ...]
    own: Rating | None = None


class DailyReport(_Report, frozen=True):
    """How people have done on today's number (`day` is YYYY-MM-DD, UTC)."""

    day: str
    ends_at: int
    spread: Spread
    missed: int
