"""Where an archive is, as `--archive` gives it. No error repeats the URL, which may hold a
password."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

FILE_NAME = "archive.sqlite"
"""A data folder's own archive."""


class Location(NamedTuple):
    """An SQLite `file`, or else PostgreSQL's `url`. The `description` has no password."""

    description: str
    file: Path | None = None
    url: str = ""

    @classmethod
    def of_file(cls, file: Path) -> "Location":
        return cls(str(file), file)


def read_location(text: str) -> Location:
    """Raises OSError, with a sentence, for a URL that cannot be used."""
    scheme, found, rest = text.strip().partition("://")
    kind = scheme.lower().partition("+")[0]
    if kind == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
        return Location.of_file(Path(unquote(rest[1:])).expanduser().absolute())
    if not found or kind not in ("postgresql", "postgres"):
        raise OSError(
            "The archive's URL must be postgresql://USER:PASSWORD@HOST/DATABASE, or "
            "sqlite:///FILE with a fourth slash before an absolute path."
        )
    # With no slash before the options, libpq would take an @ in one for the end of a user's name.
    url = "postgresql://" + re.sub(r"^([^/@?]*)(\?\w+=)", r"\1/\2", rest)
    return Location(_describe(url), url=url)


def _describe(url: str) -> str:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import conninfo_to_dict
    except ImportError:
        raise OSError(
            "An archive in PostgreSQL needs the library libpq on this machine. On Debian and "
            "Raspberry Pi OS: sudo apt install libpq5"
        ) from None
    unreadable = OSError(
        "The archive's URL cannot be read. Check its port and the names of its options, and in a "
        "password write /, @, % and & as %2F, %40, %25 and %26."
    )
    try:
        parts = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (ProgrammingError, UnicodeError):
        raise unreadable from None
    hosts, ports = parts.get("host", "").split(","), parts.get("port", "").split(",")
    # A / or an @ ends a password early, and libpq takes the rest for a host, a port or a database.
    path = url.removeprefix("postgresql://").partition("/")[2]
    odd_host = any("@" in host[1:] and not host.startswith("/") for host in hosts)
    if odd_host or "@" in path.partition("?")[0] or not re.fullmatch(r"\d*", "".join(ports)):
        raise unreadable
    servers = (
        f"{host or 'this machine'}{':' * bool(port)}{port}"
        for host, port in zip(hosts, ports * len(hosts), strict=False)
    )
    database = parts.get("dbname", "")
    return f"PostgreSQL at {','.join(servers)}{'/' * bool(database)}{database}"
