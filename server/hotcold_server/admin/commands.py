"""Each admin command, given the parts of a store that it uses."""

from typing import BinaryIO

from hotcold_server.admin.dump import dump
from hotcold_server.admin.forget import forget
from hotcold_server.admin.importer import Importer
from hotcold_server.admin.rebuild import rebuild
from hotcold_server.admin.walk import Progress, Walk
from hotcold_server.clock import Clock, system_clock
from hotcold_server.projections.pipeline import Projections
from hotcold_server.projections.records import RecordsProjection
from hotcold_server.store.config import Store
from hotcold_server.store.events import EventStore
from hotcold_server.store.indexes import Indexes
from hotcold_server.store.journal import Journal
from hotcold_server.store.lobby import Lobby
from hotcold_server.store.records import Records
from hotcold_server.tasks import Tasks


class Admin:
    def __init__(
        self, store: Store, progress: Progress = lambda *_: None, clock: Clock = system_clock
    ) -> None:
        self._shards, self._clock = store.shards, clock
        self._events, self._records = EventStore(store.shards), Records(store.shards)
        self.walk = Walk(self._events, progress)

    async def dump(self, file: BinaryIO) -> int:
        return await dump(self.walk, file)

    async def rebuild(self) -> int:
        return await rebuild(self._records, self.walk, self._clock())

    async def forget(self, player: str) -> int | None:
        return await forget(self._events, self._records, self.walk, player, self._clock())

    def importer(self) -> Importer:
        """It counts the records itself. Other projections get the matches from the next node."""
        shards = self._shards
        records = [RecordsProjection(self._records)]
        projections = Projections(records, self._events, Indexes(shards), Journal(shards), Tasks())
        return Importer(self._events, Lobby(shards), projections, self._clock())
