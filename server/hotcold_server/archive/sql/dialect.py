"""What the archive needs of a database. sqlite.py and postgresql.py each provide it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

from sqlalchemy import Connection, Engine

from hotcold_server.archive.sql.threads import THREADS

# Each statement commits by itself, outside `writing`. An error must not repeat a statement's
# parameters, which hold logs and names.
ENGINE_OPTIONS: dict[str, Any] = {
    "isolation_level": "AUTOCOMMIT",
    "hide_parameters": True,
    "pool_size": THREADS,
    "pool_use_lifo": True,
}

LOCK_SECONDS = 30
PURGE_SECONDS = 5.0
"""How long a purge waits for other programs to end the transactions that still see old rows."""


class Dialect(Protocol):
    engine: Engine

    def reading(self) -> AbstractContextManager[Connection]: ...

    def writing(self, patience: float = LOCK_SECONDS) -> AbstractContextManager[Connection]:
        """A transaction that has the archive to itself, and whose commit is on disk."""

    def storable(self, text: str) -> str:
        """The text, with an escape for each letter that the database's encoding lacks."""

    def size(self) -> int: ...

    def purge(self) -> bool:
        """Drops deleted rows from the disk. False if a reader's transaction keeps them there."""


@contextmanager
def transaction(sql: Connection, begin: str) -> Iterator[Connection]:
    """After an error, the pool rolls back as it takes the connection back."""
    sql.exec_driver_sql(begin)
    yield sql
    sql.exec_driver_sql("COMMIT")
