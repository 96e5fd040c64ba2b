"""The routes with which another program opens a match and learns its result."""

import asyncio
import re
import secrets
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from hotcold_protocol.client.address import match_link
from hotcold_protocol.rules.identity.codes import digest, player_id
from hotcold_protocol.rules.identity.letters import legible, look
from hotcold_protocol.rules.identity.names import harmless, made_up_name, read_name
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.summary import summarize
from hotcold_protocol.wire.codec import UNREADABLE
from hotcold_protocol.wire.commands import Create, Token
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.summaries import HeldSeat, MatchSummary, OpenedMatch
from hotcold_server import limits
from hotcold_server.clock import Clock
from hotcold_server.errors import Unavailable
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.web.codes import CodeGuard
from hotcold_server.web.responses import json
from hotcold_server.web.routes import ApiRoute, read_query

LONGEST_WAIT_SECONDS = 300
MOST_WAITING = 2000
POLL_SECONDS = 0.25
OPENINGS_PER_SECOND, OPENINGS_AT_ONCE = 200, 1000
BODY_BYTES = 2**15


class NewMatch(Create, frozen=True, tag="create"):
    """The fields of the `create` command, and `players`: the names of those for whom seats are
    held. With `players`, `seat` defaults to false, and `seats` to just enough."""

    players: Annotated[tuple[str, ...], Meta(max_length=1000)] = ()


class _SummaryQuery(Struct):
    wait: Annotated[float, Meta(ge=0, le=LONGEST_WAIT_SECONDS)] = 0


class MatchRoutes:
    def __init__(
        self,
        matches: Matches,
        opener: Opener,
        guard: CodeGuard,
        blocked: BlockedWords,
        clock: Clock,
    ) -> None:
        self.routes = [
            ApiRoute("/api/matches", self.open_match, OpenedMatch, takes=NewMatch),
            ApiRoute("/api/matches/{code}", self.match_summary, MatchSummary, _SummaryQuery),
        ]
        self._matches, self._opener, self._guard = matches, opener, guard
        self._blocked, self._clock = blocked, clock
        # Tokens cost nothing to make, so the whole node has one allowance.
        self._openings = limits.Allowance(OPENINGS_PER_SECOND, OPENINGS_AT_ONCE)
        self._waiting, self._stopping = 0, False

    def stop_waiting(self) -> None:
        """Answers those who wait with the match as it is, so that they ask another node."""
        self._stopping = True

    async def open_match(self, request: Request) -> Response:
        """Opens a match with the caller as its host, and holds a seat for each of the `players`.
        The same `key` from the same token gives the same match and the same invitations."""
        token = _token(request)
        asked = _new_match(await _body(request))
        if not self._openings.available():
            raise Refusal("rate_limited", "Too many matches are being opened. Wait a moment.")
        self._openings.spend()
        id, key = player_id(token), secrets.token_hex(16) if asked.key is None else asked.key
        host = Player(id, made_up_name(id))
        names = tuple(
            self._blocked.screen(name) or made_up_name(digest(token, key, place))
            for place, name in enumerate(_distinct_names(asked.players))
        )
        opening = openings.created(host, token, asked, key, names)
        state = (await self._opener.open(host, opening, counted=True)).history.state
        assert state
        server = _public_address(request)
        seats = tuple(
            HeldSeat(name, invitation, match_link(server, state.code, invitation))
            for name, invitation in openings.guest_invitations(state, token)
        )
        link, invitation = match_link(server, state.code), openings.invitation_for(state, token)
        return json(OpenedMatch(state.code, link, seats, invitation))

    async def match_summary(self, request: Request) -> Response:
        """A match's summary, with its result once it has ended. With `wait`, the answer comes when
        the match ends, or after that many seconds with `ended` false."""
        seconds = read_query(request, _SummaryQuery).wait
        with self._guard.trying(request) as code:
            match = self._matches.get(code)
            if not (await match.current()).ended and seconds:
                await self._wait_for_the_end(match.code, time.monotonic() + seconds)
                # Got again, since an idle match may have been dropped meanwhile.
                match = self._matches.get(code)
                await match.current()
        return json(summarize(match.history.events, self._clock.trusted()))

    async def _wait_for_the_end(self, code: str, until: float) -> None:
        """It looks again and again, since a subscriber would count as a spectator."""
        if self._waiting >= MOST_WAITING:
            raise Refusal("rate_limited", "Too many requests are waiting. Ask without `wait`.")
        self._waiting += 1
        try:
            while not self._stopping and (left := until - time.monotonic()) > 0:
                await asyncio.sleep(min(POLL_SECONDS, left))
                match = self._matches.get(code)
                # All who wait for one match share one check of the store.
                if (
                    not match.history.state
                    or time.monotonic() > match.aggregate.checked_at + POLL_SECONDS / 2
                ):
                    with suppress(Unavailable):
                        await match.current()
                if match.history.state and match.history.state.ended:
                    return
        finally:
            self._waiting -= 1


