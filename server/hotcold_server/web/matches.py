"""The routes with which another program opens a match and learns its result."""

import asyncio
import secrets
import time
from contextlib import suppress
from itertools import takewhile
from typing import Annotated

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response

from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.identity.codes import digest, player_id
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.rules.summary import summarize
from hotcold_protocol.wire.events import MatchEnded
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.summaries import HeldSeat, MatchSummary, OpenedMatch
from hotcold_server import limits
from hotcold_server.clock import Clock
from hotcold_server.errors import Unavailable
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.code_guard import CodeGuard
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.tournaments.registry import Tournaments
from hotcold_server.web.address import public_address
from hotcold_server.web.connection import hang_up
from hotcold_server.web.new_match import (
    NewMatch,
    distinct_names,
    read_body,
    read_new_match,
    read_token,
)
from hotcold_server.web.responses import json
from hotcold_server.web.routes import ApiRoute, read_query

LONGEST_WAIT_SECONDS = 300
MOST_WAITING = 2000
POLL_SECONDS = 0.25
OPENINGS_PER_SECOND, OPENINGS_AT_ONCE = 200, 1000


class _SummaryQuery(Struct):
    wait: Annotated[float, Meta(ge=0, le=LONGEST_WAIT_SECONDS)] = 0


class MatchRoutes:
    def __init__(
        self,
        matches: Matches,
        tournaments: Tournaments,
        opener: Opener,
        guard: CodeGuard,
        blocked: BlockedWords,
        clock: Clock,
    ) -> None:
        self.routes = [
            ApiRoute(
                "/api/matches", self.open_match, OpenedMatch, takes=NewMatch, needs_token=True
            ),
            ApiRoute("/api/matches/{code}", self.match_summary, MatchSummary, _SummaryQuery),
        ]
        self._matches, self._opener, self._guard = matches, opener, guard
        self._tournaments, self._blocked, self._clock = tournaments, blocked, clock
        # Tokens cost nothing to make, so the whole node has one allowance.
        self._openings = limits.Allowance(OPENINGS_PER_SECOND, OPENINGS_AT_ONCE)
        self._waiting, self._stopping = 0, False

    def stop_waiting(self) -> None:
        """Answers those who wait with the match as it is, so that they ask another node."""
        self._stopping = True

    async def open_match(self, request: Request) -> Response:
        """Opens a match with the caller as its host, and holds a seat for each of the `players`.
        The same `key` from the same token gives the same match and the same invitations."""
        token = read_token(request)
        if not self._openings.available():
            raise Refusal("rate_limited", "Too many matches are being opened. Wait a moment.")
        asked = read_new_match(await read_body(request))
        given = distinct_names(asked.players)
        self._openings.spend()
        id, key = player_id(token), secrets.token_hex(16) if asked.key is None else asked.key
        host = Player(id, self._blocked.made_up_name(id))
        names = tuple(
            self._blocked.allowed(name, digest(token, key, place))
            for place, name in enumerate(given)
        )
        opening = openings.created(host, token, asked, key, names)
        state = (await self._opener.open(host, opening, counted=True)).history.state
        assert state
        server = public_address(request)
        stand_ins = set(names) - set(given)
        seats = tuple(
            HeldSeat(
                name, invitation, match_link(server, state.code, invitation), name in stand_ins
            )
            for name, invitation in openings.guest_invitations(state, token)
        )
        link, invitation = match_link(server, state.code), openings.invitation_for(state, token)
        return json(OpenedMatch(state.code, link, seats, invitation))

    async def match_summary(self, request: Request) -> Response:
        """A match's summary, with its result once it has ended. With `wait`, the answer comes when
        the match ends, or after that many seconds with `ended` false."""
        seconds = read_query(request, _SummaryQuery).wait
        with self._guard.trying(request.path_params["code"]) as code:
            match = self._matches.get(code)
            state, unjudged = await match.current(), False
            if seconds and (not state.ended or state.created.table):
                if not await self._has_result(state):
                    until = time.monotonic() + seconds
                    unjudged = not await self._wait_for_the_end(code, until, hang_up(request))
                # Looked up again, since the node may have dropped the idle match meanwhile.
                match = self._matches.get(code)
                await match.current()
        events = match.history.events
        if unjudged and state.created.table:
            events = [*takewhile(lambda event: type(event) is not MatchEnded, events)]
        return json(summarize(events, self._clock.trusted()))

    async def _has_result(self, state: Match) -> bool:
        """A table's end is not yet its result: its tournament may add a verdict to the match, and
        does so before it counts the table as finished."""
        table = state.created.table
        if not (state.ended and table) or state.own_pace:
            return state.ended is not None
        try:
            tournament = await self._tournaments.get(table.tournament).current()
        except Refusal as refusal:
            # A tournament that is gone gives no verdict.
            return not isinstance(refusal, Unavailable)
        return all(one.code != state.code for one in tournament.unfinished_tables)

    async def _wait_for_the_end(
        self, code: str, until: float, hung_up: asyncio.Future[None]
    ) -> bool:
        """Says whether the result came. It polls, since a subscriber would count as a spectator."""
        if self._waiting >= MOST_WAITING:
            raise Refusal("rate_limited", "Too many requests are waiting. Ask without `wait`.")
        self._waiting += 1
        try:
            while not (self._stopping or hung_up.done()) and (left := until - time.monotonic()) > 0:
                await asyncio.sleep(min(POLL_SECONDS, left))
                match = self._matches.get(code)
                # All who wait for one match share one check of the store.
                if (
                    not match.history.state
                    or time.monotonic() > match.aggregate.checked_at + POLL_SECONDS / 2
                ):
                    with suppress(Unavailable):
                        await match.current()
                if match.history.state and await self._has_result(match.history.state):
                    return True
            return False
        finally:
            self._waiting -= 1
