"""Checks a tournament in two steps: its own log against the rules, then each table against its
match. The caller fetches the matches in between, so a ladder's are never all in memory."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from hotcold_protocol.analysis.checking.difference import difference, type_of
from hotcold_protocol.analysis.checking.referee import Objection
from hotcold_protocol.analysis.tournaments.referee import replayed
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.game.clock import IDLE_MS
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.room.openings import Opening
from hotcold_protocol.rules.state import Match
from hotcold_protocol.rules.tournaments.running.tables import (
    own_result,
    table_opening,
    table_result,
    verdict_to_tell,
)
from hotcold_protocol.rules.tournaments.state import Table
from hotcold_protocol.wire.events import AnyEvent, TableDecided
from hotcold_protocol.wire.tournaments.events import (
    TableEnded,
    TableOpened,
    TableResult,
    TournamentEnded,
    TournamentEvent,
)


class Wrong(Exception):
    """Event `seq` of the tournament is wrong or missing. The message says how."""

    def __init__(self, seq: int, message: str) -> None:
        super().__init__(message)
        self.seq = seq


class Claim(NamedTuple):
    """What a tournament's log says of the match with this `code`."""

    code: str
    table: Table
    """As it was when its match ended."""
    opening: Opening
    ended: TableEnded
    ruled: Table
    """As it was when its match was last told what it counts for."""
    may_close_at: int = 0
    """From when an own-pace table could be closed unfinished."""


def check_log(events: Sequence[TournamentEvent]) -> list[Claim]:
    """Checks every pairing, ruling, rating and rank, and gives what is left to check in matches."""
    claims: dict[int, Claim] = {}
    opened: dict[str, int] = {}
    over = any(isinstance(event, TournamentEnded) for event in events)
    try:
        for state, event in replayed(events):
            if state and state.own_pace and not over:
                # Until the end, an export does not say which matches the tables are.
                continue
            if isinstance(event, TableOpened):
                if opened.setdefault(event.code, event.table) != event.table:
                    raise Objection(event.seq, f"its match is that of table {opened[event.code]}")
            elif state and isinstance(event, TableEnded):
                table = state.tables[event.table]
                if state.own_pace and event.result.own is None:
                    # Its match was deleted or damaged, so it counts for nothing.
                    continue
                first = Claim(table.code or "", table, table_opening(state, table), event, table)
                if not table.conceded_by:
                    closed_at = state.closed.at if state.closed else state.closes_at
                    first = first._replace(may_close_at=min(closed_at, state.closes_at))
                claims[table.number] = claims.get(table.number, first)._replace(ruled=table)
    except Objection as objection:
        seq, why = objection.seq, harmless(objection.why).removesuffix(".")
        what = f"({type_of(events[seq - 1])}) is wrong" if seq <= len(events) else "is missing"
        raise Wrong(seq, f"Event {seq} {what}: {why}.") from None
    return list(claims.values())


def check_table(claim: Claim, events: Sequence[AnyEvent]) -> None:
    """Checks the table's match by its own rules, and that it gives the result that was claimed."""
    if why := _fault(claim, events):
        where = f"table {claim.table.number}, match {harmless(claim.code)[:16]}"
        raise Wrong(claim.ended.seq, f"Event {claim.ended.seq} ({where}) is wrong: {why}")


def _fault(claim: Claim, events: Sequence[AnyEvent]) -> str | None:
    checked = verify(events, whole=True)
    if not checked.ok:
        return f"its match does not follow the rules. {checked.message}"
    match, opening = fold(events), claim.opening
    if (match.code, match.created.table) != (claim.code, opening.table):
        return "that match is not this tournament's table for these two players."
    if match.settings != opening.settings:
        return "that match was not played with the tournament's settings."
    if match.own_pace:
        return _own_pace_fault(claim, match)
    ended = claim.ended
    result = table_result(claim.table, match, ended.result.outages)
    if why := difference(
        ended, TableEnded(ended.tournament, ended.seq, ended.at, ended.table, result)
    ):
        return f"{harmless(why)} for that match."
    unexplained = result.how == "forfeit" or (result.interrupted and not result.outages)
    if unexplained and not claim.table.conceded_by and _closed_early(match, events, result):
        return "that match was closed while its players still had time."
    return _verdict_fault(claim, events)


def _own_pace_fault(claim: Claim, match: Match) -> str | None:
    """The accuracy decides nothing, and a later solver may differ, so it is taken on trust."""
    assert match.ended
    for round, number in zip(match.rounds, claim.opening.hidden.numbers, strict=False):
        if round.started and round.started.commitment != number.commitment:
            return f"its round {round.number} was not played on the race's number."
    if match.ended.reason != "completed" and match.ended.at < claim.may_close_at:
        return "that match was closed while its player still had time."
    if match.ended.reason == "completed" and match.ended.at >= (claim.opening.sealed_until or 0):
        return "that match went on after the race had closed."
    ended, own = claim.ended, claim.ended.result.own
    result = own_result(match, own.accuracy if own else None)
    why = difference(ended, replace(ended, result=result))
    return why and f"{harmless(why)} for that match."


def _verdict_fault(claim: Claim, events: Sequence[AnyEvent]) -> str | None:
    # The match may have been fetched after a ruling that this log is too old to have.
    as_of = claim.ruled.changed_seq
    match = fold(one for one in events if not isinstance(one, TableDecided) or one.as_of <= as_of)
    due, told = verdict_to_tell(claim.ruled, claim.ended.result, match), match.verdict
    if (due and (due.how, due.winner)) != (told and (told.how, told.winner)):
        return "that match does not hold the verdict that the tournament gave."
    return None


def _closed_early(match: Match, events: Sequence[AnyEvent], result: TableResult) -> bool:
    assert match.ended and match.created.table
    if match.departures:
        return False
    if match.round is None:
        return match.ended.at < match.created.at + match.created.table.wait_ms
    last_play = max((event.at for event in events if event.at < match.ended.at), default=match.at)
    return not result.absent and match.ended.at < last_play + IDLE_MS
