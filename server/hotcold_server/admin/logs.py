"""Matches and tournaments as the admin commands see them: two categories of one kind of log."""

from collections.abc import AsyncIterator, Sequence
from functools import reduce
from itertools import groupby
from typing import Any

from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.errors import Damaged
from hotcold_server.eventsourcing.store import read_logs
from hotcold_server.eventsourcing.stream import Category, Log, RawLog
from hotcold_server.matches.news import match_entries
from hotcold_server.players.directory import Entry
from hotcold_server.store.deleted import LogDeleted, is_deleted
from hotcold_server.store.erasing import Stored
from hotcold_server.store.match_logs import MATCHES, remains_of
from hotcold_server.store.tournament_logs import TOURNAMENTS
from hotcold_server.tournaments.news import tournament_entries

AnyLog = Log[Any, Any]
"""A match's or a tournament's."""


def category_of(code: str) -> Category[Any, Any, Any]:
    return TOURNAMENTS if is_tournament_code(code) else MATCHES


async def raw_logs(store: ArchivingStore, codes: Sequence[str]) -> AsyncIterator[RawLog | Damaged]:
    for category, some in groupby(codes, category_of):
        async for raw in read_logs(store, category, list(some)):
            yield raw


async def decoded(raw: RawLog | Damaged) -> Stored | None:
    """None for an empty stream. It raises `Damaged` or `Newer` for one that cannot be read."""
    if isinstance(raw, Damaged):
        raise raw
    if raw.payloads and is_deleted(raw.payloads[0]):
        return remains_of(raw)
    return await category_of(raw.code).fold_log(raw)


def folded(code: str, events: Sequence[Any]) -> Any:
    return reduce(category_of(code).decider.evolve, events, None)


def directory_entries(log: Stored, now: int) -> list[Entry]:
    """What a log puts in its players' lists and calls."""
    if isinstance(log, LogDeleted):
        return []
    if isinstance(log.state, Match):
        return [entry for entry in match_entries(log.state) if entry.keep_until > now]
    return tournament_entries(log.state)


def code_of(log: Stored) -> str:
    return log.match if isinstance(log, LogDeleted) else str(log.state.code)


def created_at(log: Stored) -> int | None:
    """This tells two games with one code apart. It is None for one that an operator deleted."""
    if isinstance(log, LogDeleted):
        return log.summary.created_at if log.summary else None
    return int(log.events[0].at)
