"""Appends to many streams share one round trip. While one batch is away, the next gathers."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from hotcold_protocol.wire.codec import encode
from hotcold_server.errors import Unavailable
from hotcold_server.eventsourcing.stream import Stream, Version
from hotcold_server.logs import log
from hotcold_server.metrics import Timings
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Call, Shards
from hotcold_server.store.indexes import IndexEntry, index_keys
from hotcold_server.tasks import Tasks

APPENDS_PER_BATCH = 500
GATHER_SECONDS = 0.002
"""On a busy node, the least time from one batch to the next. A round trip costs as much CPU as
three guesses, so it pays to share it. An append that comes alone never waits."""

_APPEND = Script(__name__, "append")


class Append(Struct, omit_defaults=True, gc=False):
    """One append as append.lua takes it. Its `count` events travel beside it."""

    stream: str
    expected: Version
    count: int
    listening: bool = False
    """Whether the sender is itself among the stream's subscribers."""
    index: IndexEntry | None = None


Request = tuple[Stream, Append, Sequence[Word]]
Reply = int | list[Any] | Unavailable
"""What append.lua gave for one append, or why it gave nothing."""


class _Batch:
    __slots__ = ("answers", "durable", "requests")

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.answers: list[asyncio.Future[Reply]] = []
        self.durable = False

    def answer(self, replies: Sequence[Reply]) -> None:
        for answer, reply in zip(self.answers, replies, strict=True):
            if not answer.cancelled():
                answer.set_result(reply)


class Batches:
    """Each shard has one batch in flight, so a shard that is away holds up only its own streams."""

    def __init__(
        self, shards: Shards, tasks: Tasks, round_trips: Timings, node: str, page: int
    ) -> None:
        self._shards, self._tasks, self._round_trips = shards, tasks, round_trips
        self._node, self._page = node, page
        self._waiting: dict[Address, list[_Batch]] = {}

    def add(self, request: Request, durable: bool) -> asyncio.Future[Reply]:
        shard = self._shards.owners[request[0].partition]
        waiting = self._waiting.get(shard)
        if waiting is None:
            waiting = self._waiting[shard] = []
            self._tasks.start(self._send_until_none_waits(shard, waiting))
        if not waiting or len(waiting[-1].requests) == APPENDS_PER_BATCH:
            waiting.append(_Batch())
        batch, answer = waiting[-1], asyncio.get_running_loop().create_future()
        batch.requests.append(request)
        batch.answers.append(answer)
        batch.durable |= durable
        return answer

    async def _send_until_none_waits(self, shard: Address, waiting: list[_Batch]) -> None:
        while waiting:
            batch, began = waiting.pop(0), time.monotonic()
            try:
                replies = await send_appends(
                    self._shards, batch.requests, self._page, batch.durable, self._node
                )
            except Exception as error:
                log.exception("unexpected_error")
                replies = [Unavailable(error)] * len(batch.requests)
            took = time.monotonic() - began
            self._round_trips.add(took)
            batch.answer(replies)
            if took > self._shards.timeout / 4:
                _pass_on_failure(replies, waiting)
            elif len(batch.requests) > 1 and took < GATHER_SECONDS and len(waiting) < 2:
                await asyncio.sleep(GATHER_SECONDS - took)
        del self._waiting[shard]


def _pass_on_failure(replies: list[Reply], waiting: list[_Batch]) -> None:
    """Appends that waited behind a batch that timed out do not wait out a timeout of their own."""
    failure = next((reply for reply in replies if isinstance(reply, Unavailable)), None)
    while failure and waiting:
        batch = waiting.pop()
        batch.answer([failure] * len(batch.requests))


async def send_appends(
    shards: Shards, requests: Sequence[Request], page: int, durable: bool = False, node: str = ""
) -> list[Reply]:
    """One script call for all the requests, or on a cluster one for each partition."""
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for place, (stream, _, _) in enumerate(requests):
        groups[stream.partition if shards.cluster else ""].append(place)
    calls = [_call([requests[at] for at in places], page, node) for places in groups.values()]
    replies: list[Reply] = [0] * len(requests)
    for places, reply in zip(groups.values(), await shards.try_all(calls, durable), strict=True):
        for number, place in enumerate(places):
            replies[place] = reply if isinstance(reply, Unavailable) else reply[number]
    return replies


def _call(requests: Sequence[Request], page: int, node: str) -> Call:
    touched: list[str] = []
    appends: list[Append] = []
    words: list[Word] = []
    for stream, append, entries in requests:
        touched.append(stream.key)
        if append.index:
            touched += index_keys(stream.partition)
        appends.append(append)
        words += entries
    return requests[0][0].partition, _APPEND(touched, encode(appends), page, node, *words)
