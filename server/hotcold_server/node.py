"""A node: its parts put together, started, and stopped without losing an answer.

This is the only file that knows all the parts. Each is handed just what it uses.
"""

import asyncio
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial

from hotcold_protocol.rules.game.fairness import Draw
from hotcold_protocol.rules.tournaments.codes import is_tournament_code
from hotcold_protocol.wire.reports import Profile
from hotcold_server.admin.commands import Admin
from hotcold_server.archive.store import ArchivingStore
from hotcold_server.archive.upkeep import Upkeep
from hotcold_server.clock import Clock
from hotcold_server.config import Config
from hotcold_server.eventsourcing.aggregate import Context
from hotcold_server.eventsourcing.deadlines import Deadlines
from hotcold_server.eventsourcing.projections import Projections
from hotcold_server.matches.absence import Absences
from hotcold_server.matches.bots import BotDriver
from hotcold_server.matches.feeds.crowd import Crowds
from hotcold_server.matches.feeds.notices import Notices
from hotcold_server.matches.feeds.room import RoomFeeds
from hotcold_server.matches.feeds.stage import Stages
from hotcold_server.matches.host_calls import HostCalls
from hotcold_server.matches.match import LiveMatch
from hotcold_server.matches.registry import Matches
from hotcold_server.matches.screening import screened
from hotcold_server.matchmaking.code_guard import CodeGuard
from hotcold_server.matchmaking.lobby import Lobby
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.matchmaking.quick import QuickMatches
from hotcold_server.matchmaking.recent import Recent
from hotcold_server.matchmaking.tv import Tv
from hotcold_server.metrics import Metrics
from hotcold_server.players.bans import Bans
from hotcold_server.players.directory import Directory
from hotcold_server.players.names import Names
from hotcold_server.players.news import Newsdesk
from hotcold_server.projections.registry import all_projections
from hotcold_server.records.generations import Generations
from hotcold_server.records.projection import RecordsProjection
from hotcold_server.records.queries import RecordQueries
from hotcold_server.records.writing import Records
from hotcold_server.redis import expiry
from hotcold_server.redis.indexes import Indexes
from hotcold_server.reports.accuracy import AccuracyHistories
from hotcold_server.reports.cache import Reports
from hotcold_server.reports.making import accuracy_of
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.runtime.workers import Workers
from hotcold_server.sockets.connections import Connections
from hotcold_server.sockets.following import Following
from hotcold_server.sockets.handlers import Handlers
from hotcold_server.sockets.naming import RENAMED, Naming
from hotcold_server.sockets.session import Session
from hotcold_server.status import status
from hotcold_server.storage import Store
from hotcold_server.store.journal import match_journal
from hotcold_server.store.listings import Listings
from hotcold_server.store.match_logs import MATCHES, MatchLog
from hotcold_server.store.tournament_logs import TournamentStore
from hotcold_server.tournaments.registry import Tournaments
from hotcold_server.web.api import accuracy_routes, record_routes, report_routes
from hotcold_server.web.app import operator_routes, web_app
from hotcold_server.web.gauges import StoreGauges
from hotcold_server.web.matches import MatchRoutes
from hotcold_server.web.server import HttpServer
from hotcold_server.web.sharing.previews import Previews
from hotcold_server.web.tournaments import tournament_routes
from hotcold_server.yours.calls import CallFeeds
from hotcold_server.yours.lists import Lists
from hotcold_server.yours.mending import Mender

DRAIN_SECONDS = 3


