"""A tournament as flat CSV tables, for spreadsheets and pandas."""

from collections.abc import Iterable, Mapping

from hotcold_protocol.analysis.export.tables import Cell, write_csv
from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.showing.own_pace import OwnPaceOverview, Sight
from hotcold_protocol.rules.tournaments.state import Pairing, Table, Tournament
from hotcold_protocol.rules.tournaments.view import Overview
from hotcold_protocol.wire.tournaments import events as e
from hotcold_protocol.wire.tournaments.reports import EntrantRow, Progress

STANDING_COLUMNS = """tournament rank player name bot champion status wins draws losses byes points
tiebreak rating provisional""".split()  # noqa: SIM905
RESULT_COLUMNS = """tournament pairing round player_1 name_1 player_2 name_2 how winner rounds_1
rounds_2 guesses_1 guesses_2 rating_1 rating_2 match decided_unix winner_name unrated""".split()  # noqa: SIM905
OWN_PACE_COLUMNS = "rank player name bot status found guesses accuracy".split()  # noqa: SIM905

_Result = tuple[e.PairingDecided, Pairing, Table | None]


def standings_csv(state: Tournament, decimal_comma: bool = False, sight: Sight = "anyone") -> bytes:
    """A row for each entrant, best first. Only an own-pace race differs by `sight`."""
    champion = state.ended.champion if state.ended else None
    if state.own_pace:
        standings = OwnPaceOverview(state).standings(sight)
        own = ((state.code, *_own_cells(row), row.player == champion) for row in standings)
        return write_csv(["tournament", *OWN_PACE_COLUMNS, "champion"], own, decimal_comma)
    rows = (
        (
            state.code,
            row.rank,
            row.player,
            row.name,
            row.bot,
            row.player == champion,
            "entered" if row.status in ("waiting", "playing") else row.status,
            row.wins,
            row.draws,
            row.losses,
            row.byes,
            None if row.points is None else float(row.points),
            None if row.tiebreak is None else float(row.tiebreak),
            row.rating,
            None if row.rating is None else row.provisional,
        )
        for row in Overview(state).standings()
    )
    return write_csv(STANDING_COLUMNS, rows, decimal_comma)


def progress_csv(progress: Progress, decimal_comma: bool = False) -> bytes:
    """A row for each entrant of each race of a run."""
    rows = (
        (race.number, race.tournament, race.opened_at // 1000, *_own_cells(row))
        for race in progress.races
        for row in race.standings
    )
    return write_csv(["race", "tournament", "opened_unix", *OWN_PACE_COLUMNS], rows, decimal_comma)


def _own_cells(row: EntrantRow) -> tuple[Cell, ...]:
    ended = "finished" if row.finished else "unfinished"
    status = {"playing": "started", "out": ended}.get(row.status, row.status)
    score = (row.own.found, row.own.guesses, row.own.accuracy) if row.own else (None, None, None)
    return row.rank or None, row.player, row.name, row.bot, status, *score


def results_csv(events: Iterable[e.TournamentEvent], decimal_comma: bool = False) -> bytes:
    """A row for each decided pairing, in the order of deciding. A ruling replaces its row."""
    state: Tournament | None = None
    rows: dict[int, _Result] = {}
    for event in events:
        state = evolve(state, event)
        if isinstance(event, e.TableRuled):
            rows.pop(state.tables[event.table].pairing, None)
        elif isinstance(event, e.PairingCancelled):
            rows.pop(event.pairing, None)
        elif isinstance(event, e.PairingDecided) and state.pairings[event.pairing].players:
            pairing = state.pairings[event.pairing]
            rows[event.pairing] = event, pairing, state.last_table(pairing)
    # The names are those of the end, so that each player has one, as in the standings.
    names = state.labels() if state else {}
    cells = (_result_row(*result, names) for result in rows.values())
    return write_csv(RESULT_COLUMNS, cells, decimal_comma)


def _result_row(
    decided: e.PairingDecided, pairing: Pairing, table: Table | None, names: Mapping[str, str]
) -> list[Cell]:
    score = table.result.score if table and table.result and not table.set_aside else None
    who: list[Cell] = [cell for one in pairing.players for cell in (one, names[one])]
    neither = None, None
    return [
        decided.tournament,
        pairing.number,
        pairing.round or None,
        *(*who, *neither)[:4],
        decided.how,
        decided.winner,
        *(score.rounds if score else neither),
        *(score.guesses if score and score.guesses else neither),
        *([round(change.after.mu) for change in decided.ratings] or neither),
        table.code if table else None,
        decided.at // 1000,
        names.get(decided.winner or ""),
        decided.unrated if pairing.round == 0 else None,
    ]
