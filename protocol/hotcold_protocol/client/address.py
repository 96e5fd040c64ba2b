"""Servers, codes and links, as people type and paste them."""

import re
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlencode, urlsplit

from hotcold_protocol.rules.identity.codes import CODE_LENGTH, is_code, read_code

DEFAULT_PORT = 8765
DEFAULT_SERVER = f"http://127.0.0.1:{DEFAULT_PORT}"

TOKEN_LENGTH = 32

_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}


class Target(NamedTuple):
    """A match, with its server, invitation and view if a link gave them."""

    code: str
    server: str | None = None
    invitation: str | None = None
    view: str | None = None


class IdentityLink(NamedTuple):
    """What makes someone the same player on another device."""

    server: str
    token: str
    name: str | None = None

    @property
    def may_be_cut(self) -> bool:
        """Whether the link ends in a token of another length than those that hotcold makes."""
        return not self.name and len(self.token) != TOKEN_LENGTH


def read_server(text: str) -> str:
    """Any accepted spelling of a server as its page's URL, with no slash at the end."""
    text = text.strip()
    bare = "://" not in text
    try:
        parts = urlsplit(f"http://{text}" if bare else text)
        port = parts.port
    except ValueError as error:
        raise ValueError(f"{text!r} is not a server address: {error}.") from None
    if parts.scheme not in _SCHEMES or not parts.hostname or re.search(r"\s", text):
        raise ValueError(f"{text!r} is not a server address: give host:port or an http(s) URL.")
    host = f"{parts.netloc}:{DEFAULT_PORT}" if bare and port is None else parts.netloc
    path = parts.path.rstrip("/").removesuffix("/ws")
    return f"{_SCHEMES[parts.scheme]}://{host.lower()}{path}"


def read_target(text: str) -> Target:
    """A match's code or link."""
    text = text.strip()
    server, code, fragment = None, text, {}
    if link := re.fullmatch(r"(.+)/(?:m|embed)/([^/?#]*)/?(?:\?[^#]*)?(?:#(.*))?", text):
        server, code = read_server(link[1]), link[2]
        fragment = {field: values[0] for field, values in parse_qs(link[3] or "").items()}
    if not is_code(read_code(code)):
        raise ValueError(
            f"{code!r} is not a match code: a code has {CODE_LENGTH} letters and digits, "
            "and never 0, O, 1, I or L."
        )
    return Target(read_code(code), server, fragment.get("invite"), fragment.get("view"))


def socket_url(server: str) -> str:
    return "ws" + server.removeprefix("http") + "/ws"


def match_link(server: str, code: str, invitation: str | None = None) -> str:
    """A match's link. The invitation follows a `#`, which browsers send to no server."""
    return f"{server}/m/{code}" + (f"#invite={invitation}" if invitation else "")


def view_link(server: str, code: str, view: str) -> str:
    return f"{match_link(server, code)}#view={view}"


def identity_link(identity: IdentityLink) -> str:
    """The token follows a `#`, so a browser that opens the link sends it to no server."""
    fields = {"identity": identity.token} | ({"name": identity.name} if identity.name else {})
    return f"{identity.server}/#{urlencode(fields, quote_via=quote)}"


def read_identity_link(text: str) -> IdentityLink:
    """An identity link as it is pasted. No error repeats the token."""
    server, _, fragment = text.strip().strip("<>\"'").partition("#")
    fields = {field: values[0] for field, values in parse_qs(fragment).items()}
    if "identity" not in fields:
        raise ValueError("That is not an identity link, which looks like SERVER/#identity=…")
    if not 16 <= len(fields["identity"]) <= 128:
        raise ValueError("That identity link is cut short or damaged. Copy all of it again.")
    return IdentityLink(read_server(server), fields["identity"], fields.get("name"))
