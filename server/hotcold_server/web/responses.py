"""How answers and refusals look over HTTP."""

from collections.abc import Mapping
from http import HTTPStatus

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.logs import log

_STATUSES = {
    "bad_message": HTTPStatus.BAD_REQUEST,
    "bad_settings": HTTPStatus.BAD_REQUEST,
    "limit_reached": HTTPStatus.TOO_MANY_REQUESTS,
    "not_allowed": HTTPStatus.BAD_REQUEST,
    "not_organiser": HTTPStatus.FORBIDDEN,
    "sealed": HTTPStatus.FORBIDDEN,
    "not_found": HTTPStatus.NOT_FOUND,
    "no_such_match": HTTPStatus.NOT_FOUND,
    "no_such_tournament": HTTPStatus.NOT_FOUND,
    "round_not_open": HTTPStatus.NOT_FOUND,
    "rate_limited": HTTPStatus.TOO_MANY_REQUESTS,
    "damaged": HTTPStatus.INTERNAL_SERVER_ERROR,
    "unavailable": HTTPStatus.SERVICE_UNAVAILABLE,
}


class Problem(Struct):
    """Every failure, as on the socket: an error code, and a sentence for a person."""

    code: str
    message: str


def uncached(
    body: bytes, media_type: str, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(body, status, {"Cache-Control": "no-store", **(headers or {})}, media_type)


def json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return uncached(encode(value) + b"\n", "application/json", status, headers)


def not_found() -> Refusal:
    return Refusal("not_found", "There is nothing at this address.")


async def on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            allowed = ", ".join(_methods_for(request))
            wrong = Problem("bad_message", f"This address takes only {allowed}.")
            return json(wrong, error.status_code, {"Allow": allowed})
        if error.status_code != HTTPStatus.NOT_FOUND:
            return json(Problem("bad_message", error.detail), error.status_code, error.headers)
        error = not_found()
    if isinstance(error, ClientDisconnect):
        error = Refusal("bad_message", "The body was cut off.")
    if isinstance(error, Refusal):
        status = _STATUSES.get(error.code, HTTPStatus.CONFLICT)
        return json(Problem(error.code, error.message), status)
    log.error("request_failed", exc_info=error)
    return json(Problem("unavailable", "The server failed."), HTTPStatus.INTERNAL_SERVER_ERROR)


def _methods_for(request: Request) -> list[str]:
    """The methods of every route at this path. Starlette would name only the first route's."""
    routes = [route for route in request.app.routes if isinstance(route, Route)]
    here = [route for route in routes if route.path_regex.match(request.url.path)]
    return sorted({"GET", "HEAD"}.union(*(route.methods or () for route in here)))
