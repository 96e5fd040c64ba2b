"""How good the players' connections are, who has lost theirs, and the wait that they can cause."""

from collections import Counter

from hotcold_protocol.rules.game.timing import quality, round_trip
from hotcold_protocol.rules.room.absence import claim_refusal
from hotcold_protocol.rules.state import Match
from hotcold_protocol.terminal.text import words
from hotcold_protocol.wire.events import PhotoFinish

NOTICED_WAIT_MS = 150
"""A shorter photo finish is over before its words could be read, so it is not announced."""

_MOST_NAMED = 2


def _measured(state: Match, player: str) -> bool:
    seat, race = state.seats.get(player), state.settings.seats > 1
    if seat is None or seat.bot or seat.ghost or player in state.departures:
        return False
    return race and not state.old.network_counts


def of_player(state: Match, player: str, figures: bool = True) -> str:
    """Such as "fair (250 ms)". It is empty for a player whose connection is not measured."""
    if not _measured(state, player):
        return ""
    ms = round_trip(state, player)
    return quality(ms) + f" ({ms:,} ms)" * (figures and quality(ms) != "good")


def of_race(state: Match, me: str | None, away: frozenset[str], figures: bool = True) -> str:
    """The reader's connection and their rival's. A crowd's are counted by grade."""
    if me is None or state.ended or not _measured(state, me):
        return ""
    rivals = {
        player: "offline" if player in away else of_player(state, player, figures)
        for player in state.seats
        if player != me and _measured(state, player)
    }
    if not rivals and quality(round_trip(state, me)) == "good":
        return ""
    parts = [f"you {of_player(state, me, figures)}"]
    if len(rivals) == 1:
        parts += [f"{words.name(state, player)} {said}" for player, said in rivals.items()]
    elif rivals:
        counts = Counter(said.split()[0] for said in rivals.values())
        grades = (grade for grade in ("good", "fair", "poor", "offline") if counts[grade])
        parts.append("rivals: " + ", ".join(f"{counts[grade]} {grade}" for grade in grades))
    return f"Connection: {' · '.join(parts)}"


def absent_rivals(state: Match, me: str) -> str:
    """Who has been away for long enough to be in the log, and what the reader can do about it."""
    absent = [words.name(state, p) for p in state.seats if p in state.away and p != me]
    if not absent or state.ended:
        return ""
    who = words.listed(absent) if len(absent) <= _MOST_NAMED else f"{len(absent)} players"
    claim = " Type /claim to take the win, or play on." * (claim_refusal(state, me) is None)
    return f"{who} {'have' if absent[1:] else 'has'} lost the connection.{claim}"


def photo_finish(event: PhotoFinish | None) -> str:
    noticed = event is not None and event.until - event.at >= NOTICED_WAIT_MS
    return "Photo finish: a guess that is on its way could still win." * noticed
