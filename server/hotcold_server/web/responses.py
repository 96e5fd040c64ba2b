"""HTTP responses, and the headers that all of them carry."""

from http import HTTPStatus

from websockets.datastructures import Headers
from websockets.http11 import Response

from hotcold_protocol.wire.codec import encode

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'self'"
)


def respond(
    body: bytes,
    content_type: str,
    status: HTTPStatus = HTTPStatus.OK,
    headers: dict[str, str] | None = None,
) -> Response:
    fields = {
        "Content-Type": content_type,
        "Content-Length": str(len(body)),
        "Connection": "close",
        "Cache-Control": "no-store",
        "Content-Security-Policy": POLICY,
        "X-Content-Type-Options": "nosniff",
        # A page's address holds its match's code.
        "Referrer-Policy": "same-origin",
        **(headers or {}),
    }
    return Response(status.value, status.phrase, Headers(fields), body)


def json(value: object, status: HTTPStatus = HTTPStatus.OK) -> Response:
    return respond(encode(value) + b"\n", "application/json", status)


def problem(status: HTTPStatus, code: str, message: str) -> Response:
    return json({"code": code, "message": message}, status)
