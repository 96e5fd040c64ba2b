"""A tournament's verdict on a table, as the table's own match holds it.

The tournament decides what a table counts for. Where that is not what the match's end says, the
verdict is copied into the match's log. So whatever reads a match gives the tournament's result,
with no need to know of tournaments: its page, the terminal, the API and the records.
"""

from collections.abc import Callable

from msgspec.structs import replace

from hotcold_protocol.wire.events import MatchEnded, TableDecided

MEANS = {
    "forfeit": " by forfeit",
    "walkover": " by walkover",
    "lot": " by lot",
    "award": " by the organiser's ruling",
}
"""What follows "won" or "lost" in a sentence, for each way but plain play."""


def is_draw(how: str, winner: str | None) -> bool:
    """A result with no winner is a draw, or else it is lost by both."""
    return winner is None and how in ("played", "award")


def overruled(ended: MatchEnded, verdict: TableDecided) -> MatchEnded:
    """The match's end, with the verdict's winners and ranks. A draw is shared, as in any match."""
    drawn = is_draw(verdict.how, verdict.winner)
    winners = tuple(row.player for row in ended.standings if drawn or row.player == verdict.winner)
    rows = (replace(row, rank=1 if row.player in winners else 2) for row in ended.standings)
    table = tuple(sorted(rows, key=lambda row: row.rank))
    walkover = ended.walkover and verdict.how == "forfeit"
    return replace(ended, winners=winners, standings=table, walkover=walkover)


def sentence(verdict: TableDecided, name: Callable[[str], str]) -> str:
    if verdict.how == "set_aside":
        return "The tournament set this table aside, so it does not count."
    if verdict.how == "interrupted":
        return "The server could not run this table to its end, so it does not count."
    means = MEANS.get(verdict.how, "")
    if verdict.winner:
        return f"This table goes to {name(verdict.winner)}{means}."
    if is_draw(verdict.how, None):
        return f"This table is a draw{means}."
    return f"Both players lose this table{means}."
