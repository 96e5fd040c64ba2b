"""The routes of the browser page: its files, and the links that lead to it."""

import mimetypes
import re
from importlib.resources import files
from pathlib import Path

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from hotcold_protocol.rules.identity.codes import is_code, read_code
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_server.web.responses import not_found

# Some systems list .js as plain text, and browsers refuse to run a module served as that.
mimetypes.add_type("text/javascript", ".js")

_ASK_EACH_TIME = {"Cache-Control": "no-cache"}
"""Browsers check each file on every load, so that none mixes the files of two versions."""


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_ASK_EACH_TIME)
        return response


class _Gzip(GZipMiddleware):
    """Starlette takes `gzip;q=0`, which refuses gzip, for a wish to have it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        accepted = Headers(scope=scope).get("Accept-Encoding", "")
        refused = re.search(r"gzip\s*;\s*[qQ]=0(\.0*)?\s*(,|$)", accepted)
        await (self.app if refused else super().__call__)(scope, receive, send)


def page_routes() -> list[BaseRoute]:
    """`/{code}` would also match `/healthz` and `/ws`, so these go after all other routes."""
    folder = Path(str(files("hotcold_clients") / "page"))
    at_root = (folder / "index.html").read_bytes()
    # The base is relative, so the page finds its files under any proxy's sub-path.
    one_deeper = at_root.replace(b'<base href="./"', b'<base href="../"')

    async def home(_: Request) -> Response:
        return HTMLResponse(at_root, headers=_ASK_EACH_TIME)

    async def link(_: Request) -> Response:
        return HTMLResponse(one_deeper, headers=_ASK_EACH_TIME)

    async def link_with_slash(request: Request) -> Response:
        return RedirectResponse(f"../{_code(request)}", 302)

    async def bare_code(request: Request) -> Response:
        code = _code(request)
        return RedirectResponse(f"{'t' if is_tournament_code(code) else 'm'}/{code}", 302)

    compressed = [Middleware(_Gzip, minimum_size=200)]
    return [
        Route("/", home, middleware=compressed),
        Route("/m/", link, middleware=compressed),
        Route("/m/{code}", link, middleware=compressed),
        Route("/m/{code}/", link_with_slash),
        Route("/t/", link, middleware=compressed),
        Route("/t/{code}", link, middleware=compressed),
        Route("/t/{code}/", link_with_slash),
        Mount("/static", _Files(directory=folder, follow_symlink=True), middleware=compressed),
        Route("/{code}", bare_code),
    ]


def _code(request: Request) -> str:
    code = read_code(request.path_params["code"])
    if not (is_code(code) or is_tournament_code(code)):
        raise not_found()
    return code
