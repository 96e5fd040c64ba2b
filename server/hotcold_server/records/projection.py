"""The records projection: what a finished match adds to histories, bests and leaderboards."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.game.counting import (
    MISS_GUESSES,
    counted_rounds,
    counts_for_bests,
    has_standard_rules,
    is_ranked,
    played_at,
)
from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.state import Match, Player, Round
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import Result, Standing
from hotcold_protocol.wire.reports import Played
from hotcold_server.logs import log
from hotcold_server.records.writing import Records
from hotcold_server.store.match_logs import MatchLog
from hotcold_server.store.seat_records import Daily, Naming, Ranked, Rounds, SeatRecord

_Rounds = list[tuple[Round, Result]]


class RecordsProjection:
    name = "records"

    def __init__(self, records: Records) -> None:
        self._records = records

    async def apply(self, matches: Sequence[MatchLog]) -> None:
        seats = seat_records(match.state for match in matches)
        await self._records.count(seats, await self._records.generations())


def seat_records(states: Iterable[Match]) -> Iterator[SeatRecord]:
    for state in states:
        try:
            seats = list(_seats(state))
        except Exception:
            # Raising would keep every later match out of the records too.
            log.exception("projection_failed", projection="records", match=state.code)
            continue
        if seats:
            seats[0].first = True
        yield from seats


def _seats(state: Match) -> Iterator[SeatRecord]:
    """A record for each seat that played a round, ghosts aside, and for a host who only hosted."""
    assert state.ended
    played = {player: rounds for player in state.seats if (rounds := _results(state, player))}
    for standing in state.ended.standings:
        seat = state.seats.get(standing.player)
        if seat and seat.id in played and not seat.ghost:
            yield _record(state, seat, standing, played[seat.id])
    host = state.created.host
    if host and played and host not in played:
        yield _record(state, Player(host, ""), Standing(host, 0, 0, 0, 0, 0), [])


def _results(state: Match, player: str) -> _Rounds:
    return [
        (round, result)
        for round in counted_rounds(state, player)
        for result in (round.ended.results if round.ended else ())
        if result.player == player
    ]


def _record(state: Match, seat: Player, standing: Standing, rounds: _Rounds) -> SeatRecord:
    ended, created, settings = state.ended, state.created, state.settings
    assert ended
    player, name = seat.id, state.own_name(seat.id)
    if seat.level:
        # The server's bots have a new id in each match, and one record for each level.
        player, name = f"bot-{seat.level}", f"{seat.level.title()} bot"
    # Anybody who pages through a history sees its stamps, so none may reveal an unlisted code.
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
        rounds=settings.rounds if state.own_pace else len(rounds) or len(state.rounds),
        rank=standing.rank,
        won=seat.id in ended.winners,
        rounds_found=standing.rounds_found,
        guesses=sum(result.guesses for _, result in rounds),
        public=settings.public,
        score=sum(scores) if scores else None,
        kind=created.kind,
        match=state.code,
        hosted=not rounds,
        verdict=state.verdict.how if state.verdict else None,
    )
    chosen = seat.id in state.seats and state.names_self(seat.id)
    naming = Naming(name, f"{int(chosen)}{stamp}", created.at)
    record = SeatRecord(player, stamp, naming, seat.bot, encode(line).decode(), hosted=line.hosted)
    record.verdict_seq = state.verdict.seq if state.verdict else 0
    if state.own_pace:
        # Another identity may have shown the player the numbers, so they set no best either.
        return record
    if created.sealed_until is not None:
        day, result = created.sealed_until // DAY_MS - 1, rounds[0][1]
        record.daily = Daily(day, result.guesses if result.found else 0)
    elif rounds and created.kind != "ghost_race" and not settings.rules.reverse:
        record.bests = _bests(state, standing, mark, rounds)
        record.ranked = _ranked(state, seat, rounds)
    return record


def _bests(state: Match, standing: Standing, mark: str, played: _Rounds) -> Rounds | None:
    settings, player = state.settings, standing.player
    rounds = [(round, result) for round, result in played if counts_for_bests(state, round, player)]
    if not rounds:
        return None
    counts = Counter(str(result.guesses) for _, result in rounds if result.found)
    counts["rounds"] = len(rounds)
    won: list[str] = []
    lost: list[str] = []
    for round, result in rounds:
        stamp = f"{played_at(state, round, player):013d}{mark}{round.number:02d}"
        (won if result.found and result.rank == 1 else lost).append(stamp)
    if standing.left:
        # To walk out ends a streak, even between two rounds. No round has the number 99.
        lost.append(f"{state.departures[player].at:013d}{mark}99")
    score = max(result.score or 0 for _, result in rounds) or None
    return Rounds(f"{settings.mode}:{settings.low}:{settings.high}", dict(counts), won, lost, score)


def _ranked(state: Match, seat: Player, rounds: _Rounds) -> tuple[Ranked, ...]:
    settings = state.settings
    if not has_standard_rules(settings):
        return ()
    boards: dict[int | None, Ranked] = {}
    for round, result in rounds:
        if not is_ranked(state, round, seat.id):
            continue
        for day in (None, played_at(state, round, seat.id) // DAY_MS):
            board = boards.setdefault(day, Ranked(settings.mode, day))
            board.rounds += 1
            board.cost += min(result.guesses, MISS_GUESSES) if result.found else MISS_GUESSES
    return tuple(boards.values())
