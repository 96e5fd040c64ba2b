"""The logs that markers stand for, read from the archive."""

import zlib
from collections.abc import Mapping

from cachetools import TTLCache

from hotcold_server.archive.archive import Archive
from hotcold_server.archive.copies import Packed
from hotcold_server.errors import ArchiveUnavailable, Damaged
from hotcold_server.eventsourcing.stream import Version

KEPT_EVENTS, KEPT_SECONDS = 400_000, 10

_Log = tuple[list[bytes], Version]


class ArchivedLogs:
    def __init__(self, archive: Archive | None, page: int) -> None:
        self._archive, self._page = archive, page
        self._long: TTLCache[tuple[str, Version], _Log] = TTLCache(
            KEPT_EVENTS, KEPT_SECONDS, getsizeof=lambda log: len(log[0])
        )
        """Logs of several pages, so that each page does not fetch the whole of one again."""

    async def packed(self, marked: Mapping[str, Version]) -> dict[str, Packed]:
        if not marked:
            return {}
        if self._archive is None:
            raise ArchiveUnavailable("this store has an archive, and no --archive was given")
        return await self._archive.read(marked)

    async def load(self, code: str, marker: Version) -> _Log:
        """A match's entries, and their version."""
        if kept := self._long.get((code, marker)):
            return kept
        packed = (await self.packed({code: marker}))[code]
        log = unpack(code, packed), packed.version
        if self._page < len(log[0]) <= KEPT_EVENTS:
            self._long[code, marker] = log
        return log


def unpack(code: str, packed: Packed) -> list[bytes]:
    try:
        return packed.payloads()
    except zlib.error:
        raise Damaged.of(code, "its copy in the archive has changed") from None
