"""A backup that is put in the place of an SQLite file may lie beside that file's write-ahead log.

SQLite does not notice. It applies the old log's pages to the backup, and ruins it.
"""

import os
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

_READERS_LOCK = (510, 0x40000002)
"""The length and start of the bytes that each open connection keeps locked, in SQLite's format."""

_looked_at: set[Path] = set()


def set_aside_stale_wal(file: Path) -> None:
    """Call it before opening the file. A log is moved only if the file is damaged with it and sound
    without it, so one that a crash has left is never lost."""
    # Only once: closing any handle of the file gives up the locks of this process's connections.
    if sys.platform == "win32" or file in _looked_at:
        return
    import fcntl

    _looked_at.add(file)
    wal, index = (file.with_name(f"{file.name}-{ending}") for ending in ("wal", "shm"))
    with suppress(FileNotFoundError):
        folder = os.open(file.parent, os.O_RDONLY)
        try:
            # Nodes that start together take turns.
            fcntl.flock(folder, fcntl.LOCK_EX)
            # Checking a large file is slow, and needless unless it changed after the last commit.
            suspect = wal.stat().st_size and file.stat().st_ctime_ns >= wal.stat().st_mtime_ns
            if suspect and not _is_open(file) and _is_sound_only_without_its_wal(file):
                wal.replace(wal.with_name(f"{wal.name}.stale"))
                index.unlink(missing_ok=True)
        finally:
            os.close(folder)


def _is_open(file: Path) -> bool:
    import fcntl

    try:
        with file.open("r+b") as handle:
            fcntl.lockf(handle, fcntl.LOCK_EX | fcntl.LOCK_NB, *_READERS_LOCK)
    except OSError:
        return True
    return False


def _is_sound_only_without_its_wal(file: Path) -> bool:
    # Neither of these ways of opening it writes to it.
    return _is_sound(file, "mode=ro") is False and _is_sound(file, "immutable=1") is True


def _is_sound(file: Path, how: str) -> bool | None:
    """None if SQLite could not look."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?{how}", uri=True)) as sql:
            return bool(sql.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        return False if error.sqlite_errorname.startswith("SQLITE_CORRUPT") else None
