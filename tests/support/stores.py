"""The parts of an open store in one hand, for tests that write or read it behind a node's back."""

from hotcold_server.archive.store import ArchivingStore
from hotcold_server.eventsourcing.projections import Projections
from hotcold_server.eventsourcing.stream import EMPTY
from hotcold_server.matches.listings import index_entry
from hotcold_server.records.projection import RecordsProjection, seat_records
from hotcold_server.records.writing import Records
from hotcold_server.redis.indexes import Indexes
from hotcold_server.runtime.tasks import Tasks
from hotcold_server.store.journal import match_journal
from hotcold_server.store.match_logs import MATCHES


class StoreParts:
    def __init__(self, store):
        self.opened, self.shards, self.tasks = store, store.shards, Tasks()
        self.events = ArchivingStore(self.shards, store.archive, self.tasks)
        self.indexes, self.records = Indexes(self.shards), Records(self.shards)

    async def add(self, *games):
        """Writes games that were played through the rules, as a node would have."""
        for game in games:
            index = index_entry(game.state, game.state.at, just_ended=True)
            assert await self.events.append(MATCHES.stream(game.code), EMPTY, game.events, index)

    async def read(self, code):
        return (await self.read_all([code]))[0]

    async def read_all(self, codes=None):
        codes = await self.events.codes() if codes is None else codes
        return [await MATCHES.fold_log(raw) async for raw in self.events.logs(codes)]

    async def count(self, *games, generation=0):
        await self.records.count(seat_records(game.state for game in games), [generation])

    def projections(self, *projections):
        """A pipeline as another node would have it, with the records unless others are given."""
        projections = projections or [RecordsProjection(self.records)]
        return Projections(
            MATCHES, projections, self.events, self.indexes, match_journal(self.shards), self.tasks
        )

    async def project(self):
        """Takes all that is in the outboxes through to the records."""
        projections = self.projections()
        await projections.outbox.sweep(2**50)
        await projections.apply_now([])
