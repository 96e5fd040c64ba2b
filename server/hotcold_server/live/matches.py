"""The matches that this node holds. It owns none: any of them can be dropped and read again."""

import time
from collections.abc import Callable

from hotcold_protocol.rules.codes import is_code, read_code
from hotcold_protocol.rules.decide import no_such_match
from hotcold_protocol.rules.fairness import Draw
from hotcold_protocol.rules.state import Match
from hotcold_server.live.committer import Committer
from hotcold_server.live.match import LiveMatch
from hotcold_server.metrics import Metrics
from hotcold_server.store.feed import Feed
from hotcold_server.store.log import Log
from hotcold_server.tasks import Tasks
from hotcold_server.workers import Workers

CHECK_SECONDS = 3
"""How often a watched match's head is checked, in case an announcement was lost."""
LINGER_SECONDS = 5


class Matches:
    def __init__(
        self,
        log: Log,
        clock: Callable[[], int],
        draw: Draw,
        tasks: Tasks,
        on_end: Callable[[Match], None],
    ) -> None:
        self.log, self.clock, self.draw, self.tasks, self.on_end = log, clock, draw, tasks, on_end
        self.metrics = Metrics()
        self.workers = Workers()
        self.feed = Feed(log.shards, tasks)
        self.committer = Committer(log, clock, tasks, self.metrics)
        self.held: dict[str, LiveMatch] = {}

    def get(self, typed: str) -> LiveMatch:
        """The match with this code. Whether it exists comes out when it is first asked."""
        if match := self.held.get(typed):
            return match
        code = read_code(typed)
        if not is_code(code):
            raise no_such_match()
        if code not in self.held:
            self.held[code] = LiveMatch(code, self)
        return self.held[code]

    async def tidy(self) -> None:
        """Checks the heads of watched matches, and drops those that nothing needs."""
        now, soon = time.monotonic(), self.clock() + LINGER_SECONDS * 1000
        unfinished = 0
        for match in list(self.held.values()):
            unfinished += bool(match.state and not match.state.ended)
            if match.busy:
                continue
            if len(match.audience):
                if now - match.checked_at > CHECK_SECONDS:
                    match.check()
            elif now - match.checked_at > LINGER_SECONDS and (match.alarm.at or soon) >= soon:
                self._drop(match)
        self.metrics.matches = unfinished

    def close(self) -> None:
        for match in list(self.held.values()):
            self._drop(match)
        self.workers.close()

    def _drop(self, match: LiveMatch) -> None:
        match.alarm.clear()
        del self.held[match.code]
