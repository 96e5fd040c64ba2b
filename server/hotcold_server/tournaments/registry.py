"""The tournaments that this node holds."""

import asyncio
import secrets
from collections.abc import Callable
from functools import partial
from itertools import count

from hotcold_protocol.rules.decide import CODE_TAKEN
from hotcold_protocol.rules.identity.codes import digest, read_code
from hotcold_protocol.rules.identity.names import typed_title
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments.codes import (
    is_tournament_code,
    no_such_tournament,
    tournament_code,
)
from hotcold_protocol.rules.tournaments.decide import OpenTournament
from hotcold_protocol.rules.tournaments.settings import resolve_tournament
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments.commands import CreateTournament
from hotcold_protocol.wire.tournaments.events import Run
from hotcold_protocol.wire.tournaments.vocabulary import TournamentSettings
from hotcold_server.errors import Deleted
from hotcold_server.eventsourcing.aggregate import Context
from hotcold_server.eventsourcing.registry import Registry
from hotcold_server.matches.registry import Matches
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.players.names import Names
from hotcold_server.players.news import Newsdesk
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import Workers
from hotcold_server.store.match_logs import MatchLog
from hotcold_server.store.tournament_logs import TOURNAMENTS, TournamentStore
from hotcold_server.tournaments.followers import Followers
from hotcold_server.tournaments.process_manager import ProcessManager
from hotcold_server.tournaments.races import Races
from hotcold_server.tournaments.tournament import LiveTournament


def _read_tournament_code(typed: str) -> str:
    if not is_tournament_code(code := read_code(typed)):
        raise no_such_tournament()
    return code


class Tournaments(Registry[LiveTournament]):
    def __init__(
        self,
        context: Context,
        store: TournamentStore,
        matches: Matches,
        opener: Opener,
        workers: Workers,
        tasks: Tasks,
        blocked: BlockedWords,
        newsdesk: Newsdesk,
        names: Names,
        on_change: Callable[[str], None],
    ) -> None:
        events = context.store
        hold = partial(
            LiveTournament,
            context,
            store,
            lambda aggregate: ProcessManager(
                aggregate, matches, opener, context, store, workers, tasks
            ),
            lambda aggregate: Followers(
                aggregate, matches, events.subscriptions, tasks, blocked, names
            ),
            newsdesk,
            on_change,
            tasks,
        )
        super().__init__(_read_tournament_code, hold)
        self.races = Races(self.get, self.open, matches, workers, tasks)
        self._matches, self._opener, self._tasks = matches, opener, tasks
        self._blocked = blocked

    async def create(self, organiser: Player, token: str, command: CreateTournament) -> str:
        settings, name = resolve_tournament(command), typed_title(command.name)
        if name and self._blocked.blocks(name):
            raise Refusal("bad_settings", "That name has a word that this server blocks.")
        key = secrets.token_hex(16) if command.key is None else command.key
        return await self.open(organiser, digest("tournament", token, key)[:32], settings, name)

    async def open(
        self,
        organiser: Player,
        origin: str,
        settings: TournamentSettings,
        name: str | None,
        run: Run | None = None,
    ) -> str:
        """The code of the tournament with this origin, new or found."""
        for attempt in count():
            code = tournament_code(origin, attempt)
            await self._opener.retire_if_blocked(TOURNAMENTS.stream(code))
            await self._opener.admit(organiser.id, code)
            try:
                await self.get(code).execute(
                    organiser, OpenTournament(code, origin, settings, name=name, run=run)
                )
                break
            except Refusal as refusal:
                if refusal.code != CODE_TAKEN and not isinstance(refusal, Deleted):
                    raise
        return code

    async def current(self, typed: str) -> LiveTournament:
        """The tournament at its stream's end, with the matches at its tables for their scores."""
        held = self.get(typed)
        state = await held.current()
        codes = {
            table.code for table in state.unfinished_tables if table.code and not state.own_pace
        }
        unread = (self._matches.get(code) for code in codes if not self._matches.exists(code))
        await asyncio.gather(*(match.current() for match in unread), return_exceptions=True)
        await held.followers.names.refresh(state)
        await held.process.search()
        return held

    def on_match_ended(self, match: MatchLog) -> None:
        if table := match.state.created.table:
            process = self.get(table.tournament).process
            process.on_match_ended(match.state)
            if not process.busy:
                self._tasks.start(self.get(table.tournament).wake())
