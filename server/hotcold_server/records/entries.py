"""What a finished match adds to the records. It depends on the match's log and on nothing else."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from hotcold_protocol.rules.clock import DAY_MS
from hotcold_protocol.rules.codes import digest
from hotcold_protocol.rules.counting import counted_rounds, is_ranked, played_at
from hotcold_protocol.rules.state import Match, Player, Round
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Result, Standing
from hotcold_protocol.wire.reports import Played
from hotcold_protocol.wire.vocabulary import Mode
from hotcold_server.store import keys

LEAST_ROUNDS = 5
PRIOR_GUESSES = 8
MISS_GUESSES = 15
METHOD = (
    f"Average guesses a round, lowest first, from {LEAST_ROUNDS} rounds on. Everyone starts with "
    f"{LEAST_ROUNDS} rounds of {PRIOR_GUESSES} guesses, so luck fades and skill stays. A round "
    f"not found counts as {MISS_GUESSES}. Only rounds played alone count, at the mode's own "
    "range and assist, and no sprint or daily number."
)

GENERATIONS = keys.key(keys.RECORDS, "generations")
"""Which generation of the records is `live`, and which one a rebuild is `building`."""


class RecordKeys:
    """The keys of one generation. All share a tag, so one script can count a seat in whole."""

    ANY = keys.key(keys.RECORDS, "[0-9]*")

    def __init__(self, generation: int) -> None:
        self.prefix = keys.key(keys.RECORDS, generation, "")

    @staticmethod
    def generation_of(key: bytes) -> int:
        return int(key.split(b":")[2])

    def of_player(self, player: str, *part: str) -> str:
        return ":".join((f"{self.prefix}player:{player}", *part))

    def of_board(self, mode: Mode, day: int | None, bots: bool, part: str) -> str:
        period = "all" if day is None else day
        return f"{self.prefix}board:{mode}:{period}:{'bots' if bots else 'people'}:{part}"

    def of_day(self, day: int) -> str:
        return f"{self.prefix}daily:{day}"


class _Naming(Struct):
    name: str
    claim: str
    """The greatest claim names the player: the latest match in which they chose their name."""
    since: int


class _Bests(Struct, omit_defaults=True):
    boards: str
    totals: str
    wins: str
    losses: str
    runs: str
    board: str
    counts: dict[str, int]
    won: list[str]
    lost: list[str]
    score: int | None = None


class _Board(Struct):
    sums: str
    ranks: str
    rounds: int = 0
    cost: int = 0


class _Ranked(Struct):
    boards: list[_Board]
    least_rounds: int = LEAST_ROUNDS
    prior_cost: int = LEAST_ROUNDS * PRIOR_GUESSES


class _Daily(Struct):
    days: str
    spread: str
    day: int
    guesses: int
    """0 for a number that was not found."""


class Entry(Struct, omit_defaults=True):
    """One seat of one match, with the keys that it goes into."""

    history: str
    profile: str
    player: str
    stamp: str
    naming: _Naming
    bot: int
    played: str
    bests: _Bests | None = None
    ranked: _Ranked | None = None
    daily: _Daily | None = None

    def keys(self) -> list[str]:
        names = [self.history, self.profile]
        if bests := self.bests:
            names += (bests.boards, bests.totals, bests.wins, bests.losses, bests.runs)
        for board in self.ranked.boards if self.ranked else ():
            names += (board.sums, board.ranks)
        return names + ([self.daily.days, self.daily.spread] if self.daily else [])


_Rounds = list[tuple[Round, Result]]


def entries(state: Match, names: RecordKeys) -> Iterator[Entry]:
    """An entry for each seat that played a round, ghosts aside, and for a host who only hosted."""
    assert state.ended
    played = {player: rounds for player in state.seats if (rounds := _results(state, player))}
    for standing in state.ended.standings:
        seat = state.seats.get(standing.player)
        if seat and seat.id in played and not seat.ghost:
            yield _entry(state, seat, standing, played[seat.id], names)
    host = state.created.host
    if host and played and host not in played:
        yield _entry(state, Player(host, ""), Standing(host, 0, 0, 0, 0, 0), [], names)


def _results(state: Match, player: str) -> _Rounds:
    return [
        (round, result)
        for round in counted_rounds(state, player)
        for result in (round.ended.results if round.ended else ())
        if result.player == player
    ]


def _entry(
    state: Match, seat: Player, standing: Standing, rounds: _Rounds, names: RecordKeys
) -> Entry:
    ended, created, settings = state.ended, state.created, state.settings
    assert ended
    player, name = seat.id, state.own_name(seat.id)
    if seat.level:
        # The server's bots have a new id in each match, and one record for each level.
        player, name = f"bot-{seat.level}", f"{seat.level.title()} bot"
    # Others page through a history by its stamps, so a stamp must not lead to a code.
    origin = created.hidden.origin if created.hidden else state.code
    mark = digest("stamp", origin, seat.id)[:8]
    stamp = f"{ended.at:013d}{mark}"
    scores = [result.score for _, result in rounds if result.score is not None]
    line = Played(
        at=ended.at,
        mode=settings.mode,
        low=settings.low,
        high=settings.high,
        players=len(state.seats),
        rounds=len(rounds) or len(state.rounds),
        rank=standing.rank,
        won=seat.id in ended.winners,
        rounds_found=standing.rounds_found,
        guesses=sum(result.guesses for _, result in rounds),
        public=settings.public,
        score=sum(scores) if scores else None,
        kind=created.kind,
        match=state.code,
        hosted=not rounds,
    )
    history, profile = names.of_player(player, "history"), names.of_player(player)
    chosen = seat.id in state.seats and state.names_self(seat.id)
    naming = _Naming(name, f"{int(chosen)}{stamp}", created.at)
    entry = Entry(history, profile, player, stamp, naming, int(seat.bot), encode(line).decode())
    if created.sealed_until is not None:
        day, result = created.sealed_until // DAY_MS - 1, rounds[0][1]
        guesses = result.guesses if result.found else 0
        entry.daily = _Daily(names.of_player(player, "days"), names.of_day(day), day, guesses)
    elif rounds and created.kind != "ghost_race" and not settings.rules.reverse:
        entry.bests = _bests(state, seat, player, mark, rounds, names)
        entry.ranked = _ranked(state, seat, rounds, names)
    return entry


def _bests(
    state: Match, seat: Player, player: str, mark: str, rounds: _Rounds, names: RecordKeys
) -> _Bests:
    settings = state.settings
    board = f"{settings.mode}:{settings.low}:{settings.high}"
    totals, wins, losses, runs = (
        names.of_player(player, board, part) for part in ("totals", "wins", "losses", "runs")
    )
    counts = Counter(str(result.guesses) for _, result in rounds if result.found)
    counts["rounds"] = len(rounds)
    won: list[str] = []
    lost: list[str] = []
    for round, result in rounds:
        stamp = f"{played_at(state, round, seat.id):013d}{mark}{round.number:02d}"
        (won if result.found and result.rank == 1 else lost).append(stamp)
    score = max(result.score or 0 for _, result in rounds) or None
    boards = names.of_player(player, "boards")
    return _Bests(boards, totals, wins, losses, runs, board, dict(counts), won, lost, score)


def _ranked(state: Match, seat: Player, rounds: _Rounds, names: RecordKeys) -> _Ranked | None:
    settings = state.settings
    mode = settings.rules
    standard = (settings.low, settings.high, settings.assist) == (1, mode.high, mode.assist)
    if not standard or settings.format != "duel":
        return None
    boards: dict[int | None, _Board] = {}
    for round, result in rounds:
        if not is_ranked(state, round, seat.id):
            continue
        for day in (None, played_at(state, round, seat.id) // DAY_MS):
            parts = (names.of_board(settings.mode, day, seat.bot, of) for of in ("sums", "ranks"))
            board = boards.setdefault(day, _Board(next(parts), next(parts)))
            board.rounds += 1
            board.cost += min(result.guesses, MISS_GUESSES) if result.found else MISS_GUESSES
    return _Ranked(list(boards.values())) if boards else None
