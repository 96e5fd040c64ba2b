"""Slows anybody who looks for unlisted matches and tournaments by trying codes.

Connections and identities cost nothing, so besides each socket's allowance the node has one of its
own, which reconnecting does not refill. Using that up must not shut everybody else out. So a
socket that has never missed is still served, and over HTTP so is whatever the node has in play.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits
from hotcold_server.limits import Allowance

UNKNOWN = ("no_such_match", "no_such_tournament")


class CodeGuard:
    def __init__(self, in_play: Callable[[str], bool]) -> None:
        self._in_play = in_play
        self._node = Allowance(limits.NODE_UNKNOWN_CODES_PER_SECOND, limits.NODE_UNKNOWN_CODES)

    @contextmanager
    def trying(self, typed: str) -> Iterator[str]:
        """For an HTTP request: gives the code, and counts it if the block finds nothing there."""
        code = read_code(typed)
        if not (self._in_play(code) or self._node.available()):
            raise _too_many()
        try:
            yield code
        except Refusal as refusal:
            if refusal.code in UNKNOWN:
                self._count()
            raise

    def check(self, own: Allowance | None) -> None:
        """For a socket that is about to try a code. `own` is what `missed` last gave it."""
        if own and not (own.available() and self._node.available()):
            raise _too_many()

    def missed(self, own: Allowance | None) -> Allowance:
        """Counts a socket's unknown code. A socket has no allowance until its first."""
        own = own or Allowance(limits.UNKNOWN_CODES_PER_SECOND, limits.UNKNOWN_CODES)
        own.spend()
        self._count()
        return own

    def _count(self) -> None:
        # It never goes into debt, so it recovers as soon as the trying stops.
        if self._node.available():
            self._node.spend()


def _too_many() -> Refusal:
    return Refusal("rate_limited", "Too many unknown codes were tried. Wait a few seconds.")
