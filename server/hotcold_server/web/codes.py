"""Keeps anybody from finding unlisted matches by trying codes over HTTP."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from starlette.requests import Request

from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits


class CodeGuard:
    """HTTP has no connection or player to count against, so the whole node has one allowance."""

    def __init__(self, in_play: Callable[[str], bool]) -> None:
        self._in_play = in_play
        self._unknown = limits.Allowance(
            limits.HTTP_UNKNOWN_CODES_PER_SECOND, limits.HTTP_UNKNOWN_CODES
        )

    @contextmanager
    def trying(self, request: Request) -> Iterator[str]:
        """Gives the path's code, and counts it if the block finds no such match."""
        code = read_code(request.path_params["code"])
        if not self._in_play(code) and not self._unknown.available():
            raise Refusal("rate_limited", "Too many unknown codes were tried. Wait a moment.")
        try:
            yield code
        except Refusal as refusal:
            if refusal.code == "no_such_match":
                self._unknown.spend()
            raise