def _token(request: Request) -> str:
    scheme, _, given = request.headers.get("Authorization", "").strip().partition(" ")
    with suppress(msgspec.ValidationError, UnicodeError):
        if scheme.lower() == "bearer":
            # A header arrives as Latin-1, and the same token in a `hello` as UTF-8.
            return msgspec.convert(given.encode("latin-1").decode().strip(), Token)
    message = "Send `Authorization: Bearer TOKEN`, where TOKEN is a secret of 16 to 128 characters."
    raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > BODY_BYTES:
            too_long = f"A body has at most {BODY_BYTES:,} bytes."
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_long)
    return body


def _new_match(body: bytes) -> NewMatch:
    """Whatever its Content-Type says, since `curl -d` calls JSON a form."""
    try:
        text = body.decode("utf-8-sig").strip() or "{}"
        asked = msgspec.json.decode(text, type=NewMatch)
        given = msgspec.json.decode(text)
    except UNREADABLE as error:
        why = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)[:200]
        message = f"The body is not the JSON of a new match: {why}.{_choices(why)}"
        raise Refusal("bad_message", message) from None
    for field, value in given.items():
        if value is None:
            raise Refusal("bad_message", f"`{field}` is null: leave it out instead.")
    if not asked.players:
        return asked
    seat = given.get("seat", False)
    return replace(asked, seat=seat, seats=given.get("seats", len(asked.players) + seat))


def _choices(why: str) -> str:
    """What a field may be, if the fault is a word that it does not take."""
    wrong = re.search(r"enum value .* at `\$\.(\w+)`", why)
    if not wrong:
        return ""
    field = msgspec.json.schema(NewMatch)["$defs"]["NewMatch"]["properties"].get(wrong[1], {})
    words = [word for one in field.get("anyOf", [field]) for word in one.get("enum", ())]
    rush = ' A Rush is {"format": "sprint", "first_to": 5}.' * ("'rush'" in why.lower())
    return f" It takes {', '.join(words)}.{rush}" if words else ""


def _distinct_names(typed: tuple[str, ...]) -> list[str]:
    names: list[str] = []
    taken: set[str] = set()
    for place, text in enumerate(typed):
        field = f"`players[{place}]`"
        if not legible(harmless(text)):
            raise Refusal("bad_message", f"{field} is blank: each needs a name.")
        try:
            names.append(name := read_name(text, ""))
        except Refusal as refusal:
            raise Refusal("bad_message", f"{field}: {refusal.message}") from None
        # Both, since a letter may have a twin in only one of its cases.
        looks = {look(name).casefold(), look(name.casefold())}
        if looks & taken:
            raise Refusal("bad_message", f"{field}: two of them are called {name}, or look so.")
        taken |= looks
    return names


def _public_address(request: Request) -> str:
    """The server as the caller reached it. They are told nothing but their own headers back."""
    headers = request.headers
    secure = headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower() == "https"
    prefix = headers.get("X-Forwarded-Prefix", "").strip("/")
    return f"{'https' if secure else 'http'}://{request.url.netloc}/{prefix}".rstrip("/")
