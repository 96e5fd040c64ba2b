"""A match as flat CSV tables, for spreadsheets and pandas. What the log hides stays empty."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from hotcold_protocol.analysis.review.accuracy import accuracies, judged_guesses
from hotcold_protocol.analysis.review.review import mean_accuracy
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.game.ranges import count
from hotcold_protocol.rules.game.ranking import standings
from hotcold_protocol.rules.game.timing import clue_times, player_time
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.wire.events import AnyEvent, Clue
from hotcold_protocol.wire.reports import Played

GUESS_COLUMNS = """match round player name bot guess value direction temperature trend status
attempts_left still_possible seconds seq accuracy""".split()  # noqa: SIM905
ROUND_COLUMNS = """match round mode low high secret player name bot rank won found guesses score
closest seconds started_unix accuracy""".split()  # noqa: SIM905
STANDING_COLUMNS = """match rank player name bot won rounds rounds_found rounds_won guesses score
found_guesses found_seconds status accuracy""".split()  # noqa: SIM905
ACCURACY_COLUMNS = """match ended_unix mode low high rounds rounds_found guesses
accuracy""".split()  # noqa: SIM905

Cell = str | int | float | None

_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    "|oct(ober)?|nov(ember)?|dec(ember)?)"
)
# Text that a spreadsheet would run as a formula, or that it or pandas would read as a number, a
# date, a truth value or a gap. An apostrophe counts too, so that taking one off is always right.
_MISREAD = re.compile(
    r"[=+\-@＝＋－＠'].*|[\d\s.,:/%$()+-]+|[\d.]+e[+-]?\d+"
    r"|true|false|none|null|nan|inf|infinity|n/?a|<na>|#n/?a.*|#[\w/]+[!?]|1\.#.*"
    rf"|{_MONTH}[\s./-]*\d[\d\s,./-]*|\d+[\s./-]*{_MONTH}[\d\s./-]*",
    re.IGNORECASE,
)
# The same in German, French, Spanish, Italian, Portuguese and Dutch, which write a decimal comma.
_MONTH_ABROAD = (
    "(januari?|jän(ner)?|februari?|märz?|mrz|mai|ju[nl]i|okt(ober)?|dez(ember)?"
    "|janv(ier)?|févr(ier)?|mars|avr(il)?|juin|juil(let)?|août|(septem|octo|novem|d[éi]cem)bre|déc"
    "|ene(ro)?|febrero|marzo|abr(il)?|mayo|ju[nl][ih]o|ago(sto)?|octubre|(sept|nov|dic)iembre|dic"
    "|gen(naio)?|febbraio|aprile|mag(gio)?|giu(gno)?|lug(lio)?|set(tembre)?|ott(obre)?"
    "|janeiro|fev(ereiro)?|março|maio|(set|nov|dez)embro|out(ubro)?|maart|mrt|mei|augustus)"
)
_MISREAD_ABROAD = re.compile(
    r"[\d\s.,:/%€()+-]+|[\d.,]+e[+-]?\d+"
    r"|wahr|falsch|vrai|faux|verdadero|verdadeiro|vero|falso|waar|onwaar|#nv"
    rf"|{_MONTH_ABROAD}[\s./-]*\d[\d\s,./-]*|\d+[\s./-]*{_MONTH_ABROAD}[\d\s./-]*",
    re.IGNORECASE,
)


class _DecimalComma(float):
    """Still a number, so that `csv` leaves it unquoted."""

    def __repr__(self) -> str:
        return super().__repr__().replace(".", ",")


def guesses_csv(events: Sequence[AnyEvent], decimal_comma: bool = False) -> bytes:
    """A row for each counted guess, in the order of the log. In reverse they are the computer's."""
    state = fold(events)
    who = _who(state)
    marks = {
        (*hunt, number): guess.accuracy
        for hunt, guesses in judged_guesses(state).items()
        for number, guess in enumerate(guesses, start=1)
    }
    net_ms = {
        clue.seq: time
        for round in state.rounds
        for player, hunt in round.hunts.items()
        for clue, time in zip(hunt.clues, clue_times(round, player), strict=True)
    }
    return write_csv(
        GUESS_COLUMNS,
        (
            (
                state.code,
                clue.round,
                *who[clue.player],
                clue.guesses,
                clue.value,
                clue.direction,
                clue.temperature,
                clue.trend,
                clue.status,
                clue.attempts_left,
                count(clue.possible) if clue.possible else None,
                net_ms.get(clue.seq, clue.at - round.starts_at) / 1000,
                clue.seq,
                marks.get((clue.round, clue.player, clue.guesses)),
            )
            for round in state.rounds
            for clue in _clues(round)
        ),
        decimal_comma,
    )


