"""The parts of an open store in one hand, for tests that write or read it behind a node's back."""

from hotcold_server.eventsourcing.journal import Journal
from hotcold_server.eventsourcing.store import EventStore
from hotcold_server.eventsourcing.stream import EMPTY, Stream
from hotcold_server.matches.listings import index_entry
from hotcold_server.projections.pipeline import Projections
from hotcold_server.records.projection import RecordsProjection, seat_records
from hotcold_server.records.writing import Records
from hotcold_server.store.indexes import Indexes
from hotcold_server.store.match_logs import fold_log
from hotcold_server.tasks import Tasks


class StoreParts:
    def __init__(self, store):
        self.opened, self.shards, self.tasks = store, store.shards, Tasks()
        self.events = EventStore(self.shards, self.tasks, archive=store.archive)
        self.indexes, self.records = Indexes(self.shards), Records(self.shards)

    async def add(self, *games):
        """Writes games that were played through the rules, as a node would have."""
        for game in games:
            index = index_entry(game.state, game.state.at, just_ended=True)
            result = await self.events.append(Stream.of_match(game.code), EMPTY, game.events, index)
            assert result.outcome == "accepted"

    async def read(self, code):
        return (await self.read_all([code]))[0]

    async def read_all(self, codes=None):
        codes = await self.events.codes() if codes is None else codes
        return [await fold_log(raw) async for raw in self.events.logs(codes)]

    async def count(self, *games, generation=0):
        await self.records.count(seat_records(game.state for game in games), [generation])

    def projections(self, *projections):
        """A pipeline as another node would have it, with the records unless others are given."""
        projections = projections or [RecordsProjection(self.records)]
        return Projections(projections, self.events, self.indexes, Journal(self.shards), self.tasks)

    async def project(self):
        """Takes all that is in the outboxes through to the records."""
        projections = self.projections()
        await projections.outbox.sweep(2**50)
        await projections.apply_now([])