class Node:
    addresses: list[tuple[str, int]]
    port: int

    def __init__(self, store: Store, config: Config, clock: Clock, draw: Draw) -> None:
        self.store, self._config, self._clock = store, config, clock
        self.tasks, self.metrics = tasks, metrics = Tasks(), Metrics()
        # Two pools, so that no report ever stands between a bot and its next guess.
        self._bot_workers, self._report_workers = Workers(), Workers(background=True)

        shards = store.shards
        self.events = events = ArchivingStore(
            shards, store.archive, tasks, metrics.append, for_players=True
        )
        context = Context(events, clock, draw, metrics)
        self.records = RecordQueries(shards, clock, config.blocked_words)
        indexes, listings, lobby = Indexes(shards), Listings(shards), Lobby(shards)

        projections = all_projections(Records(shards))
        self.projections = Projections(
            MATCHES, projections, events, indexes, match_journal(shards), tasks
        )
        self.upkeep = Upkeep(
            store.archive,
            events,
            self.projections,
            self._rebuild,
            lambda state: self._report_workers.run(accuracy_of, state),
            config,
            clock,
            store.shared,
        )

        bots, on_ended = BotDriver(self._bot_workers, tasks), self._on_match_ended
        self.newsdesk = newsdesk = Newsdesk(shards, tasks)
        self._recent = recent = Recent(shards, tasks)
        self.absences = Absences(lambda match: crowds.of(match), events.subscriptions.probe, clock)
        self.matches = matches = Matches(
            partial(
                LiveMatch,
                screened(MATCHES, config.blocked_words),
                context,
                bots,
                newsdesk,
                on_ended,
                self._on_match_changed,
                tasks,
            )
        )
        metrics.count_matches, metrics.clock = matches.count_unfinished, clock
        if durability := store.durability:
            metrics.count_unsafe_masters = lambda: durability.unsafe_masters
        if archive := store.archive:
            metrics.count_gone_back = lambda: archive.stamps.times_gone_back
        self.deadlines = Deadlines(self._wake, indexes, clock, tasks, store.shared)

        notices = Notices(shards, events.subscriptions.node, tasks)
        crowds, stages = Crowds(matches, notices), Stages(self._report_workers, clock, tasks)
        tv = Tv(matches, listings, recent, Bans(shards), clock, tasks)

        opener = Opener(matches, lobby, context, config.blocked_words)
        quick = QuickMatches(opener, lobby, clock)
        reports = Reports(events, self._report_workers, clock, tasks)
        caught_up = partial(self.projections.caught_up, RecordsProjection.name)
        accuracy = AccuracyHistories(self.records, reports, shards, caught_up, clock)
        names = Names(shards)
        self.tournaments = tournaments = Tournaments(
            context,
            TournamentStore(shards),
            matches,
            opener,
            self._report_workers,
            tasks,
            config.blocked_words,
            newsdesk,
            names,
            self.upkeep.on_tournament_changed,
        )
        directory = Directory(shards)
        self.mender = mender = Mender(shards, matches, tournaments, clock, tasks)
        self._lists = lists = Lists(
            directory, newsdesk, mender, matches, tournaments, events, config.blocked_words
        )
        self.calls = calls = CallFeeds(directory, lists, events.subscriptions, clock, tasks)
        naming = Naming(names, self.records.name, config.blocked_words, calls, notices, clock)
        events.subscriptions.on_notice = lambda code, notice: (
            naming.on_renamed(code) if notice == RENAMED else crowds.on_notice(code, notice)
        )
        self.host_calls = HostCalls(matches, crowds, directory.follows_calls)
        rooms = RoomFeeds(matches, crowds, tasks)
        following = Following(matches, lists, calls, crowds, rooms, stages, tv)
        handlers = Handlers(
            matches,
            opener,
            quick,
            following,
            reports,
            accuracy,
            self._own_profile,
            self._report_workers,
            clock,
            tournaments,
            naming,
            self.host_calls,
        )
        rate, words = config.commands_per_second, config.blocked_words
        guard = CodeGuard(lambda code: matches.exists(code) or tournaments.exists(code))
        new_session = partial(
            Session, matches, handlers, rate, naming, guard, clock, tasks, metrics
        )
        self.connections = Connections(new_session, config, metrics)

        gauges = StoreGauges(partial(status, store, clock), tasks)
        self._match_routes = MatchRoutes(matches, tournaments, opener, guard, words, clock)
        routes = [
            *self._match_routes.routes,
            *report_routes(reports, guard),
            *record_routes(self.records, listings),
            *accuracy_routes(accuracy, self._report_workers),
            *tournament_routes(tournaments, events, self._report_workers, words, guard, tasks),
            *operator_routes(self._probe, metrics, gauges, tasks),
        ]
        app = web_app(routes, Previews(matches, tournaments, guard, clock, tasks), config.origins)
        self.http = HttpServer(app, self.connections.new, config.host, config.port)

    async def start(self) -> None:
        self.addresses = await self.http.listen()
        self.port = self.addresses[0][1]
        every = self.tasks.every
        every(0.25, self.events.subscriptions.ensure_listeners)
        every(self.deadlines.seconds, self.deadlines.sweep)
        every(1, self.matches.tidy)
        every(1, self.absences.sweep)
        every(1, self.host_calls.sweep)
        every(1, self.tournaments.tidy)
        self.mender.start()
        every(1, self.connections.count_a_second)
        every(1, self.http.count_a_second)
        every(5, lambda: self.projections.outbox.sweep(self._clock()))
        for runner in self.projections.runners.values():
            self.tasks.start(runner.run())
        every(expiry.SWEEP_SECONDS, self._delete_expired)
        self.upkeep.start(self.tasks)

    async def stop(self) -> None:
        """Finishes the appends under way and answers them, then tells clients to reconnect."""
        self.http.stop_listening()
        self._match_routes.stop_waiting()
        self.connections.stop_reading()
        with suppress(TimeoutError):
            async with asyncio.timeout(DRAIN_SECONDS):
                while not (self.matches.idle and self.tournaments.idle and self.http.idle):
                    await asyncio.sleep(0.01)
                await self.newsdesk.written()
                await self.projections.caught_up(RecordsProjection.name)
                await self.upkeep.hand_over()
        await self.connections.close()
        self.http.close()
        self.matches.close()
        self.tournaments.close()
        await self.tasks.stop()
        await self.upkeep.stop()
        self._bot_workers.close()
        self._report_workers.close()

    async def _probe(self) -> None:
        await self._clock.ready()
        await self.events.subscriptions.probe()

    async def _delete_expired(self) -> None:
        # Not at once: `hotcold play` is on its way to the first guess.
        await asyncio.sleep(expiry.QUIET_START_SECONDS)
        shards = self.store.shards
        await expiry.delete_expired(shards, self._clock.trusted(), Directory(shards).renew_lists)
        await Generations(self.store.shards, self._clock).tidy()

    async def _rebuild(self) -> int:
        return await Admin(self.store, clock=self._clock).rebuild()

    async def _wake(self, code: str) -> None:
        await (self.tournaments if is_tournament_code(code) else self.matches).get(code).wake()

    def _on_match_changed(self, match: LiveMatch) -> None:
        self.absences.on_change(match)
        self.host_calls.on_change(match)

    def _on_match_ended(self, match: MatchLog) -> None:
        self.projections.outbox.add(match, final=not match.state.created.table)
        self.tournaments.on_match_ended(match)
        self._recent.on_ended(match.state)

    async def _own_profile(self, player: str, before: str | None) -> Profile:
        """A player who has just finished a match finds it in their records."""
        await self.projections.caught_up(RecordsProjection.name)
        profile = await self.records.profile(player, before, own=True)
        return await self._lists.with_tournaments(profile, before)


@asynccontextmanager
async def running_node(
    store: Store,
    config: Config,
    clock: Callable[[], int] | None = None,
    draw: Draw = secrets.randbelow,
) -> AsyncIterator[Node]:
    """A test may give a `clock` to stand in for the store's."""
    node = Node(store, config, Clock(clock) if clock else store.clock, draw)
    await node.start()
    try:
        yield node
    finally:
        await node.stop()
