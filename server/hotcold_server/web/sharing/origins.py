"""What a browser may let another site do with a response: frame an embed, or read the API."""

from collections.abc import Collection

from starlette.datastructures import MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADER = "Content-Security-Policy"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; manifest-src 'self'; base-uri 'self'; form-action 'none'"
)
FRAMED_ANYWHERE = {_HEADER: _POLICY}
"""It has no `frame-ancestors`, since `*` there would still shut out a page opened from a file."""


def guard_origins(app: ASGIApp, allowed: Collection[str]) -> ASGIApp:
    """Only the `allowed` origins may read the API. No other site may frame a response, unless that
    has the headers `FRAMED_ANYWHERE`."""
    api = CORSMiddleware(
        app,
        allow_origins=allowed,
        allow_methods=("GET", "HEAD", "POST"),
        allow_headers=("Authorization",),
        expose_headers=("Content-Disposition",),
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.setdefault(_HEADER, f"{_POLICY}; frame-ancestors 'self'")
            await send(message)

        shared = allowed and scope["path"].startswith("/api/")
        await (api if shared else app)(scope, receive, send_with_policy)

    return guarded
