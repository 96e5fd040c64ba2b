"""Reading and writing the archive's tables. Each method is one short transaction."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Table, Text, bindparam, inspect, or_, select
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from hotcold_server.archive.copies import Copy, DatabaseError, Location, Packed, Size, Snapshot
from hotcold_server.archive.sql import dialects, tables
from hotcold_server.archive.sql.tables import FORMAT, Row, about, logs, matches, results
from hotcold_server.eventsourcing.stream import Version

_CODES = bindparam("codes", type_=Text(), expanding=True)
_READ = select(logs.c.code, logs.c.version, logs.c.events).where(logs.c.code.in_(_CODES))
_VERSIONS = select(logs.c.code, logs.c.version).where(logs.c.code.in_(_CODES))
_ABOUT = select(about)


class Database:
    def __init__(self, location: Location) -> None:
        self._file = file = location.file
        self._inode = 0
        with _errors_in_one_line():
            self._dialect = dialects.sqlite(file) if file else dialects.postgresql(location.url)

    def close(self) -> None:
        self._dialect.engine.dispose()

    def create(self) -> None:
        """Makes the tables, unless this is an archive already."""
        if self._file:
            with _errors_in_one_line():
                self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                # Not `touch`: closing any handle of a file gives up the process's locks on it.
                if not self._file.exists():
                    self._file.touch(mode=0o600)
        with self._writing() as sql:
            if not inspect(sql).has_table(about.name):
                # Without looking first, so that another program's table is an error, and is never
                # taken for ours.
                tables.metadata.create_all(sql, checkfirst=False)
                row = {"id": secrets.token_hex(8), "format": FORMAT, "deletions": 0, "logs": 0}
                sql.execute(about.insert(), row)

    def read(self, codes: Sequence[str]) -> dict[str, Packed]:
        with self._reading() as sql:
            rows = sql.execute(_READ, {"codes": codes})
            return {code: Packed(version, events) for code, version, events in rows}

    def snapshot(self, codes: Sequence[str]) -> Snapshot:
        with self._reading() as sql:
            return _snapshot(sql, codes)

    def write(self, copies: Sequence[Copy], seen: Snapshot) -> dict[str, Version]:
        """Stores the copies, and gives the versions of those that went in.

        One goes in only if the archive has of it what was `seen` before it was read from Redis. So
        a node that was slow never undoes a rematch, an erased name or a deletion.
        """
        by_code = {copy.summary.match: copy for copy in copies}
        packed = {code: Packed.of(copy.version, copy.payloads) for code, copy in by_code.items()}
        with self._writing() as sql:
            now = _snapshot(sql, list(by_code))
            if (now.archive, now.deletions) != (seen.archive, seen.deletions):
                return {}
            codes = [code for code in by_code if now.versions.get(code) == seen.versions.get(code)]
            replaced = _delete(sql, [code for code in codes if code in now.versions])
            _insert(sql, logs, [_log_row(by_code[code], packed[code]) for code in codes])
            # An offer of a ghost is only a pattern for races: nobody played it.
            summaries = [by_code[code].summary for code in codes]
            played = [summary for summary in summaries if summary.kind != "ghost_offer"]
            _insert(sql, matches, [tables.match_row(summary) for summary in played])
            _insert(sql, results, [row for each in played for row in tables.result_rows(each)])
            sql.execute(about.update().values(logs=about.c.logs + len(codes) - replaced))
        return {code: by_code[code].version for code in codes}

    def delete(self, codes: Sequence[str]) -> None:
        with self._writing() as sql:
            left = about.c.logs - _delete(sql, codes)
            sql.execute(about.update().values(logs=left, deletions=about.c.deletions + 1))

    def versions(self) -> dict[str, Version]:
        """Of every log."""
        with self._reading() as sql:
            return dict(sql.execute(select(logs.c.code, logs.c.version)).all())

    def ended_by(self, time: int) -> list[str]:
        """The matches that had ended by then and still have their logs, oldest first."""
        query = select(logs.c.code).where(logs.c.ended_at <= time).order_by(logs.c.ended_at)
        with self._reading() as sql:
            return list(sql.scalars(query))

    def newest(
        self, most: int, player: str, tournament: str, named: Callable[[str], bool] | None
    ) -> list[str]:
        """The matches that ended last. With `named`, only those of this player or tournament, or
        with a seat whose name it takes: SQLite cannot fold the case of most letters."""
        query = select(matches.c.code).order_by(matches.c.ended_at.desc()).limit(most)
        with self._reading() as sql:
            if named is not None:
                names = [*filter(named, sql.scalars(select(results.c.name).distinct()))]
                # Written into the statement, since there may be more than it can have parameters.
                among = bindparam("names", names, Text(), expanding=True, literal_execute=True)
                theirs = or_(results.c.player == player, results.c.name.in_(among))
                seats = select(results.c.code).where(theirs)
                its = or_(matches.c.host == player, matches.c.tournament == tournament)
                query = query.where(or_(matches.c.code.in_(seats), its))
            return list(sql.scalars(query))

    def size(self) -> Size:
        with self._reading() as sql:
            if not inspect(sql).has_table(about.name):
                return Size()
            count = sql.execute(_ABOUT).one().logs
            return Size(count, sql.exec_driver_sql(self._dialect.size).scalar_one())

    def purge(self) -> None:
        with self._reading() as sql:
            for statement in self._dialect.purge:
                sql.exec_driver_sql(statement)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with _errors_in_one_line():
            if self._file:
                self._require_same_file(self._file)
            with self._dialect.engine.connect() as sql:
                yield sql

    def _require_same_file(self, file: Path) -> None:
        try:
            inode = file.stat().st_ino
        except FileNotFoundError:
            # SQLite would make an empty one, in the way of the one that is to be put back.
            raise DatabaseError("there is no such file") from None
        self._inode = self._inode or inode
        if inode != self._inode:
            # The open connections would go on writing to the old one, which has no name.
            raise DatabaseError("the file was replaced while it was open, so restart this node")

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        """After an error, the pool rolls back as it takes the connection back."""
        with self._reading() as sql:
            sql.exec_driver_sql(self._dialect.begin_writing)
            yield sql
            sql.exec_driver_sql("COMMIT")


@contextmanager
def _errors_in_one_line() -> Iterator[None]:
    try:
        yield
    except (SQLAlchemyError, OSError) as error:
        # Later lines may quote a row.
        cause = error.orig if isinstance(error, DBAPIError) else error
        raise DatabaseError(str(cause).partition("\n")[0]) from None


def _snapshot(sql: Connection, codes: Sequence[str]) -> Snapshot:
    facts = sql.execute(_ABOUT).one()
    if facts.format > FORMAT:
        raise DatabaseError(f"it is in format {facts.format}, of a newer hotcold")
    versions = dict(sql.execute(_VERSIONS, {"codes": codes}).all())
    return Snapshot(facts.id, facts.deletions, versions)


def _log_row(copy: Copy, packed: Packed) -> Row:
    summary = copy.summary
    assert summary.result
    ended_at = None if copy.expired else summary.result.ended_at
    return {"code": summary.match, "ended_at": ended_at, **packed._asdict()}


def _insert(sql: Connection, table: Table, rows: list[Row]) -> None:
    if rows:
        sql.execute(table.insert(), rows)


def _delete(sql: Connection, codes: Sequence[str]) -> int:
    """Takes the matches out of every table, and says how many had a log."""
    if not codes:
        return 0
    for table in (results, matches):
        sql.execute(table.delete().where(table.c.code.in_(codes)))
    return sql.execute(logs.delete().where(logs.c.code.in_(codes))).rowcount
