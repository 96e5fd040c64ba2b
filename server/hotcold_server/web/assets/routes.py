"""The routes of the page's files, and of the JavaScript client."""

import gzip
import hashlib
import mimetypes
import re
from functools import cache

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from hotcold_server.web.assets.bundle import SOURCES, bundle
from hotcold_server.web.responses import not_found

# Some systems list .js as plain text, and browsers refuse to run a module served as that.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("application/manifest+json", ".webmanifest")

ASK_EACH_TIME = {"Cache-Control": "no-cache"}
_KEEP_FOR_EVER = {"Cache-Control": "public, max-age=31536000, immutable"}


def _takes_gzip(headers: Headers) -> bool:
    accepted = headers.get("Accept-Encoding", "").lower()
    return "gzip" in accepted and not re.search(r"gzip\s*;\s*q=0(\.0*)?\s*(,|$)", accepted)


class _Gzip(GZipMiddleware):
    """Starlette takes `gzip;q=0`, which refuses gzip, for a wish to have it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = super().__call__ if _takes_gzip(Headers(scope=scope)) else self.app
        await app(scope, receive, send)


COMPRESSED = [Middleware(_Gzip, minimum_size=200)]


class _Sources(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(ASK_EACH_TIME)
        return response


def asset_routes() -> list[BaseRoute]:
    return [
        Route("/static-{version}/{path:path}", _bundled),
        Route("/hotcold.js", _client),
        Route("/hotcold.d.ts", _client_types),
        # The files as they are written, at addresses that outlive an upgrade.
        Mount("/static", _Sources(directory=SOURCES, follow_symlink=True), middleware=COMPRESSED),
    ]


async def _bundled(request: Request) -> Response:
    path = request.path_params["path"]
    # A page of another version must get nothing, or it would keep this version's file as its own.
    if f"static-{request.path_params['version']}" != bundle().folder or path not in bundle().files:
        raise not_found()
    return _file(request, bundle().files[path], mimetypes.guess_type(path)[0], _KEEP_FOR_EVER)


async def _client(request: Request) -> Response:
    return _for_any_site(request, bundle().client, "text/javascript")


async def _client_types(request: Request) -> Response:
    return _for_any_site(request, bundle().client_types, "text/plain")


def _for_any_site(request: Request, body: bytes, media_type: str) -> Response:
    """Any site may import the client. Its socket still needs --allow-origin."""
    tag = f'W/"{hashlib.sha256(body).hexdigest()[:16]}"'
    headers = {**ASK_EACH_TIME, "ETag": tag, "Access-Control-Allow-Origin": "*"}
    if tag in request.headers.get("If-None-Match", ""):
        return Response(status_code=304, headers=headers)
    return _file(request, body, media_type, headers)


def _file(
    request: Request, body: bytes, media_type: str | None, headers: dict[str, str]
) -> Response:
    headers = {**headers, "Vary": "Accept-Encoding"}
    if _takes_gzip(request.headers) and len(_packed(body)) < len(body):
        body, headers["Content-Encoding"] = _packed(body), "gzip"
    return Response(body, headers=headers, media_type=media_type)


@cache
def _packed(body: bytes) -> bytes:
    return gzip.compress(body, mtime=0)
