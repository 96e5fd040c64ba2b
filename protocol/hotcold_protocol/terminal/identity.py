"""Who you are at each server: one token for each server and name, in a file that only you read.

A file is written once, whole, and never changed, so terminals that start together need no lock.
"""

import os
import secrets
import tempfile
import unicodedata
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from platformdirs import user_config_path

from hotcold_protocol.client.address import read_server
from hotcold_protocol.rules.codes import digest
from hotcold_protocol.rules.names import harmless
from hotcold_protocol.wire.commands import Token

FORMAT = 1
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class NotKept(OSError):
    """The identity's folder or file is out of reach."""


class _Versioned(msgspec.Struct):
    format: int


class _Identity(_Versioned):
    server: str
    name: str
    token: Token


def load_token(server: str, name: str | None) -> str:
    """The token saved for this server and name; a new one the first time.

    Raises OSError, with a sentence: `NotKept` if it can be neither read nor saved.
    """
    server, name = _canonical_server(server), unicodedata.normalize("NFC", harmless(name or ""))
    # A name from the command line may hold bytes that are not text.
    name = name.encode(errors="replace").decode()
    path = user_config_path("hotcold") / "identities" / f"{digest(server, name)[:16]}.json"
    try:
        if not path.exists():
            _save(path, _Identity(FORMAT, server, name, secrets.token_urlsafe(24)))
        saved = path.read_bytes()
    except OSError as error:
        raise NotKept(f"Cannot keep your identity in {path.parent}: {error.strerror}.") from None
    try:
        text = saved.decode("utf-8-sig")
        if msgspec.json.decode(text, type=_Versioned).format > FORMAT:
            raise OSError(f"The identity in {path} is from a newer hotcold. Upgrade to use it.")
        return msgspec.json.decode(text, type=_Identity).token
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise OSError(
            f"The identity in {path} is damaged ({error}). Delete it to start as a new player."
        ) from None


def _canonical_server(server: str) -> str:
    """One spelling for each server. The scheme counts: an https token is never sent in clear."""
    parts = urlsplit(read_server(server))
    host = "localhost" if parts.hostname in LOOPBACK else parts.hostname or ""
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}{parts.path}"


def _save(path: Path, identity: _Identity) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file is created with mode 0600, so the token is never readable by others.
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
        draft.write(msgspec.json.format(msgspec.json.encode(identity)) + b"\n")
        draft.flush()
        os.fsync(draft.fileno())
        # Unlike a rename, a link never replaces: of two terminals, the first one's token stays.
        with suppress(FileExistsError):
            os.link(draft.name, path)
