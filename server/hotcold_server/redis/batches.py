"""Many requests to one script share a round trip. While one batch is away, the next gathers."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from msgspec.json import encode

from hotcold_server.errors import Unavailable
from hotcold_server.logs import log
from hotcold_server.metrics import Timings
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Shards
from hotcold_server.runtime.tasks import Tasks

REQUESTS_PER_BATCH = 500
GATHER_SECONDS = 0.002
"""On a busy node, the least time from one batch to the next. A round trip costs as much CPU as
three guesses, so it pays to share it. A request that comes alone never waits."""


class _Call:
    """The requests that go in one call of the script."""

    __slots__ = ("answers", "keys", "requests", "tag", "words")

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.keys: list[str] = []
        self.requests: list[object] = []
        self.words: list[Word] = []
        self.answers: list[asyncio.Future[Any]] = []

    def answer(self, replies: list[Any] | Unavailable) -> None:
        for place, answer in enumerate(self.answers):
            if answer.cancelled():
                continue
            if isinstance(replies, Unavailable):
                answer.set_exception(Unavailable(replies.error))
            else:
                answer.set_result(replies[place])


class _Batch:
    """One call, or on a cluster one for each tag, since a script's keys must share a slot."""

    __slots__ = ("calls", "durable", "size")

    def __init__(self) -> None:
        self.calls: dict[str, _Call] = {}
        self.size, self.durable = 0, False


class Batches:
    """Each shard has one batch in flight, so a shard that is away holds up only its own keys.

    The script gets the requests as a JSON list, then `caller`, then the words of every request.
    It gives a list with a reply for each request.
    """

    def __init__(
        self, shards: Shards, tasks: Tasks, script: Script, caller: str, round_trips: Timings | None
    ) -> None:
        self._shards, self._tasks, self._script, self._caller = shards, tasks, script, caller
        self._round_trips = round_trips or Timings()
        self._waiting: dict[Address, list[_Batch]] = {}
        self._loop = asyncio.get_running_loop()

    def add(
        self, tag: str, keys: Sequence[str], request: object, words: Sequence[Word], durable: bool
    ) -> asyncio.Future[Any]:
        """Gives the request's reply. A `durable` one comes when the replicas have caught up."""
        shard = self._shards.owners[tag]
        waiting = self._waiting.get(shard)
        if waiting is None:
            waiting = self._waiting[shard] = []
            self._tasks.start(self._send_until_none_waits(shard, waiting))
        if not waiting or waiting[-1].size == REQUESTS_PER_BATCH:
            waiting.append(_Batch())
        batch, slot = waiting[-1], tag if self._shards.cluster else ""
        batch.size += 1
        batch.durable |= durable
        call = batch.calls.get(slot) or batch.calls.setdefault(slot, _Call(tag))
        call.keys += keys
        call.requests.append(request)
        call.words += words
        call.answers.append(answer := self._loop.create_future())
        return answer

    async def _send_until_none_waits(self, shard: Address, waiting: list[_Batch]) -> None:
        while waiting:
            batch, began = waiting.pop(0), time.monotonic()
            failure = await self._send(batch)
            took = time.monotonic() - began
            self._round_trips.add(took)
            if failure and took > self._shards.timeout / 4:
                # The shard is silent. Those who waited meanwhile do not wait out another timeout.
                while waiting:
                    for call in waiting.pop().calls.values():
                        call.answer(failure)
            elif batch.size > 1 and took < GATHER_SECONDS and len(waiting) < 2:
                await asyncio.sleep(GATHER_SECONDS - took)
        del self._waiting[shard]

    async def _send(self, batch: _Batch) -> Unavailable | None:
        """Answers the batch's requests, and gives one of the failures if there were any."""
        calls = batch.calls.values()
        try:
            commands = [
                (
                    call.tag,
                    self._script(call.keys, encode(call.requests), self._caller, *call.words),
                )
                for call in calls
            ]
            replies = await self._shards.try_all(commands, batch.durable)
        except Exception as error:
            log.exception("unexpected_error")
            replies = [Unavailable(error)] * len(calls)
        for call, reply in zip(calls, replies, strict=True):
            call.answer(reply)
        return next((reply for reply in replies if isinstance(reply, Unavailable)), None)
