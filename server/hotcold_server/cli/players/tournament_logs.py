"""What export and verify do with a tournament's log."""

import asyncio

from hotcold_protocol.analysis.export.logfile import read_log
from hotcold_protocol.analysis.tournaments.logfile import read_tournament_log
from hotcold_protocol.analysis.tournaments.tables import results_csv, standings_csv
from hotcold_protocol.analysis.tournaments.verify import Claim, Wrong, check_log, check_table
from hotcold_protocol.analysis.verify import Verification
from hotcold_protocol.analysis.wording import counted
from hotcold_protocol.client.address import DEFAULT_SERVER
from hotcold_protocol.client.fetch import fetch
from hotcold_protocol.client.tournament import tournament_target
from hotcold_protocol.rules.identity.codes import is_code
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.tournaments.evolve import fold
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments.events import TournamentEvent
from hotcold_server.cli.common import Failure, server_or_own
from hotcold_server.cli.players.logs import is_file

_AT_ONCE = 8


def export_tournament(source: str, data: bytes, table: str | None, comma: bool) -> bytes:
    """The log as it came, or with a `table` that table as CSV."""
    events = _read(source, data)
    if table not in (None, "standings", "results"):
        raise Failure(f"A tournament's tables are standings and results, and {table} is a match's.")
    if table == "results":
        return results_csv(events, comma)
    return standings_csv(fold(events), comma) if table else data


async def verify_tournament(source: str, data: bytes, server: str | None) -> Verification:
    """`rounds` counts the tables that were checked against their matches."""
    events, checked = _read(source, data), []
    target = None if is_file(source) else tournament_target(source)
    named = target.server if target and target.server else server
    try:
        claims = check_log(events)
        async with server_or_own(None if named == DEFAULT_SERVER else named) as (url, _):
            for start in range(0, len(claims), _AT_ONCE):
                batch = claims[start : start + _AT_ONCE]
                logs = await asyncio.gather(*(_match_log(url, claim) for claim in batch))
                checked += [_check(claim, log) for claim, log in zip(batch, logs, strict=True)]
    except Wrong as wrong:
        return Verification(False, sum(checked), wrong.seq, str(wrong))
    if checked and not any(checked):
        advice = " Name the server where it was played, with --server." * is_file(source)
        message = f"The log follows the rules, but {url} has none of its matches.{advice}"
        return Verification(False, 0, None, message)
    state = fold(events)
    # A server sends all that there is, but a file may have lost its end. A ladder needs none.
    if is_file(source) and not state.ended and state.settings.system != "ladder":
        message = (
            f"Event {state.seq + 1} is missing: the log stops before the tournament's end. It was "
            "cut off, or saved while play was going on. Nothing before that is wrong."
        )
        return Verification(False, sum(checked), state.seq + 1, message)
    return Verification(True, sum(checked), None, _summary(state, checked))


def _read(source: str, data: bytes) -> list[TournamentEvent]:
    try:
        return read_tournament_log(data.decode("utf-8-sig", errors="replace"))
    except ValueError as error:
        raise Failure(f"{source}: {error}") from None


async def _match_log(server: str, claim: Claim) -> bytes | None:
    """None if the server no longer has the match."""
    if not is_code(claim.code):
        raise Wrong(claim.ended.seq, f"Table {claim.table.number} has no match's code.")
    while True:
        try:
            return await fetch(server, f"/api/matches/{claim.code}/events")
        except Refusal as refusal:
            if refusal.code == "no_such_match":
                return None
            if refusal.code != "rate_limited":
                raise
        await asyncio.sleep(0.5)


def _check(claim: Claim, log: bytes | None) -> bool:
    if log is not None:
        try:
            check_table(claim, read_log(log.decode(errors="replace")).events)
        except ValueError as error:
            raise Wrong(claim.ended.seq, f"Match {claim.code}: {error}") from None
    return log is not None


def _summary(state: Tournament, checked: list[bool]) -> str:
    scope = f"{counted(state.seq, 'event')} of tournament {harmless(state.code)[:16]}"
    said = [f"Verified: {scope} follow the rules, with every pairing and standing."]
    if done := sum(checked):
        said.append(f"The results of {counted(done, 'table')} follow from verified matches.")
    if gone := checked.count(False):
        said.append(f"Not checked: {counted(gone, 'table')} that the server no longer has.")
    if state.own_pace and not state.ended:
        said.append("Its numbers and tables are sealed until it closes, so they are not checked.")
    elif not state.ended:
        said.append("It has not ended yet.")
    return " ".join(said)
