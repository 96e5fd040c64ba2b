"""All that differs between SQLite and PostgreSQL."""

import sqlite3
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import URL, Engine, create_engine, event, make_url

from hotcold_server.archive.copies import THREADS

LOCK_SECONDS = 30


class Dialect(NamedTuple):
    engine: Engine
    """It commits each statement by itself, unless `begin_writing` has run."""
    begin_writing: str
    """Opens a transaction that has the archive to itself, and whose commit is on disk."""
    size: str
    purge: tuple[str, ...]
    """Drops deleted rows from the disk, as far as that can be done with readers at work."""


# A node that freezes in a transaction loses it, and so holds up no other for long.
_BEGIN_POSTGRESQL = f"""
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL lock_timeout = '{LOCK_SECONDS}s';
SET LOCAL idle_in_transaction_session_timeout = '{LOCK_SECONDS // 2}s';
SELECT set_config('synchronous_commit', 'on', true)
WHERE current_setting('synchronous_commit') = 'off';
SELECT pg_advisory_xact_lock(hashtext('hotcold'))
"""

# So that a server that has vanished frees the threads that were waiting for it.
_PATIENCE = {
    "connect_timeout": "5",
    "tcp_user_timeout": "20000",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
}

# An error must not repeat a statement's parameters, which hold logs and names.
_OPTIONS: dict[str, Any] = {
    "isolation_level": "AUTOCOMMIT",
    "hide_parameters": True,
    "pool_size": THREADS,
    "pool_use_lifo": True,
}


def sqlite(file: Path) -> Dialect:
    url = URL.create("sqlite", database=str(file))
    engine = create_engine(url, connect_args={"timeout": LOCK_SECONDS}, **_OPTIONS)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # With a write-ahead log, somebody's long query holds up no write.
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")

    size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return Dialect(engine, "BEGIN IMMEDIATE", size, ("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"))


def postgresql(given: str) -> Dialect:
    url = make_url(given)
    url = url.set(drivername="postgresql+psycopg", query={**_PATIENCE, **url.query})
    # A statement that the driver has prepared cannot be several, as `_BEGIN_POSTGRESQL` is.
    arguments = {"prepare_threshold": None, "client_encoding": "utf8"}
    engine = create_engine(url, connect_args=arguments, pool_pre_ping=True, **_OPTIONS)
    size = " + ".join(
        f"pg_total_relation_size('{name}')" for name in ("logs", "matches", "results")
    )
    return Dialect(engine, _BEGIN_POSTGRESQL, f"SELECT {size}", ("VACUUM logs, matches, results",))
