"""GET and HEAD: the page, logs, reports, health and metrics."""

import asyncio
from http import HTTPStatus
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote

import msgspec
from websockets.http11 import Request, Response

from hotcold_protocol.rules.codes import is_code, read_code
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.reports import Period
from hotcold_protocol.wire.vocabulary import Integer, Mode
from hotcold_server import limits
from hotcold_server.live import reports
from hotcold_server.logs import log
from hotcold_server.store.listings import newest_listings
from hotcold_server.store.shards import Unavailable
from hotcold_server.web.page import load_page
from hotcold_server.web.responses import json, problem, respond

if TYPE_CHECKING:
    from hotcold_server.node import Node


_STATUSES = {
    "bad_message": HTTPStatus.BAD_REQUEST,
    "sealed": HTTPStatus.FORBIDDEN,
    "not_found": HTTPStatus.NOT_FOUND,
    "no_such_match": HTTPStatus.NOT_FOUND,
    "round_not_open": HTTPStatus.NOT_FOUND,
    "rate_limited": HTTPStatus.TOO_MANY_REQUESTS,
    "damaged": HTTPStatus.INTERNAL_SERVER_ERROR,
    "unavailable": HTTPStatus.SERVICE_UNAVAILABLE,
}


class _Query(msgspec.Struct):
    round: Integer = 1
    before: str | None = None
    mode: Mode = "classic"
    period: Period = "all"
    bots: bool = False
    player: str | None = None
    decimal_comma: bool = False


def _read_query(text: str) -> _Query:
    try:
        return msgspec.convert(dict(parse_qsl(text)), _Query, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal("bad_message", f"The query is wrong: {error}.") from None


def _not_found() -> Refusal:
    return Refusal("not_found", "There is nothing at this address.")


def _redirect(path: str) -> Response:
    return respond(b"", "text/plain", HTTPStatus.FOUND, {"Location": path})


class Routes:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self._page = load_page()
        self._probe: asyncio.Task[None] | None = None
        self._unknown_codes = limits.Allowance(
            limits.HTTP_UNKNOWN_CODES_PER_SECOND, limits.HTTP_UNKNOWN_CODES
        )

    async def answer(self, request: Request) -> Response:
        if request.method not in ("GET", "HEAD"):
            response = problem(HTTPStatus.METHOD_NOT_ALLOWED, "bad_message", "Use GET or HEAD.")
            response.headers["Allow"] = "GET, HEAD"
            return response
        try:
            response = await self._route(request)
        except Refusal as refusal:
            status = _STATUSES.get(refusal.code, HTTPStatus.CONFLICT)
            response = problem(status, refusal.code, refusal.message)
        except Exception:
            log.exception("request_failed")
            response = problem(
                HTTPStatus.INTERNAL_SERVER_ERROR, "unavailable", "The server failed."
            )
        if request.method == "HEAD":
            response.body = b""
        return response

    async def _route(self, request: Request) -> Response:
        path, _, query = request.path.partition("?")
        node = self._node
        match [unquote(part) for part in path.split("/")[1:]]:
            case ["m", _]:
                return self._page["/m/"].response(request)
            case ["m", code, ""] if is_code(read_code(code)):
                return _redirect(f"../{read_code(code)}")
            case ["api", "matches"]:
                listings = await newest_listings(node.log.shards, limits.LISTED_MATCHES)
                return json({"matches": listings})
            case ["api", "matches", code, part]:
                return await self._of_match(read_code(code), part, query)
            case ["api", "players", player]:
                return json(await node.records.profile(player, _read_query(query).before))
            case ["api", "leaderboard"]:
                asked = _read_query(query)
                board = node.records.leaderboard(asked.mode, asked.period, asked.bots, asked.player)
                return json(await board)
            case ["api", "daily"]:
                return json(await node.records.daily())
            case ["healthz"]:
                return await self._health()
            case ["metrics"]:
                return respond(node.matches.metrics.text(), "text/plain; version=0.0.4")
            case _ if path in self._page:
                return self._page[path].response(request)
            case [code] if is_code(read_code(code)):
                return _redirect(f"m/{read_code(code)}")
            case _:
                raise _not_found()

    async def _of_match(self, code: str, part: str, query: str) -> Response:
        matches = self._node.matches
        # HTTP has no connection or player to count against, so the whole node has one allowance.
        held = code in matches.held and matches.held[code].state
        if not held and not self._unknown_codes.available():
            raise Refusal("rate_limited", "Too many unknown codes were tried. Wait a moment.")
        try:
            match = matches.get(code)
            if part == "events":
                return respond(await reports.export(matches, match), "application/x-ndjson")
            if part == "review":
                return json(await reports.review(matches, match, _read_query(query).round, None))
            if part not in ("guesses.csv", "rounds.csv"):
                raise _not_found()
            name: reports.Table = "guesses" if part == "guesses.csv" else "rounds"
            saved = {"Content-Disposition": f'attachment; filename="hotcold-{code}-{part}"'}
            body = await reports.table(matches, match, name, _read_query(query).decimal_comma)
            return respond(body, "text/csv; charset=utf-8", headers=saved)
        except Refusal as refusal:
            if refusal.code == "no_such_match":
                self._unknown_codes.spend()
            raise

    async def _health(self) -> Response:
        """Healthy means that a write to every shard went in just now, and was heard."""
        if self._probe is None or self._probe.done():
            self._probe = self._node.tasks.start(self._node.matches.feed.probe())
        try:
            await asyncio.shield(self._probe)
        except Unavailable:
            raise Refusal("unavailable", "This node cannot append, or hears no events.") from None
        return respond(b"ok\n", "text/plain")
