"""The routes under /api: matches' reports, the live list and the records."""

from collections.abc import Callable

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from hotcold_protocol.rules.codes import read_code
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.reports import Period
from hotcold_protocol.wire.vocabulary import Integer, Mode
from hotcold_server import limits
from hotcold_server.reports.cache import Reports
from hotcold_server.reports.making import Export, RoundReview, Table, Wanted
from hotcold_server.store.indexes import Indexes
from hotcold_server.store.record_queries import RecordQueries
from hotcold_server.web.responses import json, uncached


class _Query(msgspec.Struct):
    round: Integer = 1
    before: str | None = None
    mode: Mode = "classic"
    period: Period = "all"
    bots: bool = False
    player: str | None = None
    decimal_comma: bool = False


def _query(request: Request) -> _Query:
    given = {name: value for name, value in request.query_params.items() if value}
    try:
        return msgspec.convert(given, _Query, strict=False)
    except msgspec.ValidationError as error:
        raise Refusal("bad_message", f"The query is wrong: {error}.") from None


def record_routes(records: RecordQueries, indexes: Indexes) -> list[BaseRoute]:
    async def live_matches(_: Request) -> Response:
        return json({"matches": await indexes.listings(limits.LISTED_MATCHES)})

    async def profile(request: Request) -> Response:
        return json(await records.profile(request.path_params["player"], _query(request).before))

    async def leaderboard(request: Request) -> Response:
        asked = _query(request)
        return json(await records.leaderboard(asked.mode, asked.period, asked.bots, asked.player))

    async def daily(_: Request) -> Response:
        return json(await records.daily())

    return [
        Route("/api/matches", live_matches),
        Route("/api/players/{player}", profile),
        Route("/api/leaderboard", leaderboard),
        Route("/api/daily", daily),
    ]


def report_routes(reports: Reports, in_play: Callable[[str], bool]) -> list[BaseRoute]:
    # HTTP has no connection or player to count against, so the whole node has one allowance.
    unknown_codes = limits.Allowance(
        limits.HTTP_UNKNOWN_CODES_PER_SECOND, limits.HTTP_UNKNOWN_CODES
    )

    async def report(request: Request, wanted: Wanted) -> bytes:
        code = read_code(request.path_params["code"])
        if not in_play(code) and not unknown_codes.available():
            raise Refusal("rate_limited", "Too many unknown codes were tried. Wait a moment.")
        try:
            return await reports.get(code, wanted)
        except Refusal as refusal:
            if refusal.code == "no_such_match":
                unknown_codes.spend()
            raise

    async def events(request: Request) -> Response:
        return uncached(await report(request, Export()), "application/x-ndjson")

    async def review(request: Request) -> Response:
        return json(msgspec.Raw(await report(request, RoundReview(_query(request).round))))

    async def guesses(request: Request) -> Response:
        return await table(request, Table("guesses", _query(request).decimal_comma))

    async def rounds(request: Request) -> Response:
        return await table(request, Table("rounds", _query(request).decimal_comma))

    async def table(request: Request, wanted: Table) -> Response:
        body = await report(request, wanted)
        name = f"hotcold-{read_code(request.path_params['code'])}-{wanted.name}.csv"
        saved = {"Content-Disposition": f'attachment; filename="{name}"'}
        return uncached(body, "text/csv", headers=saved)

    return [
        Route("/api/matches/{code}/events", events),
        Route("/api/matches/{code}/review", review),
        Route("/api/matches/{code}/guesses.csv", guesses),
        Route("/api/matches/{code}/rounds.csv", rounds),
    ]
