"""The rows of `tournament_logs`. Each function runs inside its caller's transaction."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from hotcold_server.archive.copies import Packed
from hotcold_server.archive.sql.tables import tournament_logs as table
from hotcold_server.eventsourcing.stream import RawLog, Version, reach

EVENTS_PER_ROW = 5000


def versions(sql: Connection, codes: Sequence[str] | None) -> dict[str, Version]:
    """How far each of these copies has got, or each of all."""
    if codes is None:
        codes = sql.scalars(select(table.c.code).distinct()).all()
    last = select(table.c.version).order_by(table.c.seq.desc()).limit(1)
    found = {code: sql.scalars(last.where(table.c.code == code)).first() for code in codes}
    return {code: version for code, version in found.items() if version}


def read(sql: Connection, code: str) -> RawLog | None:
    """None also if a row is missing, or its bytes have changed on disk."""
    rows = sql.execute(select(table).where(table.c.code == code).order_by(table.c.seq)).all()
    payloads: list[bytes] = []
    for row in rows:
        if (part := Packed(row.version, row.events).unpack(code)) is None:
            return None
        payloads += part.payloads
    whole = rows and len(payloads) == reach(rows[-1].version)[1]
    return RawLog(code, payloads, rows[-1].version) if whole else None


def add(sql: Connection, news: RawLog) -> None:
    code, payloads, version = news
    first = reach(version)[1] - len(payloads) + 1
    for start in range(0, len(payloads), EVENTS_PER_ROW):
        packed = Packed.of(RawLog(code, payloads[start : start + EVENTS_PER_ROW], version))
        sql.execute(table.insert(), {"code": code, "seq": first + start, **packed._asdict()})


def delete(sql: Connection, codes: Sequence[str]) -> None:
    sql.execute(table.delete().where(table.c.code.in_(codes)))
