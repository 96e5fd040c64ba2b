"""What passes between a node and its archive's database."""

import zlib
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_server.eventsourcing.stream import Version

THREADS = 4
"""The most calls that a node has in the database at once."""

FILE_NAME = "archive.sqlite"


class Location(NamedTuple):
    """An SQLite `file`, or else PostgreSQL's `url`. The `description` has no password."""

    description: str
    file: Path | None = None
    url: str = ""

    @classmethod
    def of_file(cls, file: Path) -> "Location":
        return cls(str(file), file)


def read_location(text: str) -> Location:
    """Reads `--archive`. No error repeats it, since it may hold a password."""
    scheme, found, rest = text.strip().partition("://")
    kind = scheme.lower().partition("+")[0]
    if kind == "sqlite" and rest.startswith("/") and rest not in ("/", "/:memory:"):
        return Location.of_file(Path(unquote(rest[1:])).expanduser().absolute())
    if not found or kind not in ("postgresql", "postgres"):
        raise OSError(
            "The archive's URL must be postgresql://USER:PASSWORD@HOST/DATABASE, or "
            "sqlite:///FILE with a fourth slash before an absolute path."
        )
    try:
        parts = urlsplit(url := f"postgresql://{rest}")
        port = f":{parts.port}" if parts.port else ""
        if "@" in parts.path + parts.fragment or parts.netloc.count("@") > 1:
            raise ValueError
    except ValueError:
        raise OSError(
            "The archive's URL cannot be read. Check its port, and in a password write /, ?, # "
            "and @ as %2F, %3F, %23 and %40."
        ) from None
    host = parts.hostname or parse_qs(parts.query).get("host", ["this machine"])[0]
    return Location(f"PostgreSQL at {host}{port}{parts.path}", url=url)


class Packed(NamedTuple):
    """A log as the archive has it."""

    version: Version
    events: bytes

    @classmethod
    def of(cls, version: Version, payloads: list[bytes]) -> "Packed":
        # A higher level saves a few bytes in a hundred, for twice the time.
        return cls(version, zlib.compress(b"\n".join(payloads), 2))

    def payloads(self) -> list[bytes]:
        """Raises `zlib.error` if the bytes have changed: they end in a checksum."""
        return zlib.decompress(self.events).split(b"\n")


class Copy(NamedTuple):
    """A finished match on its way into the archive."""

    version: Version
    payloads: list[bytes]
    summary: MatchSummary
    expired: bool
    """Whether the retention has left only its results."""


class Snapshot(NamedTuple):
    """What the archive had of some matches, before they were read from Redis."""

    archive: str
    deletions: int
    versions: dict[str, Version]


class Size(NamedTuple):
    matches: int = 0
    bytes: int = 0


class DatabaseError(Exception):
    """The database failed, or is not a hotcold archive. The message is safe to log."""
