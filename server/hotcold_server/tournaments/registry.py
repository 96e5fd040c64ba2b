"""The tournaments that this node holds. It owns none: any can be dropped, and read again."""

import asyncio
import secrets
import time
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from hotcold_protocol.rules.decide import CODE_TAKEN
from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.identity.codes import digest, read_code
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments.codes import (
    is_tournament_code,
    no_such_tournament,
    tournament_code,
)
from hotcold_protocol.rules.tournaments.decide import OpenTournament
from hotcold_protocol.rules.tournaments.settings import resolve_tournament
from hotcold_protocol.wire.replies import Close, Refusal
from hotcold_protocol.wire.tournaments.commands import CreateTournament
from hotcold_server.clock import Clock
from hotcold_server.errors import Newer
from hotcold_server.eventsourcing.store import EventStore
from hotcold_server.matches.registry import LINGER_SECONDS, Matches
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.metrics import Metrics
from hotcold_server.players.blocked_words import BlockedWords
from hotcold_server.store.match_logs import MatchLog
from hotcold_server.store.tournament_logs import TournamentStore
from hotcold_server.tasks import Tasks
from hotcold_server.tournaments.followers import Followers
from hotcold_server.tournaments.process_manager import ProcessManager
from hotcold_server.tournaments.tournament import LiveTournament
from hotcold_server.workers import Workers


class Held(NamedTuple):
    live: LiveTournament
    process: ProcessManager
    followers: Followers


class Tournaments:
    def __init__(
        self,
        events: EventStore,
        store: TournamentStore,
        matches: Matches,
        opener: Opener,
        workers: Workers,
        clock: Clock,
        draw: Draw,
        tasks: Tasks,
        metrics: Metrics,
        blocked: BlockedWords,
    ) -> None:
        def hold(code: str) -> Held:
            live = LiveTournament(code, events, store, self._on_change, clock, draw, metrics)
            process = ProcessManager(live, matches, opener, events, workers, tasks)
            return Held(
                live, process, Followers(live, matches, events.subscriptions, tasks, blocked)
            )

        self.held: dict[str, Held] = {}
        self._hold: Callable[[str], Held] = hold
        self._matches, self._opener, self._tasks = matches, opener, tasks
        self._checks: dict[str, asyncio.Task[None]] = {}

    def get(self, typed: str) -> Held:
        """The tournament with this code. Whether it exists comes out with its first command."""
        if not is_tournament_code(code := read_code(typed)):
            raise no_such_tournament()
        if code not in self.held:
            self.held[code] = self._hold(code)
        return self.held[code]

    def exists(self, code: str) -> bool:
        """Whether this node knows, without asking the store, that there is such a tournament."""
        return code in self.held and self.held[code].live.state is not None

    async def create(self, organiser: Player, token: str, command: CreateTournament) -> str:
        settings = resolve_tournament(command)
        key = secrets.token_hex(16) if command.key is None else command.key
        origin = digest("tournament", token, key)[:32]
        for attempt in count():
            code = tournament_code(origin, attempt)
            await self._opener.admit(organiser.id, code)
            try:
                await self.get(code).live.ask(organiser, OpenTournament(code, origin, settings))
                break
            except Refusal as refusal:
                if refusal.code != CODE_TAKEN:
                    raise
        return code

    async def current(self, typed: str) -> Held:
        """The tournament at its stream's end, with the matches at its tables for their scores."""
        held = self.get(typed)
        state = await held.live.current()
        codes = {table.code for table in state.unfinished_tables if table.code}
        unread = (self._matches.get(code) for code in codes if not self._matches.exists(code))
        await asyncio.gather(*(match.current() for match in unread), return_exceptions=True)
        held.process.carry_on()
        return held

    async def wake(self, code: str) -> None:
        held = self.get(code)
        await held.live.wake()
        held.process.carry_on()

    def on_match_ended(self, match: MatchLog) -> None:
        if table := match.state.created.table:
            process = self.get(table.tournament).process
            process.on_match_ended(match.state.code)
            if not process.busy:
                self._tasks.start(self.wake(table.tournament))

    async def tidy(self) -> None:
        """Checks the tournaments that are followed or worked on, and drops the rest."""
        self._checks = {code: task for code, task in self._checks.items() if not task.done()}
        for code, held in list(self.held.items()):
            if code in self._checks:
                continue
            wanted = held.followers or held.process.busy or held.live.busy
            if wanted or time.monotonic() - held.live.checked_at <= LINGER_SECONDS:
                # Each in its own task, so that a shard that is away delays no other's.
                self._checks[code] = self._tasks.start(self._check(held))
            else:
                self.held.pop(code).live.close()

    @property
    def idle(self) -> bool:
        return not any(held.live.busy for held in self.held.values())

    def close(self) -> None:
        while self.held:
            self.held.popitem()[1].live.close()

    async def _check(self, held: Held) -> None:
        await held.live.save_snapshot_if_due()
        try:
            if held.process.busy:
                await held.live.wake()
            elif held.followers:
                await held.live.current()
            else:
                return
        except Refusal as refusal:
            # On reconnecting, they reach a newer node or are told that the tournament is gone.
            if isinstance(refusal, Newer) or refusal.code == "no_such_tournament":
                held.followers.disconnect(Close.RESTARTING)
            raise
        held.process.carry_on()

    def _on_change(self, live: LiveTournament, own: bool) -> None:
        if held := self.held.get(live.code):
            held.followers.on_change()
            if own:
                held.process.carry_on()
