"""Writes what a link leads to into the page's `og:` tags, which chats read without running it."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from html import escape

import msgspec

from hotcold_protocol.analysis.export.preview import Preview, match_preview, tournament_preview
from hotcold_protocol.rules.summary import summarize
from hotcold_protocol.wire.tournaments.reports import TournamentBoard
from hotcold_server.clock import Clock
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.code_guard import CodeGuard
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.tournaments.registry import Tournaments

PATIENCE_SECONDS = 0.5
"""A person waits for the same page, and needs no preview."""

PICTURE = "static/app/preview.png"

_TAG = re.compile(r'(<meta property="og:(title|description|image)" content=")[^"]*')


class Previews:
    """Each gives None if the look-up fails, is refused or is slow."""

    def __init__(
        self,
        matches: Matches,
        tournaments: Tournaments,
        guard: CodeGuard,
        clock: Clock,
        tasks: Tasks,
    ) -> None:
        self._matches, self._tournaments = matches, tournaments
        self._guard, self._clock, self._tasks = guard, clock, tasks

    async def of_match(self, typed: str) -> Preview | None:
        return await self._if_quick(typed, self._match)

    async def of_tournament(self, typed: str) -> Preview | None:
        return await self._if_quick(typed, self._tournament)

    async def _match(self, code: str) -> Preview:
        match = self._matches.get(code)
        removed = (await match.current()).barred
        return match_preview(summarize(match.history.events, self._clock.trusted()), removed)

    async def _tournament(self, code: str) -> Preview:
        board = (await self._tournaments.current(code)).followers.board()
        return tournament_preview(msgspec.json.decode(board, type=TournamentBoard))

    async def _if_quick(
        self, typed: str, look_up: Callable[[str], Awaitable[Preview]]
    ) -> Preview | None:
        async def guarded() -> Preview:
            with self._guard.trying(typed) as code:
                return await look_up(code)

        # A slow look-up is left running, so that an unknown code still counts against the limit.
        task = self._tasks.start(guarded())
        await asyncio.wait([task], timeout=PATIENCE_SECONDS)
        found = task.done() and not task.cancelled() and not task.exception()
        return task.result() if found else None


def with_preview(page: str, server: str, preview: Preview | None) -> str:
    """There is no `og:url`: a chat would link to it, and so drop the invitation after the `#`."""
    values = {"image": f"{server}/{PICTURE}", **(preview._asdict() if preview else {})}
    return _TAG.sub(
        lambda tag: tag[1] + escape(values[tag[2]]) if tag[2] in values else tag[0], page
    )