def rounds_csv(events: Sequence[AnyEvent], decimal_comma: bool = False) -> bytes:
    """A row for each player in each finished round, by round and then by rank."""
    state = fold(events)
    settings, who, judged = state.settings, _who(state), judged_guesses(state)
    rows = []
    for round in state.rounds:
        finders = {clue.player for clue in _clues(round) if clue.status == "found"}
        if (ended := round.ended) is None:
            continue
        rows += [
            (
                state.code,
                round.number,
                settings.mode,
                settings.low,
                settings.high,
                ended.secret,
                *who.get(result.player, (result.player, None, None)),
                result.rank,
                result.player in ended.winners,
                result.found,
                result.guesses,
                result.score,
                result.closest,
                player_time(round, result.player) / 1000 if result.player in finders else None,
                round.starts_at // 1000,
                mean_accuracy(judged.get((round.number, result.player), ())),
            )
            for result in ended.results
        ]
    return write_csv(ROUND_COLUMNS, rows, decimal_comma)


def standings_csv(events: Sequence[AnyEvent], decimal_comma: bool = False) -> bytes:
    """A row for each seat, by rank, with its totals. Before the end, those of the rounds so far."""
    state = fold(events)
    who, ended, rows = _who(state), state.ended, []
    accuracy = accuracies(state)
    results = [result for round in state.rounds if round.ended for result in round.ended.results]
    for row in ended.standings if ended else standings(state):
        own = [result for result in results if result.player == row.player]
        scores = [result.score for result in own if result.score is not None]
        rows.append(
            (
                state.code,
                row.rank,
                *who.get(row.player, (row.player, None, None)),
                row.player in ended.winners if ended else None,
                len(own),
                row.rounds_found,
                row.rounds_won,
                sum(result.guesses for result in own),
                sum(scores) if scores else None,
                row.guesses,
                row.time_ms / 1000,
                row.unranked or ("left" if row.player in state.departures else None),
                accuracy.get(row.player),
            )
        )
    return write_csv(STANDING_COLUMNS, rows, decimal_comma)


def accuracy_csv(matches: Sequence[Played], decimal_comma: bool) -> bytes:
    """A row for each of a player's matches."""
    rows = (
        (one.match, one.at // 1000, *(getattr(one, column) for column in ACCURACY_COLUMNS[2:]))
        for one in matches
    )
    return write_csv(ACCURACY_COLUMNS, rows, decimal_comma)


MATCH_TABLES = {"guesses": guesses_csv, "rounds": rounds_csv, "standings": standings_csv}


def _who(state: Match) -> dict[str, tuple[str, str, bool]]:
    labels = state.labels()
    return {seat.id: (seat.id, labels[seat.id], seat.bot) for seat in state.seats.values()}


def _clues(round: Round) -> list[Clue]:
    """A round's clues in order. In reverse, each answer is the clue to the computer's guess."""
    clues = [clue for hunt in round.hunts.values() for clue in hunt.clues]
    for player in round.hunts:
        for number, answer in enumerate(round.answers, start=1):
            clues.append(
                Clue(
                    answer.match,
                    answer.seq,
                    answer.at,
                    answer.round,
                    player,
                    number,
                    "found" if answer.direction == "correct" else "playing",
                    value=answer.value,
                    direction=answer.direction,
                )
            )
    return sorted(clues, key=lambda clue: clue.seq)


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[Cell]], decimal_comma: bool) -> bytes:
    # Where the comma is the decimal sign, spreadsheets expect semicolons between cells.
    text, delimiter = io.StringIO(), ";" if decimal_comma else ","
    csv.writer(text, delimiter=delimiter).writerow(columns)
    # All text is quoted, because some spreadsheets also split an unquoted cell at a semicolon.
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_guarded(cell, decimal_comma) for cell in row] for row in rows)
    # Without the byte order mark, Excel takes the file for the system's own code page.
    return text.getvalue().encode("utf-8-sig")


def _guarded(cell: Cell, decimal_comma: bool) -> Cell:
    if decimal_comma and isinstance(cell, float):
        return _DecimalComma(cell)
    if not isinstance(cell, str):
        return cell
    text = harmless(cell)
    misread = _MISREAD.fullmatch(text) or (decimal_comma and _MISREAD_ABROAD.fullmatch(text))
    return f"'{text}" if misread else text
