"""The browser page's files, read and compressed once."""

import gzip
from collections.abc import Iterator
from functools import cached_property
from hashlib import sha256
from http import HTTPStatus
from importlib.resources import files
from importlib.resources.abc import Traversable

from websockets.http11 import Request, Response

from hotcold_server.web.responses import respond

# Not `mimetypes`: it asks the system, and some systems call JavaScript plain text.
_TYPES = {
    "html": "text/html; charset=utf-8",
    "js": "text/javascript; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "svg": "image/svg+xml",
}


class Asset:
    def __init__(self, body: bytes, content_type: str) -> None:
        self._body, self._type = body, content_type
        self._tag = f'W/"{sha256(body).hexdigest()[:16]}"'

    @cached_property
    def _compressed(self) -> bytes:
        return gzip.compress(self._body, mtime=0)

    def response(self, request: Request) -> Response:
        headers = {"Cache-Control": "no-cache", "ETag": self._tag, "Vary": "Accept-Encoding"}
        body = self._body
        if "gzip" in ",".join(request.headers.get_all("Accept-Encoding")):
            body, headers["Content-Encoding"] = self._compressed, "gzip"
        if self._tag not in request.headers.get_all("If-None-Match"):
            return respond(body, self._type, headers=headers)
        response = respond(body, self._type, HTTPStatus.NOT_MODIFIED, headers)
        response.body = b""
        return response


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, Asset]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _walk(entry, f"{prefix}{entry.name}/")
        elif content_type := _TYPES.get(entry.name.rpartition(".")[2]):
            yield prefix + entry.name, Asset(entry.read_bytes(), content_type)


def load_page() -> dict[str, Asset]:
    """Each file by its path. `/m/` stands for every match's link."""
    folder = files("hotcold_clients").joinpath("page")
    index = folder.joinpath("index.html").read_bytes()
    # The base is relative, so the page finds its files under any proxy's sub-path.
    deeper = index.replace(b'<base href="./"', b'<base href="../"')
    html = _TYPES["html"]
    return {"/": Asset(index, html), "/m/": Asset(deeper, html), **dict(_walk(folder, "/static/"))}
