"""The routes of the browser page: its files, and the links that lead to it."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from hotcold_protocol.rules.identity.codes import is_code, read_code
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_server.web.assets.bundle import bundle
from hotcold_server.web.assets.routes import ASK_EACH_TIME, COMPRESSED, asset_routes
from hotcold_server.web.responses import not_found


def page_routes() -> list[BaseRoute]:
    """`/{code}` would also match `/healthz` and `/ws`, so these go after all other routes."""
    at_root = bundle().document
    # The base is relative, so the page finds its files under any proxy's sub-path.
    one_deeper = at_root.replace(b'<base href="./"', b'<base href="../"')

    async def home(_: Request) -> Response:
        return HTMLResponse(at_root, headers=ASK_EACH_TIME)

    async def link(_: Request) -> Response:
        return HTMLResponse(one_deeper, headers=ASK_EACH_TIME)

    async def link_with_slash(request: Request) -> Response:
        return RedirectResponse(f"../{_code(request)}", 302)

    async def bare_code(request: Request) -> Response:
        code = _code(request)
        return RedirectResponse(f"{'t' if is_tournament_code(code) else 'm'}/{code}", 302)

    return [
        Route("/", home, middleware=COMPRESSED),
        Route("/m/", link, middleware=COMPRESSED),
        Route("/m/{code}", link, middleware=COMPRESSED),
        Route("/m/{code}/", link_with_slash),
        Route("/t/", link, middleware=COMPRESSED),
        Route("/t/{code}", link, middleware=COMPRESSED),
        Route("/t/{code}/", link_with_slash),
        *asset_routes(),
        Route("/{code}", bare_code),
    ]


def _code(request: Request) -> str:
    code = read_code(request.path_params["code"])
    if not (is_code(code) or is_tournament_code(code)):
        raise not_found()
    return code
