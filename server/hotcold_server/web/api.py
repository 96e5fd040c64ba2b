"""The routes under /api that only read: matches' reports, the live list and the records."""

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from hotcold_protocol.rules.identity.codes import read_code
from hotcold_protocol.wire.reports import (
    AccuracyHistory,
    DailyReport,
    Leaderboard,
    Listing,
    Period,
    Profile,
    Review,
)
from hotcold_protocol.wire.vocabulary import Integer, Mode
from hotcold_server import limits
from hotcold_server.matchmaking.code_guard import CodeGuard
from hotcold_server.records.queries import RecordQueries
from hotcold_server.reports.accuracy import AccuracyHistories, accuracy_table
from hotcold_server.reports.cache import Reports
from hotcold_server.reports.making import Export, RoundReview, Table, Wanted
from hotcold_server.runtime.workers import Workers
from hotcold_server.store.listings import Listings
from hotcold_server.web.connection import while_wanted
from hotcold_server.web.responses import json, uncached
from hotcold_server.web.routes import ApiRoute, read_query


class LiveMatches(msgspec.Struct):
    """Public matches that have not ended, newest first."""

    matches: list[Listing]


class _ProfileQuery(msgspec.Struct):
    before: str | None = None


class _BoardQuery(msgspec.Struct):
    mode: Mode = "classic"
    period: Period = "all"
    bots: bool = False
    player: str | None = None


class _ReviewQuery(msgspec.Struct):
    round: Integer = 1


class _TableQuery(msgspec.Struct):
    decimal_comma: bool = False


def record_routes(records: RecordQueries, listings: Listings) -> list[ApiRoute]:
    async def live_matches(_: Request) -> Response:
        """The newest public matches that have not ended."""
        return json(LiveMatches(await listings.newest(limits.LISTED_MATCHES)))

    async def profile(request: Request) -> Response:
        """A player's records, and a page of their history. `before` is the last page's `more`."""
        before = read_query(request, _ProfileQuery).before
        return json(await records.profile(request.path_params["player"], before))

    async def leaderboard(request: Request) -> Response:
        """The best people or bots of a mode, and where `player` stands."""
        asked = read_query(request, _BoardQuery)
        return json(await records.leaderboard(asked.mode, asked.period, asked.bots, asked.player))

    async def daily(_: Request) -> Response:
        """How people have done on today's number."""
        return json(await records.daily())

    return [
        ApiRoute("/api/matches", live_matches, LiveMatches),
        ApiRoute("/api/players/{player}", profile, Profile, _ProfileQuery),
        ApiRoute("/api/leaderboard", leaderboard, Leaderboard, _BoardQuery),
        ApiRoute("/api/daily", daily, DailyReport),
    ]


def accuracy_routes(reports: AccuracyHistories, workers: Workers) -> list[ApiRoute]:
    async def accuracy(request: Request) -> Response:
        """A player's accuracy from match to match."""
        return json(await while_wanted(request, reports.of(request.path_params["player"])))

    async def accuracy_csv(request: Request) -> Response:
        """The same as a table, with nothing pending."""
        comma = read_query(request, _TableQuery).decimal_comma
        whole = await while_wanted(request, reports.of(request.path_params["player"], whole=True))
        saved = {"Content-Disposition": 'attachment; filename="hotcold-accuracy.csv"'}
        return uncached(await workers.run(accuracy_table, whole, comma), "text/csv", headers=saved)

    return [
        ApiRoute("/api/players/{player}/accuracy", accuracy, AccuracyHistory),
        ApiRoute("/api/players/{player}/accuracy.csv", accuracy_csv, "text/csv", _TableQuery),
    ]


def report_routes(reports: Reports, guard: CodeGuard) -> list[ApiRoute]:
    async def report(request: Request, wanted: Wanted) -> bytes:
        with guard.trying(request.path_params["code"]) as code:
            return await while_wanted(request, reports.get(code, wanted))

    async def events(request: Request) -> Response:
        """The match's log as a spectator is sent it, one event to a line."""
        return uncached(await report(request, Export()), "application/x-ndjson")

    async def review(request: Request) -> Response:
        """A finished round, with each guess judged."""
        wanted = RoundReview(read_query(request, _ReviewQuery).round)
        return json(msgspec.Raw(await report(request, wanted)))

    async def guesses(request: Request) -> Response:
        """A table with a row for each guess."""
        return await table(
            request, Table("guesses", read_query(request, _TableQuery).decimal_comma)
        )

    async def rounds(request: Request) -> Response:
        """A table with a row for each player's round."""
        return await table(request, Table("rounds", read_query(request, _TableQuery).decimal_comma))

    async def standings(request: Request) -> Response:
        """A table with each player's place and totals."""
        comma = read_query(request, _TableQuery).decimal_comma
        return await table(request, Table("standings", comma))

    async def table(request: Request, wanted: Table) -> Response:
        body = await report(request, wanted)
        name = f"hotcold-{read_code(request.path_params['code'])}-{wanted.name}.csv"
        saved = {"Content-Disposition": f'attachment; filename="{name}"'}
        return uncached(body, "text/csv", headers=saved)

    return [
        ApiRoute("/api/matches/{code}/events", events, "application/x-ndjson"),
        ApiRoute("/api/matches/{code}/review", review, Review, _ReviewQuery),
        ApiRoute("/api/matches/{code}/guesses.csv", guesses, "text/csv", _TableQuery),
        ApiRoute("/api/matches/{code}/rounds.csv", rounds, "text/csv", _TableQuery),
        ApiRoute("/api/matches/{code}/standings.csv", standings, "text/csv", _TableQuery),
    ]
