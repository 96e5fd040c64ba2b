"""TV: the public match that is most worth watching now, or else a recent one to replay."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.rules.room.room_view import people
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.reports import Listing
from hotcold_server import limits
from hotcold_server.clock import Clock
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.recent import Recent
from hotcold_server.players.bans import Bans
from hotcold_server.runtime.made_once import MadeOnce
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.store.listings import Listings

CANDIDATES = 12
QUIET_MS = 30_000
"""A match in which nothing has happened for this long is not worth watching."""
RESULT_MS = 10_000
"""For this long after its end a match is showing its result, and is not yet a replay."""
FRESH_SECONDS = 1.0
"""However many ask, a node looks no more often than this."""


class _Programme(NamedTuple):
    """Live matches, or if there are none then replays. The best comes first."""

    matches: list[Match]
    live: bool
    made_at: float


class Tv:
    def __init__(
        self,
        matches: Matches,
        listings: Listings,
        recent: Recent,
        bans: Bans,
        clock: Clock,
        tasks: Tasks,
    ) -> None:
        self._matches, self._listings, self._recent = matches, listings, recent
        self._bans, self._clock = bans, clock
        self._programme = MadeOnce[None, _Programme](tasks, 1, lambda _: 1)

    async def choose(self, skip: Sequence[str], showing: Match | None) -> tuple[str | None, bool]:
        """A match's code, if there is any to show, and whether it is a replay. A viewer who is
        `showing` a match is kept on it, unless a better one is on that they have not skipped."""
        matches, live, _ = await self._programme.get(None, self._look, _is_fresh)
        shown = {read_code(code): place for place, code in enumerate(skip, start=1)}
        if showing is None:
            # Of those that were shown already, the one shown longest ago comes first.
            best = min(matches, key=lambda state: shown.get(state.code, 0), default=None)
            return (best.code, not live) if best else (None, False)
        over = showing.ended is not None and self._clock() > showing.ended.at + RESULT_MS
        for state in matches if live else ():
            if state.code not in shown and (over or _kind(state) > _kind(showing)):
                return state.code, False
        return showing.code, over

    async def _look(self) -> _Programme:
        listings = await self._listings.newest(limits.LISTED_MATCHES)
        playing = [one for one in listings if one.round and not one.settings.rules.reverse]
        likely = sorted(playing, key=_promise, reverse=True)[:CANDIDATES]
        since = self._clock() - QUIET_MS
        states = await self._matches.states([listing.match for listing in likely])
        if live := [state for state in states if not state.ended and state.at > since]:
            return _Programme(sorted(live, key=_appeal, reverse=True), True, time.monotonic())
        states = await self._matches.states((await self._recent.codes())[:CANDIDATES])
        banned = await self._bans.among({player for state in states for player in people(state)})
        allowed = [
            state
            for state in states
            if state.ended and banned.isdisjoint(people(state) - state.barred)
        ]
        allowed.sort(key=lambda state: len(state.seats) == 1)
        return _Programme(allowed, False, time.monotonic())


async def _is_fresh(programme: _Programme) -> bool:
    return time.monotonic() < programme.made_at + FRESH_SECONDS


def _promise(listing: Listing) -> tuple[int, ...]:
    """The start of `_appeal`, as far as a listing tells it, so that only a few logs are read."""
    humans = listing.players - listing.bots
    return listing.players > 1, min(humans, 2), listing.settings.goal is not None


def _kind(state: Match) -> tuple[int, ...]:
    """A race before a solo game, then people before bots. TV leaves a match only for these."""
    return len(state.present) > 1, min(_humans(state), 2)


def _appeal(state: Match) -> tuple[int, ...]:
    """Within a kind: a Rush before a duel, then a close score, then more people."""
    wins = sorted((state.rounds_won(seat.id) for seat in state.present), reverse=True)
    lead = wins[0] - wins[1] if len(wins) > 1 else 0
    return *_kind(state), state.settings.goal is not None, -lead, _humans(state)


def _humans(state: Match) -> int:
    return sum(not (seat.bot or seat.ghost) for seat in state.present)
