"""A player's open matches and tournaments, their finished tournaments, and their calls in one
stream. The directory says where to look, and the streams say what is so."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from hotcold_protocol.rules.room import rooms
from hotcold_protocol.rules.room.calls import match_calls
from hotcold_protocol.rules.tournaments import calls as cups
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.calls import Call, OwnTournament
from hotcold_protocol.wire.replies import Ok, Refusal
from hotcold_protocol.wire.reports import Profile
from hotcold_protocol.wire.tournaments.events import TournamentCreated
from hotcold_server import limits
from hotcold_server.errors import Damaged, Deleted, Newer, Unavailable
from hotcold_server.eventsourcing.store import EventStore
from hotcold_server.matches.registry import Matches
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.players.directory import UNFINISHED, Directory, Finished
from hotcold_server.players.news import Newsdesk
from hotcold_server.store.tournament_logs import TOURNAMENTS
from hotcold_server.tournaments.registry import Tournaments
from hotcold_server.tournaments.screening import screened_creation
from hotcold_server.yours.mending import Mender

FINISHED_A_PAGE = 100


class Lists:
    def __init__(
        self,
        directory: Directory,
        newsdesk: Newsdesk,
        mender: Mender,
        matches: Matches,
        tournaments: Tournaments,
        events: EventStore,
        blocked: BlockedWords,
    ) -> None:
        self._directory, self._newsdesk, self._mender = directory, newsdesk, mender
        self._matches, self._tournaments = matches, tournaments
        self._events, self._blocked = events, blocked

    async def open(self, player: str) -> Ok:
        await self._up_to_date()
        codes = await self._directory.unfinished(player)
        states = await self._matches.states(code for code in codes if not is_tournament_code(code))
        rows = [row for state in states if (row := rooms.open_match(state, player))]
        rows.sort(key=lambda row: row.at, reverse=True)
        found = await asyncio.gather(*map(self._tournament, filter(is_tournament_code, codes)))
        own = [one for state in found if state and (one := cups.open_tournament(state, player))]
        own.sort(key=lambda row: row.at, reverse=True)
        most = limits.OPEN_MATCHES
        return Ok(0, open=tuple(rows[:most]), tournaments=tuple(own[:most]))

    async def with_tournaments(self, profile: Profile, before: str | None) -> Profile:
        """Adds the tournaments that ended in the time that this page of the history covers."""
        await self._up_to_date()
        player, span = profile.player, (_time(profile.more, 0), _time(before, UNFINISHED))
        finished = await self._directory.finished(player, *span, FINISHED_A_PAGE)
        rows = await asyncio.gather(*(self._finished(one, player) for one in finished))
        return replace(profile, tournaments=tuple(filter(None, rows)))

    async def calls(self, code: str, player: str) -> tuple[list[Call], int | None]:
        """A stream's calls for this player, and the `seq` that they are as of. That is None for a
        stream that is gone for good."""
        try:
            if is_tournament_code(code):
                state = await self._current(code)
                return [c for one, c in cups.tournament_calls(state) if one == player], state.seq
            match = await self._matches.get(code).current()
        except (Unavailable, Newer):
            raise
        except Refusal:
            return [], None
        calls = [call for one, call in match_calls(match) if one == player]
        table = match.created.table
        if calls and table and (tournament := await self._tournament(table.tournament)):
            rival = table.players[table.players[0] == player]
            calls = [cups.in_tournament(call, tournament, rival) for call in calls]
        return calls, match.seq

    async def _up_to_date(self) -> None:
        await self._mender.converted()
        await self._newsdesk.written()

    async def _current(self, code: str) -> Tournament:
        held = self._tournaments.get(code)
        await held.followers.names.refresh(await held.current())
        return held.followers.screened()

    async def _tournament(self, code: str) -> Tournament | None:
        try:
            return await self._current(code)
        except Unavailable:
            raise
        except Refusal:
            return None

    async def _finished(self, one: Finished, player: str) -> OwnTournament | None:
        """Only the first event is read. It has the name, and is gone if the tournament is."""
        with suppress(Damaged, Deleted, Newer, ValueError):
            for payload in (await self._events.read(TOURNAMENTS.stream(one.code), most=1)).payloads:
                created = TOURNAMENTS.decode(one.code, payload)
                # A code that the retention has freed may have gone to a later tournament.
                if isinstance(created, TournamentCreated) and created.at <= one.at:
                    created = screened_creation(created, self._blocked)
                    row = cups.own_tournament(created, player, one.at)
                    placed = replace(row, rank=one.rank, ranked=one.ranked)
                    return replace(placed, entered=one.rank is not None, ended=True)
        return None


def _time(stamp: str | None, otherwise: int) -> int:
    """A history's stamp begins with the time at which its match ended."""
    digits = (stamp or "")[:13]
    return int(digits) if digits.isascii() and digits.isdigit() else otherwise
