"""The routes under /api/tournaments."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import BaseRoute

from hotcold_protocol.rules.identity.codes import player_id
from hotcold_protocol.rules.tournaments.showing.own_pace import Sight, sight_of
from hotcold_protocol.rules.tournaments.view import Overview, view
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments.events import decode_tournament_event
from hotcold_protocol.wire.tournaments.reports import Rivals, TournamentBoard
from hotcold_server.eventsourcing.store import EventStore, pages
from hotcold_server.eventsourcing.stream import Version
from hotcold_server.matchmaking.code_guard import CodeGuard
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.runtime.made_once import MadeOnce
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import Workers
from hotcold_server.tournaments.names import renamed_event
from hotcold_server.tournaments.registry import Tournaments
from hotcold_server.tournaments.screening import screened_event
from hotcold_server.tournaments.tournament import LiveTournament
from hotcold_server.web.connection import while_wanted
from hotcold_server.web.new_match import read_token
from hotcold_server.web.responses import json, uncached
from hotcold_server.web.routes import ApiRoute, read_query

KEPT_BYTES = 32 * 2**20

_MakeTable = Callable[[LiveTournament, bool], Awaitable[bytes]]


class _CsvQuery(msgspec.Struct):
    decimal_comma: bool = False


def tournament_routes(
    tournaments: Tournaments,
    store: EventStore,
    workers: Workers,
    blocked: BlockedWords,
    guard: CodeGuard,
    tasks: Tasks,
) -> list[BaseRoute]:
    # The key has the log's version and the names, so a table that is kept is never out of date.
    tables = MadeOnce[tuple[str, Version, int, bool, Sight], bytes](tasks, KEPT_BYTES, len)
    # A ladder's log can be tens of megabytes, so only one is in memory at a time.
    one_log = asyncio.Lock()

    async def find(request: Request) -> LiveTournament:
        with guard.trying(request.path_params["code"]) as code:
            return await tournaments.current(code)

    async def tournament_board(request: Request) -> Response:
        """A tournament's standings, pairings and tables."""
        return json(msgspec.Raw((await find(request)).followers.board(every_table=True)))

    async def tournament_rivals(request: Request) -> Response:
        """One entrant's record against each rival."""
        overview, player = (await find(request)).followers.overview(), request.path_params["player"]
        if not isinstance(overview, Overview):
            raise Refusal("not_found", "In an own-pace race nobody meets a rival.")
        if player not in overview.state.entrants:
            raise Refusal("not_found", "That player has not entered this tournament.")
        return json(overview.rivals(player))

    async def tournament_events(request: Request) -> Response:
        """A tournament's log, as JSON Lines."""
        live = await find(request)
        stream, state = live.aggregate.stream, live.followers.overview().state

        async def lines() -> AsyncIterator[bytes]:
            async for page in pages(store, stream):
                # It stops where `state` does, since that decides what is shown.
                events = map(decode_tournament_event, page.payloads)
                seen = (view(event, state) for event in events if event.seq <= state.seq)
                yield b"".join(encode(screened_event(event, blocked)) + b"\n" for event in seen)

        return StreamingResponse(
            lines(), 200, {"Cache-Control": "no-store"}, "application/x-ndjson"
        )

    async def tournament_standings(request: Request) -> Response:
        """A tournament's standings, as CSV. With the organiser's `Authorization: Bearer TOKEN`,
        an open own-pace race has the rows of their board."""
        live, viewer = await find(request), None
        # A proxy's own `Authorization` is no reason to refuse what anyone may read.
        with suppress(HTTPException):
            viewer = player_id(read_token(request))
        organising = sight_of(live.followers.overview().state, viewer) == "organiser"
        sight: Sight = "organiser" if organising else "anyone"
        return await download(request, live, "standings", partial(standings, sight), sight)

    async def tournament_results(request: Request) -> Response:
        """A tournament's results, as CSV."""
        return await download(request, await find(request), "results", results)

    async def tournament_progress(request: Request) -> Response:
        """Each player's results across a run of own-pace races, as CSV. It needs the organiser's
        token, in `Authorization: Bearer TOKEN`."""
        from hotcold_protocol.analysis.tournaments.tables import progress_csv

        viewer, comma = player_id(read_token(request)), read_query(request, _CsvQuery).decimal_comma
        code = (await find(request)).code
        made = progress_csv(await tournaments.races.progress(viewer, code), comma)
        saved = {"Content-Disposition": f'attachment; filename="hotcold-{code}-progress.csv"'}
        return uncached(made, "text/csv", headers=saved)

    async def download(
        request: Request,
        live: LiveTournament,
        table: str,
        make: _MakeTable,
        sight: Sight = "anyone",
    ) -> Response:
        comma = read_query(request, _CsvQuery).decimal_comma
        name = f"hotcold-{live.code}-{table}.csv"
        version, names = live.aggregate.history.version, live.followers.names.stored
        key = name, version, hash(frozenset(names.items())), comma, sight
        made = tables.get(key, partial(make, live, comma))
        saved = {"Content-Disposition": f'attachment; filename="{name}"'}
        return uncached(await while_wanted(request, made), "text/csv", headers=saved)

    async def standings(sight: Sight, live: LiveTournament, decimal_comma: bool) -> bytes:
        from hotcold_protocol.analysis.tournaments.tables import standings_csv

        return standings_csv(live.followers.overview().state, decimal_comma, sight)

    async def results(live: LiveTournament, decimal_comma: bool) -> bytes:
        stream = live.aggregate.stream
        async with one_log:
            stored = [b"\n".join(page.payloads) async for page in pages(store, stream)]
            return await workers.run(
                _results_csv, stored, live.followers.names.stored, blocked, decimal_comma
            )

    path = "/api/tournaments/{code}"
    return [
        ApiRoute(path, tournament_board, TournamentBoard),
        ApiRoute(path + "/rivals/{player}", tournament_rivals, Rivals),
        ApiRoute(path + "/events", tournament_events, "application/x-ndjson"),
        ApiRoute(path + "/standings.csv", tournament_standings, "text/csv", _CsvQuery),
        ApiRoute(path + "/results.csv", tournament_results, "text/csv", _CsvQuery),
        ApiRoute(
            path + "/progress.csv", tournament_progress, "text/csv", _CsvQuery, needs_token=True
        ),
    ]


def _results_csv(
    stored: Sequence[bytes], names: Mapping[str, str], blocked: BlockedWords, decimal_comma: bool
) -> bytes:
    from hotcold_protocol.analysis.tournaments.tables import results_csv

    payloads = (payload for page in stored for payload in page.split(b"\n"))
    events = (renamed_event(decode_tournament_event(payload), names) for payload in payloads)
    return results_csv((screened_event(event, blocked) for event in events), decimal_comma)
