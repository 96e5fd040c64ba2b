"""The archive in an SQLite file."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import OperationalError

from hotcold_server.archive.sql import dialect
from hotcold_server.archive.sql.answers import DatabaseError
from hotcold_server.archive.sql.dialect import ENGINE_OPTIONS, LOCK_SECONDS, transaction
from hotcold_server.archive.sql.stale_wal import set_aside_stale_wal


class Sqlite:
    def __init__(self, file: Path) -> None:
        set_aside_stale_wal(file)
        self._file, self._inode = file, 0
        url = URL.create("sqlite", database=str(file))
        self.engine = create_engine(url, connect_args={"timeout": LOCK_SECONDS}, **ENGINE_OPTIONS)
        event.listen(self.engine, "connect", _configure)

    def make_file(self) -> None:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _make_private(self._file)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        self._require_same_file()
        with self.engine.connect() as sql:
            yield sql

    @contextmanager
    def writing(self, patience: float = LOCK_SECONDS) -> Iterator[Connection]:
        with self._only_writer(patience) as sql, transaction(sql, "BEGIN IMMEDIATE"):
            yield sql

    def storable(self, text: str) -> str:
        return text.encode(errors="backslashreplace").decode()

    def size(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        with self.reading() as sql:
            return int(sql.exec_driver_sql(query).scalar_one())

    def purge(self) -> bool:
        with self._only_writer(LOCK_SECONDS) as sql:
            sql.exec_driver_sql("VACUUM")
            _wait_for_locks(sql, dialect.PURGE_SECONDS)
            busy, *_ = sql.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
            return not busy

    def look_for_damage(self, seconds: float) -> None:
        """Has SQLite check as much of the file as it can in that time."""
        stop_at = time.monotonic() + seconds
        with self.reading() as sql:
            driver = sql.connection.driver_connection
            assert driver
            driver.set_progress_handler(lambda: time.monotonic() > stop_at, 1000)
            try:
                verdict = sql.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
            except OperationalError:
                if time.monotonic() <= stop_at:
                    raise
                return
            finally:
                driver.set_progress_handler(None, 0)
        if verdict != "ok":
            raise DatabaseError("the file is damaged")

    @contextmanager
    def _only_writer(self, patience: float) -> Iterator[Connection]:
        """SQLite before 3.51.3 can lose a commit that meets another connection's checkpoint, and
        checkpoints run outside its own write lock. So all of hotcold's writers take turns at a
        second lock: an empty database, which works on any system and ends with its process."""
        lock = self._file.with_name(f"{self._file.name}.lock")
        self._require_same_file()
        _make_private(lock)
        with closing(sqlite3.connect(lock, timeout=patience, isolation_level=None)) as turn:
            turn.execute("PRAGMA journal_mode = OFF")
            turn.execute("BEGIN IMMEDIATE")
            with self.reading() as sql:
                _wait_for_locks(sql, patience)
                yield sql

    def _require_same_file(self) -> None:
        try:
            inode = self._file.stat().st_ino
        except FileNotFoundError:
            # SQLite would make an empty file, in the way of the one that is to be put back.
            raise DatabaseError("there is no such file") from None
        self._inode = self._inode or inode
        if inode != self._inode:
            # The open connections would go on writing to the old file, which has no name now.
            raise DatabaseError("the file was replaced while it was open, so restart this node")


def _configure(connection: sqlite3.Connection, _: object) -> None:
    # With a write-ahead log, somebody's long query holds up no write.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA fullfsync = ON")
    # Otherwise a log that the retention deletes could stay in the file's free pages.
    connection.execute("PRAGMA secure_delete = ON")


def _wait_for_locks(sql: Connection, seconds: float) -> None:
    sql.exec_driver_sql(f"PRAGMA busy_timeout = {round(seconds * 1000)}")


def _make_private(file: Path) -> None:
    # An existing file is not opened: closing any handle of it gives up this process's locks on it.
    if not file.exists():
        file.touch(mode=0o600)
