"""Nodes with an archive, and the ways to put games into it."""

import io
from contextlib import contextmanager
from unittest.mock import patch

from hotcold_server.admin.commands import Admin
from hotcold_server.admin.dump_reader import read_dump
from hotcold_server.archive.upkeep import Upkeep
from hotcold_server.eventsourcing.outbox import OutboxRelay
from hotcold_server.redis import keys
from hotcold_server.storage import StoreConfig
from tests.support.databases import sql
from tests.support.games import START
from tests.support.nodes import Rig, eventually

HOUR_MS = 3_600_000


class Site(Rig):
    """Its clock is two hours after the games of `seasons`. Nothing moves until a test says so."""

    def __init__(self, redis, archive):
        super().__init__(StoreConfig(redis=redis and redis.url, archive=archive))
        self.redis_server, self.archive = redis, archive
        self.ahead_ms = START + 2 * HOUR_MS - self.clock()

    async def start(self, clock=None, **config):
        # By this clock a game is overdue in the outbox as soon as it is added. A node that swept
        # would race with `add`, and the journal would have the game twice.
        with patch.object(Upkeep, "start"), patch.object(OutboxRelay, "sweep") as no_sweep:
            node = await super().start(clock, **config)
        node.projections.outbox.sweep = no_sweep
        return node

    @property
    def admin(self):
        return Admin(self.node.store, clock=self.clock)

    @property
    def archiver(self):
        return self.node.upkeep.archiver

    def sql(self, *statements):
        return sql(self.archive, *statements)

    def in_redis(self):
        return set(map(keys.code_of, self.redis_server.client.scan_iter(keys.ALL_STREAMS)))

    async def add(self, *games):
        await self.store.add(*games)
        await self.store.project()

    async def an_hour_later(self):
        """Moves every finished match, and has the nodes let go of those that nobody follows."""
        self.ahead_ms += HOUR_MS + 1

        async def all_moved():
            await self.node.upkeep.move()
            return not await self.store.indexes.times("ended")

        await eventually(all_moved)
        for node in self.nodes:
            held = node.matches.held
            for code in [
                code for code in held if not (held[code].subscribers or held[code].aggregate.busy)
            ]:
                held.pop(code).close()

    async def won(self, player, **settings):
        code = await player.create(**settings)
        await player.guess(code, 50, 37)
        await player.do("unwatch", match=code)
        return code

    async def dump(self):
        await self.admin.dump(file := io.BytesIO())
        return file.getvalue().decode()

    async def restore(self, dump):
        importer = self.admin.importer()
        await importer.add(read_dump(dump.splitlines()))
        assert importer.clashes == []
        return dict(importer.outcomes)

    @contextmanager
    def archive_away(self):
        self.sql("ALTER TABLE logs RENAME TO away")
        try:
            yield
        finally:
            self.sql("ALTER TABLE away RENAME TO logs")
