"""Who you are at each server: one token for each server and name, in a file that only you read.

A file is always written whole, and only an import replaces one, so terminals that start together
need no lock.
"""

import os
import secrets
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace
from platformdirs import user_config_path

from hotcold_protocol.client.address import read_server
from hotcold_protocol.rules.identity.codes import digest, player_id
from hotcold_protocol.rules.identity.names import harmless, made_up_name
from hotcold_protocol.wire.commands import Token

FORMAT = 1
LOOPBACK = ("localhost", "127.0.0.1", "::1")


class NotKept(OSError):
    """The identity's folder or file is out of reach."""


class _Versioned(msgspec.Struct, omit_defaults=True):
    format: int


class Identity(_Versioned):
    """`name` is the --name that selects it; empty for none. `plays_as` is the name that an
    import brought, or that `/name` gave."""

    server: str
    name: str
    token: Token
    plays_as: str | None = None

    @property
    def player(self) -> str:
        return player_id(self.token)

    @property
    def chosen_name(self) -> str | None:
        """The name as this machine last knew it."""
        return self.plays_as or self.name or None

    @property
    def shown_name(self) -> str:
        return harmless(self.chosen_name or made_up_name(self.player))

    @property
    def path(self) -> Path:
        return _folder() / f"{digest(self.server, self.name)[:16]}.json"


def new_identity(
    server: str, name: str | None, token: str | None = None, plays_as: str | None = None
) -> Identity:
    """An identity that is not saved yet."""
    name = unicodedata.normalize("NFC", harmless(name or ""))
    # A name from the command line may hold bytes that are not text.
    name = name.encode(errors="replace").decode()
    token = token or secrets.token_urlsafe(24)
    return Identity(FORMAT, _canonical_server(server), name, token, plays_as)


def find_identity(server: str, name: str | None) -> Identity | None:
    """The identity saved for this server and name, if there is one."""
    path = new_identity(server, name).path
    with _in_folder():
        saved = path.read_bytes() if path.exists() else None
    return None if saved is None else _decode(path, saved)


def select_identity(server: str, name: str | None) -> Identity | None:
    """The identity saved for this server and name, or else the only player there who now goes by
    that name. A backup is selected only by its own `old-` name."""
    if (own := find_identity(server, name)) or not name:
        return own
    wanted = new_identity(server, name)
    renamed = {
        other.token: other
        for other in saved_identities()
        if (other.server, other.plays_as) == (wanted.server, wanted.name)
        and other.name != backup_of(other).name
    }
    return next(iter(renamed.values())) if len(renamed) == 1 else None


def load_identity(server: str, name: str | None) -> Identity:
    """The identity that this server and name select; a new one the first time.

    Raises OSError, with a sentence: `NotKept` if it can be neither read nor saved.
    """
    found, new = select_identity(server, name), new_identity(server, name)
    if found and found.name == new.name:
        return found
    # A renamed player is saved under this name too, so that it still works after another rename.
    return save_if_free(replace(found, name=new.name) if found else new)


def load_token(server: str, name: str | None) -> str:
    return load_identity(server, name).token


def saved_identities() -> list[Identity]:
    """Every identity that can be read, at every server."""
    found = []
    for path in _folder().glob("*.json"):
        with suppress(OSError):
            found.append(_decode(path, path.read_bytes()))
    return sorted(found, key=lambda identity: (identity.server, identity.name))


def save_if_free(identity: Identity) -> Identity:
    """Saves the identity unless its server and name have one, and gives the one that they have."""
    with _in_folder():
        # Unlike a rename, a link never replaces: of two terminals, the first one's token stays.
        with _draft(identity) as draft, suppress(FileExistsError):
            os.link(draft, identity.path)
        saved = identity.path.read_bytes()
    return _decode(identity.path, saved)


def backup_of(identity: Identity) -> Identity:
    """The same player under a --name that nobody else has."""
    return replace(identity, name=f"old-{identity.player[:10]}", plays_as=identity.shown_name)


def adopt(identity: Identity) -> None:
    """Saves the identity in place of any other, which is first saved as its `backup_of`."""
    current = find_identity(identity.server, identity.name)
    if current and current.token != identity.token:
        backup = backup_of(current)
        if save_if_free(backup).token != current.token:
            raise OSError(f"Nothing was changed, because --name {backup.name} is taken.")
    with _in_folder(), _draft(identity) as draft:
        draft.replace(identity.path)


def _folder() -> Path:
    return user_config_path("hotcold") / "identities"


@contextmanager
def _in_folder() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise NotKept(f"Cannot keep your identity in {_folder()}: {error.strerror}.") from None


def _decode(path: Path, saved: bytes) -> Identity:
    try:
        text = saved.decode("utf-8-sig")
        if msgspec.json.decode(text, type=_Versioned).format > FORMAT:
            raise OSError(f"The identity in {path} is from a newer hotcold. Upgrade to use it.")
        return msgspec.json.decode(text, type=Identity)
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


@contextmanager
def _draft(identity: Identity) -> Iterator[Path]:
    """A temporary file that holds the identity, on disk, in the identities' folder."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    # It is created with mode 0600, so the token is never readable by others.
    descriptor, name = tempfile.mkstemp(dir=_folder())
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(identity)) + b"\n")
            file.flush()
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
