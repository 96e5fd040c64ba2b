"""Notices that a player in a race has no socket on any node, and puts that in the log.

A node watches a race only while it has a subscriber there and a player is not among its own. It
counts only time in which it was itself running and could hear the other nodes, so an outage is
nobody's absence. Several nodes may watch one race: the rules take only the first's word.
"""

from collections.abc import Awaitable, Callable

from hotcold_protocol.rules.decide import NOBODY, NoteAway, NoteBack
from hotcold_protocol.rules.game.clock import was_down
from hotcold_protocol.rules.room.absence import AWAY_SECONDS, expected
from hotcold_protocol.rules.state import Match
from hotcold_server.clock import Clock
from hotcold_server.errors import Unavailable
from hotcold_server.matches.feeds.crowd import LiveCrowd
from hotcold_server.matches.match import LiveMatch

LAST_CALL_MS = 2_000
"""For this long before a player counts as away, the other nodes are asked at every sweep."""


class _Watch:
    """One race. `missing` has, for each player who is on no node, since when."""

    def __init__(self, match: LiveMatch, crowd: LiveCrowd) -> None:
        self.missing: dict[str, int] = {}
        self._match, self._crowd = match, crowd
        crowd.keep_asking(True)

    def close(self) -> None:
        self._crowd.keep_asking(False)

    def update(self, state: Match, elsewhere: set[str], now: int) -> None:
        self.missing = {
            player: max(self.missing.get(player, now), _last_guess_at(state, player))
            for player in elsewhere - self._crowd.online
        }

    def report(self, now: int) -> None:
        for player, since in self.missing.items():
            left_ms = since + AWAY_SECONDS * 1000 - now
            if left_ms <= 0:
                self._match.submit(NOBODY, NoteAway(player))
            elif left_ms <= LAST_CALL_MS:
                # The player may have come back on a node that has not heard the question yet.
                self._crowd.ask_again()


class Absences:
    def __init__(
        self,
        crowd_of: Callable[[LiveMatch], LiveCrowd],
        probe: Callable[[], Awaitable[None]],
        clock: Clock,
    ) -> None:
        self._crowd_of, self._probe, self._clock = crowd_of, probe, clock
        self._changed: set[LiveMatch] = set()
        self._watches: dict[LiveMatch, _Watch] = {}
        self._swept_at = 0

    def on_change(self, match: LiveMatch) -> None:
        """Takes note of a change in a match's subscribers, or of an event that is not a guess."""
        state = match.history.state
        if state and state.settings.seats > 1:
            self._changed.add(match)
            # At once, and not at the next sweep: until then the rival could claim the win.
            self._welcome_back(match, state)

    async def sweep(self) -> None:
        """Runs every second."""
        heard = not any(watch.missing for watch in self._watches.values()) or await self._can_hear()
        now = self._clock()
        if not heard or was_down(self._swept_at, now):
            for watch in self._watches.values():
                watch.missing.clear()
        self._swept_at = now
        changed, self._changed = self._changed, set()
        for match in changed.union(self._watches):
            self._look_at(match, now)

    async def _can_hear(self) -> bool:
        try:
            await self._probe()
        except Unavailable:
            return False
        return True

    def _look_at(self, match: LiveMatch, now: int) -> None:
        state, watch = match.history.state, self._watches.get(match)
        elsewhere: set[str] = set()
        if state and match.subscribers:
            self._welcome_back(match, state)
            elsewhere = set(expected(state)) - match.subscribers.viewers() - state.away
        if state and elsewhere:
            if watch is None:
                watch = self._watches[match] = _Watch(match, self._crowd_of(match))
            watch.update(state, elsewhere, now)
            watch.report(now)
        elif watch:
            self._watches.pop(match).close()

    def _welcome_back(self, match: LiveMatch, state: Match) -> None:
        if state.away and not state.ended:
            for player in state.away & match.subscribers.viewers():
                match.submit(NOBODY, NoteBack(player))
                # The next sweep tries again if the store refuses this.
                self._changed.add(match)


def _last_guess_at(state: Match, player: str) -> int:
    """A program may guess without subscribing, and that shows it is there too."""
    hunt = state.round.hunts.get(player) if state.round else None
    return hunt.clues[-1].at if hunt and hunt.clues else 0
