"""The matches that this node holds. It owns none: any of them can be dropped and read again."""

import asyncio
import time
from collections.abc import Callable, Iterable

from hotcold_protocol.rules.decide import no_such_match
from hotcold_protocol.rules.identity.codes import is_code, read_code
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.clock import Clock
from hotcold_server.errors import Unavailable
from hotcold_server.matches.match import LiveMatch
from hotcold_server.metrics import Metrics

CHECK_SECONDS = 3
"""How often a watched match's version is checked, in case something published was lost."""
LINGER_SECONDS = 5


class Matches:
    def __init__(
        self, new_match: Callable[[str], LiveMatch], clock: Clock, metrics: Metrics
    ) -> None:
        self.held: dict[str, LiveMatch] = {}
        self._new_match, self._clock, self._metrics = new_match, clock, metrics

    def get(self, typed: str) -> LiveMatch:
        """The match with this code. Whether it exists comes out with its first command."""
        if match := self.held.get(typed):
            return match
        code = read_code(typed)
        if not is_code(code):
            raise no_such_match()
        if code not in self.held:
            self.held[code] = self._new_match(code)
        return self.held[code]

    async def states(self, codes: Iterable[str]) -> list[Match]:
        """These matches as they are now, without those that are gone or cannot be read."""

        async def state(code: str) -> Match | None:
            try:
                return await self.get(code).current()
            except Refusal as refusal:
                if isinstance(refusal, Unavailable):
                    raise
                return None

        return [found for found in await asyncio.gather(*map(state, codes)) if found]

    def exists(self, code: str) -> bool:
        """Whether this node knows, without asking the store, that there is such a match."""
        return code in self.held and self.held[code].history.state is not None

    @property
    def idle(self) -> bool:
        return not any(match.busy for match in self.held.values())

    async def tidy(self) -> None:
        """Checks the versions of watched matches, and drops those that nothing needs."""
        now, soon = time.monotonic(), self._clock() + LINGER_SECONDS * 1000
        unfinished = 0
        for match in list(self.held.values()):
            state = match.history.state
            unfinished += bool(state and not state.ended)
            if match.busy:
                continue
            if match.watched:
                if now - match.checked_at > CHECK_SECONDS:
                    match.refresh()
            elif now - match.checked_at > LINGER_SECONDS and (match.timer.at or soon) >= soon:
                self.held.pop(match.code).close()
        self._metrics.matches = unfinished

    def close(self) -> None:
        while self.held:
            self.held.popitem()[1].close()
