"""The archive in PostgreSQL."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from psycopg import Connection as Driver
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, create_engine, event

from hotcold_server.archive.sql import dialect
from hotcold_server.archive.sql.dialect import ENGINE_OPTIONS, LOCK_SECONDS, transaction

# A node that freezes in a transaction loses it, and so holds up no other for long.
_BEGIN = f"""
BEGIN ISOLATION LEVEL READ COMMITTED;
SET LOCAL lock_timeout = '{{patience}}s';
SET LOCAL idle_in_transaction_session_timeout = '{LOCK_SECONDS // 2}s';
SELECT set_config('synchronous_commit', 'on', true)
WHERE current_setting('synchronous_commit') = 'off';
SELECT pg_advisory_xact_lock(hashtext('hotcold'))
"""

# With these, a server that has vanished frees the threads that were waiting for it.
_PATIENCE = {
    "connect_timeout": "5",
    "tcp_user_timeout": "20000",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
}

_OLDER_TRANSACTIONS = """
SELECT count(*) FROM pg_stat_activity
WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
AND age(backend_xmin) > age(%s::xid8::xid)
"""

_TABLES = ("logs", "tournament_logs", "matches", "results")


class Postgresql:
    def __init__(self, url: str) -> None:
        # A statement that the driver has prepared cannot be several, as `_BEGIN` is.
        ours = {"prepare_threshold": None, "client_encoding": "utf8"}
        options = {**_PATIENCE, **conninfo_to_dict(url), **ours}
        self.engine = create_engine(
            "postgresql+psycopg://", connect_args=options, pool_pre_ping=True, **ENGINE_OPTIONS
        )
        self._codec = "ascii"
        event.listen(self.engine, "connect", self._learn_encoding)

    def reading(self) -> AbstractContextManager[Connection]:
        return self.engine.connect()

    @contextmanager
    def writing(self, patience: float = LOCK_SECONDS) -> Iterator[Connection]:
        with self.reading() as sql, transaction(sql, _BEGIN.format(patience=patience)):
            yield sql

    def storable(self, text: str) -> str:
        return text.encode(self._codec, "backslashreplace").decode(self._codec)

    def size(self) -> int:
        sizes = " + ".join(f"pg_total_relation_size('{name}')" for name in _TABLES)
        with self.reading() as sql:
            return int(sql.exec_driver_sql(f"SELECT {sizes}").scalar_one())

    def purge(self) -> bool:
        """VACUUM succeeds without a word even if it must keep rows for an older transaction."""
        with self.reading() as sql:
            now = sql.exec_driver_sql("SELECT pg_current_xact_id()::text").scalar_one()
            give_up_at = time.monotonic() + dialect.PURGE_SECONDS
            while sql.exec_driver_sql(_OLDER_TRANSACTIONS, (now,)).scalar_one():
                if time.monotonic() > give_up_at:
                    return False
                time.sleep(0.05)
            sql.exec_driver_sql(f"VACUUM {', '.join(_TABLES)}")
        return True

    def _learn_encoding(self, connection: Driver, _: object) -> None:
        """Python's tables agree with PostgreSQL's for the encodings of one byte a letter. Of any
        other but UTF-8, only ASCII is relied on."""
        name = connection.info.parameter_status("server_encoding") or ""
        if name in ("UTF8", "SQL_ASCII"):
            self._codec = "utf-8"
        elif name.startswith(("LATIN", "WIN")):
            self._codec = name.replace("WIN", "cp")
