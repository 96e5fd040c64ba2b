"""Who has missed a table. A clock that ran while the server was down counts against nobody."""

from collections.abc import Sequence

from hotcold_protocol.rules.game.rounds import milliseconds
from hotcold_protocol.rules.state import Match, Round
from hotcold_protocol.wire.events import TableOf

Outage = tuple[int, int]
"""When the server went down, and when it was back."""

RECONNECT_MS = 5000
"""Clients wait between their tries, so for them an outage lasts this much longer."""


def table_of(match: Match) -> TableOf:
    assert match.created.table
    return match.created.table


def not_seated(match: Match) -> tuple[str, ...]:
    return tuple(player for player in table_of(match).players if player not in match.seats)


def absent(match: Match, outages: Sequence[Outage]) -> tuple[str, ...]:
    """Those who never sat, or who let round clocks run out with no guess for as long as a table
    waits."""
    if match.round is None:
        return not_seated(match)
    table = table_of(match)
    silence, gone = dict.fromkeys(table.players, 0), set()
    for round in match.rounds:
        for player, hunt in round.hunts.items():
            if hunt.clues or hunt.status != "playing":
                silence[player] = 0
            elif _ran_out(round) and not _ran_out_in(round, outages):
                silence[player] += milliseconds(match.settings.round_seconds)
                if silence[player] >= table.wait_ms:
                    gone.add(player)
    return tuple(player for player in table.players if player in gone)


def is_interrupted(match: Match, outages: Sequence[Outage]) -> bool:
    """Whether an outage has taken a player's chance to sit, or a round that decides something."""
    if match.round is None:
        opened = match.created.at
        return any(opened < up and down < opened + table_of(match).wait_ms for down, up in outages)
    if match.settings.format == "sprint":
        # A round that runs out scores for neither, so the race can go on if it has another.
        return match.round.number == match.settings.rounds and _ran_out_in(match.round, outages)
    return any(_ran_out_in(round, outages) for round in match.rounds)


def any_clock_ran_out(match: Match) -> bool:
    """If none has, no outage matters to this table."""
    return any(map(_ran_out, match.rounds)) if match.round else match.ended is not None


def outages_during(match: Match, outages: Sequence[Outage]) -> tuple[Outage, ...]:
    until = match.ended.at if match.ended else match.at
    return tuple((down, up) for down, up in outages if match.created.at < up and down < until)


def _ran_out(round: Round) -> bool:
    return bool(round.ended and round.deadline and round.ended.at >= round.deadline)


def _ran_out_in(round: Round, outages: Sequence[Outage]) -> bool:
    start, end = round.starts_at, round.deadline or 0
    return _ran_out(round) and any(down < end and start < up + RECONNECT_MS for down, up in outages)
