"""Reading and writing the archive's tables. Each method that writes is one short transaction."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from sqlite3 import Error as SqliteError

from sqlalchemy import Connection, Table, Text, bindparam, false, inspect, or_, select
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from hotcold_server.archive.copies import Copy, Packed
from hotcold_server.archive.location import Location
from hotcold_server.archive.sql import tables, tournaments
from hotcold_server.archive.sql.answers import DatabaseError, Erasure, Inventory, Size, Stamps
from hotcold_server.archive.sql.dialect import Dialect
from hotcold_server.archive.sql.sqlite import Sqlite
from hotcold_server.archive.sql.tables import Row, about, erasures, logs, matches, results, store
from hotcold_server.eventsourcing.stream import EMPTY, RawLog, Version

PROBE_SECONDS = 3
DAMAGE_SECONDS = 5

_CODES = bindparam("codes", type_=Text(), expanding=True)
_READ = select(logs.c.code, logs.c.version, logs.c.events).where(logs.c.code.in_(_CODES))
_VERSIONS = select(logs.c.code, logs.c.version).where(logs.c.code.in_(_CODES))
_ID, _ABOUT, _STORE = select(about.c.id), select(about), select(store)


class Database:
    def __init__(self, location: Location) -> None:
        self._dialect: Dialect
        if location.file:
            self._dialect = Sqlite(location.file)
        else:
            # Imported here, since an archive in SQLite must work on a machine with no libpq.
            from hotcold_server.archive.sql.postgresql import Postgresql

            self._dialect = Postgresql(location.url)

    def close(self) -> None:
        self._dialect.engine.dispose()

    def inventory(self, codes: Sequence[str]) -> Inventory | None:
        """None for a database that has no archive in it."""
        with self._dialect.reading() as sql:
            schema = inspect(sql)
            if not schema.has_table(about.name):
                return None
            return _inventory(sql, codes, schema.has_table(store.name))

    def create(self, id: str, owner: str) -> None:
        """Makes the tables, unless this is an archive already."""
        if isinstance(self._dialect, Sqlite):
            self._dialect.make_file()
        with self._dialect.writing() as sql:
            if not inspect(sql).has_table(about.name):
                # Without `checkfirst`, another program's table is an error, and is never taken
                # for ours.
                tables.metadata.create_all(sql, checkfirst=False)
                _insert(
                    sql, about, [{"id": id, "format": tables.FORMAT, "deletions": 0, "logs": 0}]
                )
                owner = self._dialect.storable(owner)
                _insert(sql, store, [{"owner": owner, "stamps": "{}", "probes": 0}])

    def claim(self, seen: Inventory, id: str, owner: str | None, first_stamps: Stamps) -> None:
        """Records the archive's id and owner. One of hotcold 0.2 gains the tables that it lacks."""
        with self._dialect.writing() as sql:
            _require_id(sql, seen.archive)
            if not inspect(sql).has_table(store.name):
                lacking = [store, erasures, tables.tournament_logs]
                tables.metadata.create_all(sql, lacking, checkfirst=False)
                _insert(sql, store, [{"stamps": json.dumps(first_stamps), "probes": 0}])
            sql.execute(about.update().values(id=id))
            if owner:
                sql.execute(store.update().values(owner=self._dialect.storable(owner)))

    def read(self, id: str, codes: Sequence[str]) -> dict[str, Packed]:
        with self._dialect.reading() as sql:
            _require_id(sql, id)
            rows = sql.execute(_READ, {"codes": codes})
            return {code: Packed(version, events) for code, version, events in rows}

    def write(self, copies: Sequence[Copy], seen: Inventory, stamps: Stamps) -> dict[str, Version]:
        """Stores the copies, and gives the versions of those that went in.

        A copy goes in only if the archive still has what was `seen` before Redis was read. So a
        node that was slow never undoes a rematch, an erased name or a deletion.
        """
        by_code = {copy.summary.match: copy for copy in copies}
        log_rows = {code: tables.log_row(copy) for code, copy in by_code.items()}
        with self._dialect.writing() as sql:
            now = _inventory(sql, list(by_code))
            if (now.archive, now.fence) != (seen.archive, seen.fence):
                return {}
            codes = [code for code in by_code if now.versions.get(code) == seen.versions.get(code)]
            replaced = _delete(sql, [code for code in codes if code in now.versions])
            _insert(sql, logs, [log_rows[code] for code in codes])
            # An offer of a ghost is only a pattern for races: nobody played it.
            summaries = [by_code[code].summary for code in codes]
            played = [summary for summary in summaries if summary.kind != "ghost_offer"]
            _insert(sql, matches, [tables.match_row(summary) for summary in played])
            storable = self._dialect.storable
            _insert(sql, results, [r for one in played for r in tables.result_rows(one, storable)])
            sql.execute(about.update().values(logs=about.c.logs + len(codes) - replaced))
            _raise_stamps(sql, now, stamps)
        return {code: by_code[code].version for code in codes}

    def tournaments(self, id: str, codes: Sequence[str] | None) -> dict[str, Version]:
        with self._dialect.reading() as sql:
            _require_id(sql, id)
            return tournaments.versions(sql, codes)

    def read_tournament(self, id: str, code: str) -> RawLog | None:
        with self._dialect.reading() as sql:
            _require_id(sql, id)
            return tournaments.read(sql, code)

    def write_tournament(
        self, news: RawLog, had: Version, whole: bool, seen: Inventory, stamps: Stamps
    ) -> bool:
        """Adds events to a copy, or puts a `whole` log in its place, if it is still as it `had`
        been before Redis was read."""
        with self._dialect.writing() as sql:
            now, has = _inventory(sql, ()), tournaments.versions(sql, [news.code])
            overtaken = has.get(news.code, EMPTY) != had
            if overtaken or (now.archive, now.fence) != (seen.archive, seen.fence):
                return False
            if whole:
                tournaments.delete(sql, [news.code])
            tournaments.add(sql, news)
            _raise_stamps(sql, now, stamps)
        return True

    def drop_tournaments(self, id: str, codes: Sequence[str]) -> None:
        with self._dialect.writing() as sql:
            _require_id(sql, id)
            tournaments.delete(sql, codes)
            sql.execute(about.update().values(deletions=about.c.deletions + 1))

    def erase(self, id: str, done: Sequence[Erasure], stamps: Stamps) -> None:
        """Notes the erasures, takes deleted games out of every table, and moves the fence."""
        with self._dialect.writing() as sql:
            _require_id(sql, id)
            sql.execute(erasures.delete().where(erasures.c.subject.in_([e.subject for e in done])))
            _insert(sql, erasures, [erasure._asdict() for erasure in done])
            games = [erasure.subject for erasure in done if erasure.kind == "game"]
            tournaments.delete(sql, games)
            left = about.c.logs - _delete(sql, games)
            sql.execute(about.update().values(logs=left, deletions=about.c.deletions + 1))
            _raise_stamps(sql, _inventory(sql, ()), stamps)

    def erasures(self) -> list[Erasure]:
        with self._dialect.reading() as sql:
            return [Erasure(*row) for row in sql.execute(select(erasures))]

    def versions(self, after: str, most: int) -> dict[str, Version]:
        """A page of all the logs, in the order of their codes."""
        query = select(logs.c.code, logs.c.version).where(logs.c.code > after)
        with self._dialect.reading() as sql:
            return dict(sql.execute(query.order_by(logs.c.code).limit(most)).all())

    def ended_by(self, time: int) -> list[str]:
        """The matches that had ended by then and still have their logs, oldest first."""
        query = select(logs.c.code).where(logs.c.ended_at <= time).order_by(logs.c.ended_at)
        with self._dialect.reading() as sql:
            return list(sql.scalars(query))

    def last_daily(self, since: int) -> str | None:
        """Of the daily tries that have ended since then, the one that began last."""
        recent = matches.c.kind == "daily", matches.c.ended_at >= tables.utc(since)
        query = select(matches.c.code).where(*recent).order_by(matches.c.created_at.desc())
        with self._dialect.reading() as sql:
            return sql.scalars(query.limit(1)).first()

    def newest(
        self, most: int, player: str, tournament: str, named: Callable[[str], bool] | None
    ) -> list[str]:
        """The matches that ended last. With `named`, only those of this player or tournament, or
        with a seat whose name it accepts: SQLite cannot fold the case of most letters."""
        query = select(matches.c.code).order_by(matches.c.ended_at.desc()).limit(most)
        with self._dialect.reading() as sql:
            if named is not None:
                player, tournament = map(self._dialect.storable, (player, tournament))
                stored = sql.scalars(select(results.c.name).distinct())
                names = [name for name in stored if named(name) or named(_unescaped(name))]
                # Written into the statement, since there may be more than it can have parameters.
                among = bindparam("names", names, Text(), expanding=True, literal_execute=True)
                theirs = or_(results.c.player == player, results.c.name.in_(among))
                seats = select(results.c.code).where(theirs)
                its = or_(matches.c.host == player, matches.c.tournament == tournament)
                query = query.where(or_(matches.c.code.in_(seats), its))
            return list(sql.scalars(query))

    def size(self) -> Size:
        with self._dialect.reading() as sql:
            count = sql.execute(_ABOUT).one().logs
        return Size(count, self._dialect.size())

    def probe(self, thorough: bool) -> None:
        """Raises unless each table can be read and written, and a commit reaches the disk."""
        with self._dialect.writing(PROBE_SECONDS) as sql:
            for table in (logs, tables.tournament_logs, matches, results):
                sql.execute(select(table.c.code).limit(1)).all()
                sql.execute(table.insert().from_select(list(table.c), select(table).where(false())))
            sql.execute(store.update().values(probes=store.c.probes + 1))
        if thorough and isinstance(self._dialect, Sqlite):
            self._dialect.look_for_damage(DAMAGE_SECONDS)

    def purge(self) -> bool:
        return self._dialect.purge()


