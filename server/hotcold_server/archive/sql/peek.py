"""A look at an SQLite archive without SQLAlchemy, whose import would delay `hotcold play`."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from hotcold_server.archive.sql.answers import Stamps
from hotcold_server.archive.sql.stale_wal import set_aside_stale_wal


def stamps_in(file: Path) -> Stamps | None:
    """None if they cannot be had at once."""
    try:
        set_aside_stale_wal(file)
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True, timeout=0)) as database:
            for (stamps,) in database.execute("SELECT stamps FROM hotcold_store"):
                return dict(json.loads(stamps))
    except (sqlite3.Error, OSError):
        pass
    return None
