"""The routes of the browser page: its files, and the links that lead to it."""

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from hotcold_protocol.analysis.export.preview import Preview
from hotcold_protocol.rules.identity.codes import is_code, read_code
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_server.web.address import public_address
from hotcold_server.web.assets.bundle import bundle
from hotcold_server.web.assets.routes import ASK_EACH_TIME, COMPRESSED, asset_routes
from hotcold_server.web.responses import not_found
from hotcold_server.web.sharing.origins import FRAMED_ANYWHERE
from hotcold_server.web.sharing.previews import Previews, with_preview


def page_routes(previews: Previews) -> list[BaseRoute]:
    """`/{code}` would also match `/healthz` and `/ws`, so these go after all other routes."""
    at_root = bundle().document.decode()
    # The base is relative, so the page finds its files under any proxy's sub-path.
    one_deeper = at_root.replace('<base href="./"', '<base href="../"')

    def page(request: Request, html: str, preview: Preview | None = None) -> Response:
        html = with_preview(html, public_address(request), preview)
        return HTMLResponse(html, headers=ASK_EACH_TIME)

    async def home(request: Request) -> Response:
        return page(request, at_root)

    async def no_code(request: Request) -> Response:
        return page(request, one_deeper)

    async def match(request: Request) -> Response:
        return page(request, one_deeper, await previews.of_match(request.path_params["code"]))

    async def tournament(request: Request) -> Response:
        return page(request, one_deeper, await previews.of_tournament(request.path_params["code"]))

    async def embed(request: Request) -> Response:
        response = await match(request)
        response.headers.update(FRAMED_ANYWHERE)
        return response

    async def link_with_slash(request: Request) -> Response:
        return RedirectResponse(f"../{_code(request)}", 302)

    async def bare_code(request: Request) -> Response:
        code = _code(request)
        return RedirectResponse(f"{'t' if is_tournament_code(code) else 'm'}/{code}", 302)

    return [
        Route("/", home, middleware=COMPRESSED),
        Route("/m/", no_code, middleware=COMPRESSED),
        Route("/m/{code}", match, middleware=COMPRESSED),
        Route("/m/{code}/", link_with_slash),
        Route("/t/", no_code, middleware=COMPRESSED),
        Route("/t/{code}", tournament, middleware=COMPRESSED),
        Route("/t/{code}/", link_with_slash),
        Route("/embed/{code}", embed, middleware=COMPRESSED),
        Route("/embed/{code}/", link_with_slash),
        *asset_routes(),
        Route("/{code}", bare_code),
    ]


def _code(request: Request) -> str:
    code = read_code(request.path_params["code"])
    if not (is_code(code) or is_tournament_code(code)):
        raise not_found()
    return code