@contextmanager
def errors_in_one_line() -> Iterator[None]:
    """Turns any failure into a `DatabaseError`. A driver's later lines may quote a row."""
    try:
        yield
    except (SQLAlchemyError, SqliteError, OSError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        raise DatabaseError(str(cause).partition("\n")[0]) from None


def _inventory(sql: Connection, codes: Sequence[str], has_store: bool = True) -> Inventory:
    facts = sql.execute(_ABOUT).one()
    if facts.format > tables.FORMAT:
        raise DatabaseError(f"it is in format {facts.format}, of a newer hotcold")
    versions = dict(sql.execute(_VERSIONS, {"codes": codes}).all())
    if not has_store:
        return Inventory(facts.id, None, None, facts.deletions, versions)
    row = sql.execute(_STORE).one()
    owner = row.owner and _unescaped(row.owner)
    return Inventory(facts.id, owner, json.loads(row.stamps), facts.deletions, versions)


def _require_id(sql: Connection, id: str) -> None:
    if sql.scalars(_ID).one() != id:
        raise DatabaseError("it was replaced, or another store has adopted it")


def _raise_stamps(sql: Connection, now: Inventory, stamps: Stamps) -> None:
    had = now.stamps or {}
    raised = had | {tag: max(stamp, had.get(tag, 0)) for tag, stamp in stamps.items()}
    sql.execute(store.update().values(stamps=json.dumps(raised)))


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


def _unescaped(text: str) -> str:
    """Undoes `Dialect.storable`."""
    escape = r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})"
    return re.sub(escape, lambda found: chr(int(found[0][2:], 16)), text)
