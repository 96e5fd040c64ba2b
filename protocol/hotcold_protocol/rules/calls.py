"""Calls: what a match or a tournament is waiting for from a player, or what they have missed.

A call is never stored. It is worked out from its stream's state, so it cannot outlast its cause.
`room/calls.py` has a match's, and `tournaments/calls.py` a tournament's. A new kind is one more
case in either: the server finds the player, and every client shows its text.
"""

from collections.abc import Container, Iterable, Iterator

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.wire.calls import Call

KEPT_MS = 7 * DAY_MS
"""How long a call that is over is still shown."""
MOST_SHOWN = 20

Called = Iterator[tuple[str, Call]]
"""Calls, each with the player whom it is for."""


def by_player(called: Called) -> dict[str, list[Call]]:
    found: dict[str, list[Call]] = {}
    for player, call in called:
        found.setdefault(player, []).append(call)
    return found


def is_shown(call: Call, dismissed: Container[str], now: int) -> bool:
    if call.over and now >= call.at + KEPT_MS:
        return False
    return call.needs_answer or call.id not in dismissed


def most_urgent(calls: Iterable[Call]) -> tuple[Call, ...]:
    """Those with the least time left come first, then the newest, and last those that are over."""

    def urgency(call: Call) -> tuple[bool, bool, int, int, str]:
        return call.over, call.until is None, call.until or 0, -call.at, call.id

    return tuple(sorted(calls, key=urgency)[:MOST_SHOWN])
