"""A dump as a file: written so that no earlier one is lost, and read however it was saved."""

import codecs
import glob
import gzip
import io
import os
import re
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from hotcold_protocol.rules.tournaments.codes import is_tournament_code

LONGEST_LINE = 8_000_000
"""The end of the largest ladder has well under a million characters."""

_LEFT_FOR_SECONDS = 3600
_PACKED = {b"PK\3\4": "zip", b"BZh": "bzip2", b"\xfd7zXZ": "xz", b"\x28\xb5\x2f\xfd": "zstd"}
_MILESTONE = re.compile(
    r'\{"type":"(?P<type>(?:match|tournament)_(?:created|ended)|log_deleted|deleted)",'
    r'"(?:match|tournament|code)":"(?P<code>\w+)"(?:,"seq":\d+)?(?:,"at":(?P<at>\d+))?'
)


class _Game(Struct, gc=False):
    deleted: bool
    ends: frozenset[int] = frozenset()
    """When it ended. A ruling can give a tournament a second end."""


def read_lines(file: io.BufferedReader, progress: Callable[[int], None]) -> Iterator[str]:
    """The lines of a file in UTF-8 or UTF-16, packed with gzip or not. Raises ValueError where it
    cannot go on. `progress` is told how far into the file it has got."""
    start = file.peek(8)
    for magic, program in _PACKED.items():
        if start.startswith(magic):
            raise ValueError(f"this file is packed with {program}: unpack it first")
    number = 0
    try:
        plain = gzip.GzipFile(fileobj=file) if start.startswith(b"\x1f\x8b") else file
        text = io.TextIOWrapper(plain, _encoding(plain.peek(2)), errors="surrogateescape")
        while line := text.readline(LONGEST_LINE + 1):
            number += 1
            if len(line) > LONGEST_LINE:
                raise ValueError(f"line {number} is longer than any line of a dump")
            if number % 1000 == 0 and file.seekable():
                progress(file.tell())
            yield line
    except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError):
        raise ValueError(f"the file is cut off or damaged after line {number}") from None


def _encoding(start: bytes) -> str:
    """Windows PowerShell saves a program's output in UTF-16."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return {b"{\0": "utf-16-le", b"\0{": "utf-16-be"}.get(start[:2], "utf-8-sig")


class NewDump:
    """A file that only its owner can read. An earlier one stands until this one is whole."""

    def __init__(self, file: Path, expired_until: int = 0) -> None:
        """The retention has deleted the tournaments that ended by `expired_until`."""
        self._file, self._expired_until = file.resolve(), expired_until
        self.lacks: set[str] = set()
        """The games of the earlier dump that this one lacks, or has without the end that they had,
        and does not know to be deleted."""
        self.earlier: Path | None = None
        """Where the earlier dump has been kept, if it has any such."""

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        file = self._file
        if file.exists() and _is_part_of_a_store(file):
            raise OSError(f"{file} is part of a store. Name the file to write the dump to.")
        self._remove_leftovers()
        try:
            handle, name = tempfile.mkstemp(".partial", f"{file.name}.", file.parent)
        except OSError as error:
            raise OSError(f"Cannot write in {file.parent}: {error.strerror}.") from None
        partial = Path(name)
        try:
            with os.fdopen(handle, "wb") as output:
                yield output
                output.flush()
                os.fsync(output.fileno())
            if file.exists():
                self._keep_the_earlier(_games_in(file), _games_in(partial))
            partial.replace(file)
            _sync_folder(file.parent)
        finally:
            partial.unlink(missing_ok=True)

    def _remove_leftovers(self) -> None:
        """A dump that was killed leaves a part, which has names and secrets too."""
        for partial in self._file.parent.glob(f"{glob.escape(self._file.name)}.????????.partial"):
            with suppress(OSError):
                if partial.stat().st_mtime < time.time() - _LEFT_FOR_SECONDS:
                    partial.unlink()

    def _keep_the_earlier(self, had: dict[str, _Game], has: dict[str, _Game]) -> None:
        """A nightly dump of a store that has lost games must not destroy their only copy."""
        file = self._file
        for code, was in had.items():
            kept = (now := has.get(code)) and (now.deleted or was.ends <= now.ends)
            old = was.ends and max(was.ends) <= self._expired_until
            if not (kept or (old and is_tournament_code(code))):
                self.lacks.add(code)
        if self.lacks and not has:
            raise OSError(
                f"This store has no games, and {file} has some, so it is left as it is. "
                "Check that this is the right store, or dump to another file."
            )
        if self.lacks:
            made = datetime.fromtimestamp(file.stat().st_mtime, UTC)
            names = (f"{file.name}.{made:%Y-%m-%d}.{number}" for number in count(1))
            self.earlier = next(path for path in map(file.with_name, names) if not path.exists())
            file.rename(self.earlier)


def _is_part_of_a_store(file: Path) -> bool:
    """It is an easy slip to name what is to be backed up."""
    with file.open("rb") as opened:
        is_database = opened.read(16).startswith((b"SQLite format 3\0", b"REDIS0"))
    return is_database or file.name.endswith("-wal") or file.parent.name == "appendonlydir"


def _games_in(dump: Path) -> dict[str, _Game]:
    games: dict[str, _Game] = {}
    with suppress(ValueError), dump.open("rb") as file:
        for found in filter(None, map(_MILESTONE.match, read_lines(file, lambda _: None))):
            type, at = found["type"], int(found["at"] or 0)
            game = games.setdefault(found["code"], _Game(type.endswith("deleted")))
            if type.endswith("ended"):
                game.ends |= {at}
    return games


def _sync_folder(folder: Path) -> None:
    """Otherwise a power cut could undo the renaming."""
    if os.name == "posix":
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
