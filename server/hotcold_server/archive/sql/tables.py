"""The archive's tables. Stored games and people's queries depend on them, so they only ever gain.

`matches` and `results` are made from a summary, so they hold nothing that a spectator was not
shown. `logs` and `tournament_logs` are as secret as a dump.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_server.archive.copies import Copy, Packed
from hotcold_server.store.deleted import is_deleted

FORMAT = 1
"""Raise it only if an older hotcold must not write here. A new table is no reason."""

Row = dict[str, Any]

metadata = MetaData()

# One row. `deletions` is `Inventory.fence`, and `logs` counts the rows of that table.
about = Table(
    "hotcold_archive",
    metadata,
    Column("id", Text, primary_key=True),
    Column("format", Integer, nullable=False),
    Column("deletions", BigInteger, nullable=False),
    Column("logs", BigInteger, nullable=False),
)

# One row, on the store that the archive belongs to. `stamps` is a JSON object. `probes` counts the
# writes that were made only to see that writing works.
store = Table(
    "hotcold_store",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False, default=1),
    Column("owner", Text),
    Column("stamps", Text, nullable=False),
    Column("probes", BigInteger, nullable=False),
)

# Each is an `Erasure`. They are carried out again on a Redis that has gone back to before them.
erasures = Table(
    "hotcold_erasures",
    metadata,
    Column("kind", Text, nullable=False),
    Column("subject", Text, primary_key=True),
    Column("at", BigInteger, nullable=False),
)

# `events` is the stream's entries, one to a line, compressed with zlib. A log that the retention
# has reduced to its results has no `ended_at`.
logs = Table(
    "logs",
    metadata,
    Column("code", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("ended_at", BigInteger, index=True),
    Column("events", LargeBinary, nullable=False),
)

# A tournament's `events` from `seq` on, packed as in `logs`. Its last row has the log's `version`.
tournament_logs = Table(
    "tournament_logs",
    metadata,
    Column("code", Text, primary_key=True),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("version", Text, nullable=False),
    Column("events", LargeBinary, nullable=False),
)

matches = Table(
    "matches",
    metadata,
    Column("code", Text, primary_key=True),
    Column("created_at", DateTime, nullable=False),
    Column("ended_at", DateTime, nullable=False, index=True),
    Column("reason", Text, nullable=False),
    Column("kind", Text),
    Column("mode", Text, nullable=False),
    Column("format", Text, nullable=False),
    Column("low", BigInteger, nullable=False),
    Column("high", BigInteger, nullable=False),
    Column("rounds", Integer, nullable=False),
    Column("players", Integer, nullable=False),
    Column("public", Boolean, nullable=False),
    Column("host", Text),
    Column("tournament", Text),
    sqlite_with_rowid=False,
)

results = Table(
    "results",
    metadata,
    Column("code", Text, primary_key=True),
    Column("player", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("bot", Boolean, nullable=False),
    Column("ghost", Boolean, nullable=False),
    Column("rank", Integer, nullable=False),
    Column("won", Boolean, nullable=False),
    Column("rounds_found", Integer, nullable=False),
    Column("rounds_won", Integer, nullable=False),
    Column("guesses", Integer, nullable=False),
    Column("time_ms", BigInteger, nullable=False),
    Index("ix_results_player", "player"),
    sqlite_with_rowid=False,
)


def log_row(copy: Copy) -> Row:
    assert copy.summary.result
    ended_at = None if is_deleted(copy.payloads[0]) else copy.summary.result.ended_at
    return {"code": copy.summary.match, "ended_at": ended_at, **Packed.of(copy)._asdict()}


def match_row(summary: MatchSummary) -> Row:
    settings, result = summary.settings, summary.result
    assert result
    return {
        "code": summary.match,
        "created_at": utc(summary.created_at),
        "ended_at": utc(result.ended_at),
        "reason": result.reason,
        "kind": summary.kind,
        "mode": settings.mode,
        "format": settings.format,
        "low": settings.low,
        "high": settings.high,
        "rounds": summary.round,
        "players": len(summary.players),
        "public": settings.public,
        "host": summary.host,
        "tournament": summary.tournament,
    }


def result_rows(summary: MatchSummary, storable: Callable[[str], str]) -> list[Row]:
    assert summary.result
    seats = {seat.player: seat for seat in summary.players}
    return [
        {
            "code": summary.match,
            "player": row.player,
            "name": storable(row.name),
            "bot": seat.bot,
            "ghost": seat.ghost,
            "rank": row.rank,
            "won": row.won,
            "rounds_found": row.rounds_found,
            "rounds_won": row.rounds_won,
            "guesses": row.guesses,
            "time_ms": row.time_ms,
        }
        for row in summary.result.standings
        if (seat := seats.get(row.player))
    ]


def utc(milliseconds: int) -> datetime:
    """With no time zone, which SQLite lacks. So a query gives the same days on both."""
    return datetime(1970, 1, 1) + timedelta(milliseconds=milliseconds)
