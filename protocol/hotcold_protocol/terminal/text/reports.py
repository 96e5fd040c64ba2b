"""Reviews, records and leaderboards as plain text, for a terminal, a pipe or a screen reader."""

import math
import textwrap
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal

from rich.cells import cell_len

from hotcold_protocol.analysis.wording import counted, game_name
from hotcold_protocol.client.address import match_link
from hotcold_protocol.client.tournament import tournament_link
from hotcold_protocol.rules.identity.names import harmless
from hotcold_protocol.wire.reports import (
    DailyReport,
    Leaderboard,
    Played,
    PlayerReview,
    Profile,
    Rating,
    Review,
    Spread,
)

_BAR = 20
_NARROWEST = 40
_MOST_BARS = 12


def review_text(review: Review, width: int = 80) -> str:
    """Each player's guesses with their verdicts. The bars chart the narrowing, in halvings."""
    width = max(width, _NARROWEST)
    title = (
        f"Review of {review.match}, round {review.round}: the secret was {review.secret:,}, "
        f"one of {review.size:,} numbers."
    )
    par = f" Best play needs {review.par:.2f} guesses on average." if review.par else ""
    lines = _wrapped(title + par, width) + _wrapped(review.method, width)
    for player in review.players:
        lines += ["", *_player_review(player, review.size, width)]
    return "\n".join(lines)


def _player_review(player: PlayerReview, size: int, width: int) -> list[str]:
    name, made = harmless(player.name), counted(len(player.guesses), "guess")
    if not player.guesses:
        return [f"{name}: made no guess"]
    result = f"found it in {made}" if player.found else f"did not find it in {made}"
    rows = [["#", "Guess", "Fitted", "Left", "Best", "Verdict"]]
    for number, guess in enumerate(player.guesses, start=1):
        figures = (number, guess.value, guess.before, guess.after, guess.best)
        rows.append([*(f"{n:,}" for n in figures), f"{guess.verdict} {guess.accuracy}%"])
    header, *table = _table(rows, ">>>>><")
    used = max(map(len, (header, *table)))
    room = min(_BAR, width - used - 4)
    lines = _wrapped(f"{name}: {result}, accuracy {player.accuracy}%", width)
    if used + 2 > width:
        return lines + _in_sentences(player, width)
    lines.append(f"  {header:{used}}  Narrowing" if room >= len("Narrowing") else f"  {header}")
    for row, guess in zip(table, player.guesses, strict=True):
        share = math.log(max(guess.after, 1)) / math.log(max(size, 2))
        chart = _bar(share, room) if room >= len("Narrowing") else ""
        lines.append(f"  {row:{used}}  {chart}".rstrip())
        lines += _wrapped(guess.note, width, indent=5)
    return lines


def _in_sentences(player: PlayerReview, width: int) -> list[str]:
    """The same facts, where the numbers are too long or the screen too narrow for a table."""
    lines = []
    for number, guess in enumerate(player.guesses, start=1):
        verdict = f"{number}. {guess.value:,}: {guess.verdict} {guess.accuracy}%"
        facts = f"{guess.before:,} fitted, {guess.after:,} left, best {guess.best:,}."
        lines += _wrapped(verdict, width, 2) + _wrapped(f"{facts} {guess.note}", width, 5)
    return lines


def class_text(review: Review) -> str:
    """How many guesses everyone needed, beside how many best play needs over all the secrets."""
    players = len(review.players)
    counts = [len(player.guesses) for player in review.players if player.found]
    mean = f", in {sum(counts) / len(counts):.2f} guesses on average" if counts else ""
    lines = [f"Round {review.round}: {len(counts)} of {players} found it{mean}."]
    if review.par:
        lines.append(f"Best play needs {review.par:.2f} on average.")
    ours, best = Counter(counts), Counter(dict(review.best_spread))
    shares = [times / players for times in (*ours.values(), players - len(counts)) if players]
    tallest = max([*shares, *(times / review.size for times in best.values())], default=0) or 1
    rows = [["Guesses", "Players", "", *(["Best play", ""] if best else [])]]
    bins = [(label, sum(ours[n] for n in span), span) for label, span in _bins([*ours, *best])]
    for label, times, span in [*bins, ("missed", players - len(counts), range(0))]:
        rows.append([label, str(times), _bar(times / (players or 1) / tallest)])
        if best:
            share = sum(best[n] for n in span) / review.size
            rows[-1] += [f"{share:.0%}", _bar(share / tallest)]
    return "\n".join(lines + _table(rows, ">><><"))


def profile_text(profile: Profile, server: str) -> str:
    """A player's records, then a page of their matches with the links that replay them."""
    name = harmless(profile.name or "This player") + (" (bot)" if profile.bot else "")
    if not (profile.matches or profile.tournaments):
        return f"{name} has not finished a match on this server yet."
    lines = [f"{name}: {counted(profile.matches, 'match')}, player id {harmless(profile.player)}"]
    if profile.best_daily_streak:
        streak = counted(profile.daily_streak, "day")
        lines.append(f"Daily number: a streak of {streak}, best {profile.best_daily_streak:,}")
    lines += [f"Leaderboard, {one.mode}: {_standing(one)}" for one in profile.ratings]
    for bests in profile.bests:
        facts = [f"streak {bests.streak:,} (best {bests.best_streak:,})"]
        if bests.fewest_guesses is not None:
            facts.insert(0, f"fewest guesses {bests.fewest_guesses:,}")
        if bests.best_score is not None:
            facts.insert(0, f"best score {bests.best_score:,}")
        game = game_name(bests.mode, bests.low, bests.high)
        lines += ["", f"{game}: found {bests.found:,} of {counted(bests.rounds, 'round')}"]
        lines += [f"  {line}" for line in (" · ".join(facts), *_histogram(bests.spread))]
    if profile.history:
        rows = [("When (UTC)", "Game", "Result")]
        rows += [(_when(played.at), _game(played), _result(played)) for played in profile.history]
        header, *table = _table(rows, "<<<")
        lines += ["", header]
        for row, played in zip(table, profile.history, strict=True):
            lines.append(row)
            if played.match:
                lines.append(f"  {match_link(server, harmless(played.match))}")
    for cup in profile.tournaments:
        place = f"place {cup.rank} of {cup.ranked}" if cup.rank else ""
        facts = [_when(cup.at), harmless(cup.title), "organised" * cup.organiser, place]
        lines += ["", " · ".join(filter(None, facts))]
        lines.append(f"  {tournament_link(server, harmless(cup.tournament))}")
    return "\n".join(lines)


