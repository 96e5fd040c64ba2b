"""TV: the public match that is most worth watching now, or else a recent one to replay."""

import asyncio
import time
from collections.abc import Sequence

from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.rules.room.room_view import people
from hotcold_protocol.rules.state import Match
from hotcold_protocol.wire.reports import Listing
from hotcold_server import limits
from hotcold_server.clock import Clock
from hotcold_server.matches.directory import Directory
from hotcold_server.matches.registry import Matches
from hotcold_server.players.bans import Bans
from hotcold_server.store.listings import Listings
from hotcold_server.tasks import Tasks

CANDIDATES = 12
QUIET_MS = 30_000
"""A match in which nothing has happened for this long is not worth watching."""
FRESH_SECONDS = 1.0
"""However many ask, a node looks no more often than this."""

_Programme = tuple[list[str], list[str]]
"""The codes of live matches and of replays, each best first."""


class Tv:
    def __init__(
        self,
        matches: Matches,
        listings: Listings,
        directory: Directory,
        bans: Bans,
        clock: Clock,
        tasks: Tasks,
    ) -> None:
        self._matches, self._listings, self._directory = matches, listings, directory
        self._bans, self._clock, self._tasks = bans, clock, tasks
        self._looking: asyncio.Task[_Programme] | None = None
        self._looked_at = 0.0

    async def choose(self, skip: Sequence[str]) -> tuple[str | None, bool]:
        """A match's code, if there is any to show, and whether it is a replay."""
        stale = time.monotonic() > self._looked_at + FRESH_SECONDS
        if self._looking is None or (stale and self._looking.done()):
            self._looking, self._looked_at = self._tasks.start(self._look()), time.monotonic()
        live, replays = await asyncio.shield(self._looking)
        # Of those that were shown already, the one shown longest ago comes first.
        shown = {read_code(code): place for place, code in enumerate(skip, start=1)}
        return min(live or replays, key=lambda code: shown.get(code, 0), default=None), bool(
            replays
        )

    async def _look(self) -> _Programme:
        listings = await self._listings.newest(limits.LISTED_MATCHES)
        playing = [one for one in listings if one.round and not one.settings.rules.reverse]
        likely = sorted(playing, key=_promise, reverse=True)[:CANDIDATES]
        since = self._clock() - QUIET_MS
        states = await self._matches.states([listing.match for listing in likely])
        if live := [state for state in states if not state.ended and state.at > since]:
            return [state.code for state in sorted(live, key=_appeal, reverse=True)], []
        states = await self._matches.states((await self._directory.recent())[:CANDIDATES])
        banned = await self._bans.among({player for state in states for player in people(state)})
        allowed = [
            state
            for state in states
            if state.ended and banned.isdisjoint(people(state) - state.barred)
        ]
        return [], [
            state.code for state in sorted(allowed, key=lambda state: len(state.seats) == 1)
        ]


def _promise(listing: Listing) -> tuple[bool, bool]:
    """What a listing tells of a match's appeal, so that only a few logs are read."""
    return listing.players > 1, listing.settings.goal is not None


def _appeal(state: Match) -> tuple[int, ...]:
    """A race before a solo game, people before bots, a Rush before a duel, then a close score."""
    wins = sorted((state.rounds_won(seat.id) for seat in state.present), reverse=True)
    humans = sum(not (seat.bot or seat.ghost) for seat in state.present)
    lead = wins[0] - wins[1] if len(wins) > 1 else 0
    return len(wins) > 1, min(humans, 2), state.settings.goal is not None, -lead, humans
