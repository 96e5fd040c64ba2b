"""Finds the stored logs that have some players' names, and rewrites them without."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from hotcold_server.admin.logs import category_of
from hotcold_server.admin.walk import Walk, mentions
from hotcold_server.archive.archiver import MATCHES_PER_MOVE, Archiver
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.errors import Diverged
from hotcold_server.eventsourcing.store import pages
from hotcold_server.eventsourcing.stream import PAGE, Log, RawLog, Version, reach, version_after
from hotcold_server.redis.shards import Shards
from hotcold_server.store.erasing import Erasing, Stored, entries_of, people_in, without_names
from hotcold_server.store.match_logs import MATCHES
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TournamentStore

ALWAYS = 2**53
"""As the time up to which names are erased: whenever they were given."""
_MOST_SEARCHED = 20
"""For more ids than this, it is quicker to decode each log than to search its text."""


class Eraser:
    """One run through the store."""

    def __init__(
        self, shards: Shards, events: ArchivingStore, archiver: Archiver | None, erasing: Erasing
    ) -> None:
        self.theirs: dict[str, int] = {}
        """The logs that these players are in, each with the time of its last entry."""
        self.changed: set[str] = set()
        self.newer: set[str] = set()
        """The logs that only a newer hotcold could erase a name from."""
        self._events, self._archiver, self._erasing = events, archiver, erasing
        self._rewriter, self._snapshots = Rewriter(shards), TournamentStore(shards).snapshots

    async def run(self, walk: Walk) -> None:
        # Both are listed before anything changes, because a search refuses while a slot is moving.
        codes = [*await walk.tournaments(), *await walk.matches()]
        ids = [id.encode() for id in self._erasing]
        while codes:
            logs, codes = walk.logs(codes, ids if len(ids) <= _MOST_SEARCHED else [b""]), []
            async for raw, log in logs:
                if log is None:
                    self.newer |= {raw.code} if mentions(raw, ids) else set()
                elif people_in(log) & self._erasing.keys() and not await self._erase(raw, log):
                    # It has changed meanwhile, so it is read again.
                    codes.append(raw.code)
        # Matches with no name left are copied too: an earlier run may have stopped before this.
        matches = [code for code in self.theirs if category_of(code) is MATCHES]
        if self._archiver:
            for start in range(0, len(matches), MATCHES_PER_MOVE):
                await self._archiver.copy(matches[start : start + MATCHES_PER_MOVE])

    async def _erase(self, raw: RawLog, log: Stored) -> bool:
        stream, erased = category_of(raw.code).stream(raw.code), without_names(log, self._erasing)
        self.theirs[raw.code] = entries_of(log)[-1].at
        is_match = category_of(raw.code) is MATCHES
        if erased is not log:
            # A busy ladder grows all the time, so its rewrite has to catch up with it.
            later = None if is_match else partial(self._later, raw.code)
            try:
                events = entries_of(erased)
                if not await self._rewriter.rewrite(stream, raw.version, events, later=later):
                    return False
            except Diverged:
                return False
            self.changed.add(raw.code)
        if not is_match and isinstance(erased, Log):
            # The snapshot has names too. An earlier run may have stopped just before this.
            await self._snapshots.drop(stream)
            if len(erased.events) > PAGE:
                edition = reach(raw.version)[0] + (erased is not log)
                version = version_after(f"/{edition}" if edition else "", erased.events[-1])
                await self._snapshots.save(stream, version, erased.state)
        return True

    async def _later(self, code: str, version: Version) -> tuple[Sequence[Any], Version]:
        """A tournament's events since a version. If one has a name to erase it gives none, and
        the rewrite is begun again."""
        category, events = category_of(code), list[Any]()
        async for page in pages(self._events, category.stream(code), version):
            events += [category.decode(code, payload) for payload in page.payloads]
            version = page.version
        named = any(hasattr(one, "name") and one.player in self._erasing for one in events)
        return () if named else events, version