def _game(played: Played) -> str:
    kind = f", {played.kind.replace('_', ' ')}" if played.kind else ""
    return game_name(played.mode, played.low, played.high) + kind


def _result(played: Played) -> str:
    if played.hosted:
        return f"hosted {counted(played.players, 'player')}"
    if played.verdict in ("set_aside", "interrupted"):
        return f"table {played.verdict.replace('_', ' ')}, so it does not count"
    if played.verdict not in (None, "played"):
        how = "ruling" if played.verdict == "award" else played.verdict
        return f"{'won' if played.won else 'lost'} by {how}"
    facts = []
    if played.players > 1:
        place = f"place {played.rank} of {played.players}"
        facts.append(f"won against {played.players - 1}" if played.won else place)
    if played.rounds > 1:
        facts.append(f"found {played.rounds_found} of {played.rounds}")
    else:
        facts.append(counted(played.guesses, "guess") if played.rounds_found else "not found")
    if played.score:
        facts.append(counted(played.score, "point"))
    return ", ".join(facts)


def leaderboard_text(board: Leaderboard) -> str:
    period = "today" if board.period == "today" else "all time"
    lines = [f"Leaderboard: {board.mode}, {period}{', bots' if board.bots else ''}"]
    lines += [*_wrapped(board.method, 80), ""]
    own = ["", f"You: {_standing(board.own)}"] if board.own else []
    if not board.leaders:
        return "\n".join([*lines, "Nobody is on it yet.", *own])
    rows = [("Rank", "Name", "Rating", "Rounds", "Player id")]
    for row in board.leaders:
        name, player = harmless(row.name), harmless(row.player)
        rows.append((str(row.rank), name, _rating(row.rating), f"{row.rounds:,}", player))
    return "\n".join(lines + _table(rows, "><>><") + own)


def _standing(own: Rating) -> str:
    figures = f"rating {_rating(own.rating)} over {counted(own.rounds, 'round')}"
    if own.rank is None:
        return f"{figures}; listed after {own.rounds_needed} more"
    return f"place {own.rank:,} of {own.ranked:,}, {figures}"


def _rating(rating: float) -> str:
    """A half rounds up, as on the page: a format string would take 5.625 down."""
    return str(Decimal(rating).quantize(Decimal("0.01"), ROUND_HALF_UP))


def daily_text(report: DailyReport) -> str:
    title = f"The daily number of {harmless(report.day)}"
    found = sum(times for _, times in report.spread)
    following = f"The next one comes at {_when(report.ends_at)} UTC."
    if not found + report.missed:
        return f"{title}: nobody has finished it yet.\n{following}"
    summary = f"{title}: {found:,} of {counted(found + report.missed, 'player')} found it."
    return "\n".join([summary, *_histogram(report.spread, report.missed), following])


def _histogram(spread: Spread, missed: int = 0) -> list[str]:
    times = Counter(dict(spread))
    bars = [(label, sum(times[n] for n in span)) for label, span in _bins(list(times))]
    bars += [("missed", missed)] if missed else []
    if not bars:
        return []
    tallest = max(height for _, height in bars) or 1
    rows = [(label, f"{height:,}", _bar(height / tallest)) for label, height in bars]
    return _table([("Guesses", "Times", ""), *rows], ">><")


def _bins(guesses: Sequence[int]) -> list[tuple[str, range]]:
    """Counts of guesses from 1 to the highest, with their labels; in groups if there are many."""
    most = max(guesses, default=0)
    step = math.ceil(most / _MOST_BARS) or 1
    spans = [range(first, first + step) for first in range(1, most + 1, step)]
    return [(f"{span[0]}–{span[-1]}" if step > 1 else str(span[0]), span) for span in spans]


def _bar(share: float, length: int = _BAR) -> str:
    return "█" * math.ceil(min(share, 1) * length)


def _when(at: int) -> str:
    return f"{datetime.fromtimestamp(at // 1000, UTC):%Y-%m-%d %H:%M}"


def _wrapped(text: str, width: int, indent: int = 0) -> list[str]:
    margin = " " * indent
    return [margin + line for line in textwrap.wrap(harmless(text), width - indent)]


def _table(rows: Sequence[Sequence[str]], alignments: str) -> list[str]:
    """Lines with the columns aligned `<` or `>`, by the room that their text takes on a screen."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = []
        for cell, width, alignment in zip(row, widths, alignments, strict=False):
            padding = " " * (width - cell_len(cell))
            cells.append(padding + cell if alignment == ">" else cell + padding)
        lines.append("  ".join(cells).rstrip())
    return lines
