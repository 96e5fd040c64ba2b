"""The page's files as they are served, made from its sources once in each process.

They are all in one folder that is named after their contents. So a browser may keep each for ever,
and can never mix the files of two versions.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from hotcold_server.web.assets.linker import Linker

SOURCES = Path(str(files("hotcold_clients") / "page"))

_STYLESHEETS = re.compile(r'(?:<link rel="stylesheet" href="static/[^"]+">\s*)+')
_CSS_FILLER = re.compile(r"/\*.*?\*/|\n\s*", re.DOTALL)
_FIRST_STYLES = "style/first.css"
_CLIENT_HEADER = (
    "// hotcold's JavaScript client, under the MIT licence. Its types are in hotcold.d.ts.\n"
)


@dataclass(frozen=True)
class Bundle:
    folder: str
    files: dict[str, bytes]
    """By their paths in `folder`."""
    document: bytes
    """index.html, with its links led into `folder`."""
    client: bytes
    client_types: bytes


@cache
def bundle(sources: Path = SOURCES) -> Bundle:
    found = {
        path.relative_to(sources).as_posix(): path.read_bytes()
        for path in sorted(sources.rglob("*"))
        if path.is_file() and not path.name.startswith(".")
    }

    def texts(suffix: str) -> dict[str, str]:
        """Takes these files out of `found`, which is left with those that are served unchanged."""
        paths = [path for path in found if path.endswith(suffix)]
        return {path: found.pop(path).decode().replace("\r\n", "\n") for path in paths}

    linker, types, html = Linker(texts(".js")), texts(".d.ts"), texts(".html")["index.html"]
    styles = {path: _CSS_FILLER.sub(" ", text) for path, text in texts(".css").items()}
    first = re.findall(r'static/([^"]+)', "".join(_STYLESHEETS.findall(html)))
    styles[_FIRST_STYLES] = "".join(styles[path] for path in first)
    html = _STYLESHEETS.sub(f'<link rel="stylesheet" href="static/{_FIRST_STYLES}">\n    ', html)
    served = found | {
        path: text.encode() for path, text in (styles | linker.program("main.js")).items()
    }

    contents = hashlib.sha256()
    for path, body in served.items():
        contents.update(b"%s %d %s" % (path.encode(), len(body), body))
    folder = f"static-{contents.hexdigest()[:12]}"
    document = re.sub(r'(href|src)="static/', rf'\1="{folder}/', html)

    public = re.findall(r"^export (?:function|class) (\w+)", types["client/api.d.ts"], re.MULTILINE)
    client = _CLIENT_HEADER + linker.library("client/hotcold.js", public)
    client_types = "\n".join(text for path, text in types.items() if path.startswith("client/"))
    return Bundle(folder, served, document.encode(), client.encode(), client_types.encode())
