"""Finds matches for an operator: the newest, or those of a code, a tournament, an id or a name."""

import unicodedata
from collections.abc import AsyncIterator, Sequence

from hotcold_protocol.rules.identity.codes import is_code, read_code
from hotcold_protocol.wire.summaries import MatchSummary
from hotcold_server.archive.archive import Archive
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.errors import Damaged, Newer
from hotcold_server.players.names import Names
from hotcold_server.redis.indexes import Indexes
from hotcold_server.store.match_logs import summary_of


class Finder:
    def __init__(
        self,
        events: ArchivingStore,
        indexes: Indexes,
        archive: Archive | None,
        names: Names,
        now: int,
    ) -> None:
        self._events, self._indexes, self._archive, self._now = events, indexes, archive, now
        self._names = names
        self.unreadable: set[str] = set()

    async def find(self, search: str, most: int, live_only: bool) -> list[MatchSummary]:
        """The newest first. An empty `search` finds every match."""
        searches = {search}
        # A leaderboard shows a stored name, which its player may never have had in a seat.
        if text := _folded(search):
            searches |= {id async for id, _, name in self._names.all() if _folded(name) == text}
        found = {
            one.match: one for each in searches for one in await self._find(each, most, live_only)
        }
        return sorted(found.values(), key=latest_time, reverse=True)[:most]

    async def _find(self, search: str, most: int, live_only: bool) -> list[MatchSummary]:
        code, text = read_code(search), _folded(search)

        def named(name: str) -> bool:
            return text in _folded(name)

        def wanted(summary: MatchSummary) -> bool:
            theirs = any(seat.player == text or named(seat.name) for seat in summary.players)
            found = not text or theirs or summary.host == text or summary.tournament == code
            return summary.match == code or (found and summary.kind != "ghost_offer")

        codes = [one for one in (code, *await self._indexes.times("deadlines")) if is_code(one)]
        found = {one.match: one async for one in self._summaries(codes) if wanted(one)}
        if live_only:
            found = {code: summary for code, summary in found.items() if not summary.ended}
        else:
            # Redis is searched first. A match that leaves it meanwhile is then in the archive.
            ended, room = await self._indexes.times("ended"), most
            async for summary in self._summaries(sorted(ended, key=ended.__getitem__)[::-1]):
                if wanted(summary):
                    found[summary.match], room = summary, room - 1
                if not room:
                    break
            if self._archive:
                codes = await self._archive.newest(most, text, code, named if text else None)
                found |= {summary.match: summary async for summary in self._summaries(codes)}
        return list(found.values())

    async def _summaries(self, codes: Sequence[str]) -> AsyncIterator[MatchSummary]:
        logs = self._events.logs(codes)
        for code in codes:
            try:
                if isinstance(raw := await anext(logs), Damaged):
                    raise raw
                summary = await summary_of(raw, self._now)
            except (Damaged, Newer):
                self.unreadable.add(code)
                continue
            if summary:
                yield summary


def latest_time(summary: MatchSummary) -> int:
    return summary.result.ended_at if summary.result else summary.created_at


def _folded(text: str) -> str:
    """With no case or accents, so that `zoe` finds Zoë."""
    letters = unicodedata.normalize("NFKD", text).casefold()
    return " ".join("".join(one for one in letters if not unicodedata.combining(one)).split())
