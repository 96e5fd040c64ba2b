"""A whole run: seat everyone, play for a time, wait for the last answers, and leave."""

import asyncio
import gc
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from time import perf_counter
from typing import Protocol

from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import FixedRate, Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.report import Report
from hotcold_clients.load.table import Table

_OPENING_AT_ONCE = 50


class Party(Protocol):
    """Anything with sockets to open and close, such as a table."""

    async def open(self) -> None: ...
    async def close(self) -> None: ...


async def load(
    servers: Sequence[str],
    *,
    matches: int,
    seats: int,
    rate: float,
    seconds: float,
    patience: float = 10,
) -> Report:
    """Plays `matches` at once at `rate` guesses a second in all, or flat out if that is 0.

    Stops early at the first problem. Raises `OSError` if the players cannot be seated.
    """
    meter, pace = Meter(patience), FixedRate(rate) if rate else Pace()
    tables = [Table(servers, Shape(seats), pace, meter, number) for number in range(matches)]
    async with present(tables):
        meter.restart()
        pace.start()
        try:
            await meter.run_for(seconds)
            pace.stop()
            drained = await meter.until(lambda: not meter.owed and not pace.behind())
        finally:
            never_sent = pace.give_up()
        elapsed = perf_counter() - meter.began
        if not drained and not meter.problems:
            meter.problem(f"Guesses still had no answer or no clue {patience:g} s after the end.")
            # What they have waited so far is less than the truth, but nearer to it than nothing.
            in_flight = [player.in_flight for table in tables for player in table.players]
            for due in (*filter(None, in_flight), *never_sent):
                meter.to_answer.record(due)
    return Report(
        sockets=matches * seats,
        seconds=round(elapsed, 3),
        asked_rate=rate,
        rate=round(meter.guesses / elapsed, 1),
        guesses=meter.guesses,
        rounds=meter.rounds,
        matches=meter.matches,
        resent=meter.resent,
        answer_ms=meter.to_answer.percentiles(),
        rival_ms=meter.to_rival.percentiles(),
        problems=dict(meter.problems),
    )


@asynccontextmanager
async def present(parties: Sequence[Party]) -> AsyncIterator[None]:
    """Opens them all, and closes them all whatever happens."""
    try:
        await _a_few_at_once(party.open for party in parties)
        # A garbage collection here would pass for a stall of the server. Players make no cycles.
        gc.disable()
        yield
    finally:
        gc.enable()
        await asyncio.gather(*(party.close() for party in parties))


async def _a_few_at_once(jobs: Iterable[Callable[[], Awaitable[None]]]) -> None:
    """Thousands of connections at once would overflow the server's listen queue."""
    remaining = iter(jobs)
    failures: list[OSError] = []

    async def work() -> None:
        # After a failure the jobs under way still finish, so that their matches can be left.
        while not failures and (job := next(remaining, None)):
            try:
                await job()
            except OSError as error:
                failures.append(error)

    await asyncio.gather(*(work() for _ in range(_OPENING_AT_ONCE)))
    if failures:
        raise failures[0]
