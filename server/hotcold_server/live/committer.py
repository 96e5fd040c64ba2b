"""Sends every waiting match's append to the store together: one round trip for all of them."""

import time
from collections.abc import Callable

from hotcold_protocol.wire.replies import Refusal
from hotcold_server.live.match import LiveMatch
from hotcold_server.metrics import Metrics
from hotcold_server.store.endpoint import Address
from hotcold_server.store.log import Log, Result
from hotcold_server.tasks import Tasks

MATCHES_PER_BATCH = 500


class Committer:
    """Each shard has one batch in flight, so a shard that is away holds up only its own."""

    def __init__(self, log: Log, clock: Callable[[], int], tasks: Tasks, metrics: Metrics) -> None:
        self._log, self._clock, self._tasks, self._metrics = log, clock, tasks, metrics
        self._waiting: dict[Address, list[LiveMatch]] = {}

    @property
    def idle(self) -> bool:
        return not self._waiting

    def add(self, match: LiveMatch) -> None:
        shard = self._log.shards.owners[match.partition]
        waiting = self._waiting.get(shard)
        if waiting is None:
            waiting = self._waiting[shard] = []
            self._tasks.start(self._commit(shard, waiting))
        waiting.append(match)

    async def _commit(self, shard: Address, waiting: list[LiveMatch]) -> None:
        try:
            while waiting:
                batch = waiting[:MATCHES_PER_BATCH]
                del waiting[:MATCHES_PER_BATCH]
                now, began = self._clock(), time.monotonic()
                requests = [match.prepare(now) for match in batch]
                durable = self._log.shards.replicas > 0 and any(match.awaited for match in batch)
                results = await self._log.append(requests, durable)
                ended = time.monotonic()
                self._metrics.append.add(ended - began)
                outcomes = list(zip(batch, results, strict=True))
                if ended - began > self._log.shards.timeout / 4:
                    outcomes += _also_refused(waiting, results)
                for match, result in outcomes:
                    match.settle(result, ended)
        finally:
            del self._waiting[shard]


def _also_refused(
    waiting: list[LiveMatch], results: list[Result]
) -> list[tuple[LiveMatch, Result]]:
    """Those who waited behind a batch that timed out do not wait out a timeout of their own."""
    failure = next((result for result in results if isinstance(result, Refusal)), None)
    if failure is None:
        return []
    refused = waiting[:]
    waiting.clear()
    return [(match, failure) for match in refused]
