"""The web application: the routes that it is given, and those that operators use."""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Sequence
from functools import cache
from http import HTTPStatus
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from hotcold_protocol.wire.replies import Refusal
from hotcold_server.errors import Unavailable
from hotcold_server.metrics import Metrics
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.web.address import public_address
from hotcold_server.web.gauges import StoreGauges
from hotcold_server.web.openapi import openapi
from hotcold_server.web.page import page_routes
from hotcold_server.web.responses import Problem, json, on_error, uncached
from hotcold_server.web.routes import ApiRoute
from hotcold_server.web.sharing.origins import guard_origins
from hotcold_server.web.sharing.previews import Previews


def web_app(routes: Sequence[BaseRoute], previews: Previews, origins: Collection[str]) -> ASGIApp:
    @cache
    def document() -> dict[str, object]:
        return openapi([route for route in routes if isinstance(route, ApiRoute)])

    async def describe(request: Request) -> Response:
        return json({**document(), "servers": [{"url": public_address(request)}]})

    app = Starlette(
        routes=[
            *routes,
            Route("/api/openapi.json", describe),
            Route("/ws", _not_an_upgrade),
            *page_routes(previews),
        ],
        exception_handlers=dict.fromkeys(
            (Refusal, HTTPException, ClientDisconnect, Exception), on_error
        ),
    )
    # Starlette's redirects are absolute, and would lead out of a proxy's sub-path.
    app.router.redirect_slashes = False
    return guard_origins(app, origins)


def operator_routes(
    probe: Callable[[], Coroutine[Any, Any, None]],
    metrics: Metrics,
    gauges: StoreGauges,
    tasks: Tasks,
) -> list[BaseRoute]:
    probing: asyncio.Task[None] | None = None

    async def health(_: Request) -> Response:
        """Healthy means that a write to every shard went in just now, and was published."""
        nonlocal probing
        if probing is None or probing.done():
            probing = tasks.start(probe())
        try:
            await asyncio.shield(probing)
        except Unavailable:
            raise Refusal(
                "unavailable",
                "This node cannot append, hears no events, or does not know the time.",
            ) from None
        return uncached(b"ok\n", "text/plain")

    async def exposition(_: Request) -> Response:
        await gauges.refresh()
        return uncached(metrics.text(gauges), "text/plain; version=0.0.4")

    return [Route("/healthz", health), Route("/metrics", exposition)]


async def _not_an_upgrade(_: Request) -> Response:
    refusal = Problem("bad_message", "This address takes a WebSocket.")
    return json(refusal, HTTPStatus.UPGRADE_REQUIRED, {"Upgrade": "websocket"})
