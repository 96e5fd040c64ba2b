"""How answers and refusals look over HTTP."""

from collections.abc import Mapping
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Refusal
from hotcold_server.logs import log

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


def uncached(
    body: bytes, media_type: str, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(body, status, {"Cache-Control": "no-store", **(headers or {})}, media_type)


def json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return uncached(encode(value) + b"\n", "application/json", status, headers)


def not_found() -> Refusal:
    return Refusal("not_found", "There is nothing at this address.")


async def on_error(_: Request, error: Exception) -> Response:
    """Every failure is JSON with a `code` and a `message`, as on the socket."""
    if isinstance(error, HTTPException):
        if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            wrong = {"code": "bad_message", "message": "Use GET or HEAD."}
            return json(wrong, error.status_code, {"Allow": "GET, HEAD"})
        error = not_found()
    if isinstance(error, Refusal):
        status = _STATUSES.get(error.code, HTTPStatus.CONFLICT)
        return json({"code": error.code, "message": error.message}, status)
    log.error("request_failed", exc_info=error)
    failed = {"code": "unavailable", "message": "The server failed."}
    return json(failed, HTTPStatus.INTERNAL_SERVER_ERROR)
