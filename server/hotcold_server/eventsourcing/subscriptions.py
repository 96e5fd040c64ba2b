"""Learning of other nodes' appends by pub/sub. That is only a hint: the stream is the truth.

Each shard has one connection for all of this node's subscriptions. Whenever Redis confirms a
subscription, at first or after a break, its subscriber reads the stream, so nothing is missed.
"""

import asyncio
import secrets
from collections.abc import Callable
from typing import NamedTuple, Protocol

from hotcold_server.eventsourcing.stream import Stream, Version
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.listener import Listener
from hotcold_server.redis.shards import Shards
from hotcold_server.runtime.tasks import Tasks


class Published(NamedTuple):
    """Another node's append, which took a stream from the version `after` to `version`."""

    after: Version
    version: Version
    payloads: list[bytes]


class Subscriber(Protocol):
    stream: Stream

    def on_published(self, published: Published) -> None: ...

    def refresh(self) -> None:
        """Called when the stream may have changed with nothing published."""


class Subscriptions:
    def __init__(self, shards: Shards, tasks: Tasks) -> None:
        self.node = secrets.token_hex(4)
        """Marks what this node publishes, so that it can pass over its own appends."""
        self.confirmed: set[str] = set()
        """The keys of the streams whose subscriptions Redis has confirmed."""
        self.on_notice: Callable[[str, bytes], None] = lambda code, notice: None
        """Takes what another node says about a subscribed stream, outside its log."""
        self._shards, self._tasks, self._owners = shards, tasks, shards.owners
        self._subscribers: dict[str, Subscriber] = {}
        self._listeners: dict[Address, Listener] = {}

    def add(self, subscriber: Subscriber) -> None:
        stream = subscriber.stream
        self._subscribers[stream.key] = subscriber
        if listener := self._listeners.get(self._owners[stream.partition]):
            listener.subscribe(stream.key)

    def remove(self, stream: Stream) -> None:
        del self._subscribers[stream.key]
        if listener := self._listeners.get(self._owners[stream.partition]):
            listener.unsubscribe(stream.key)

    async def ensure_listeners(self) -> None:
        """Gives each shard a listener, and starts afresh when the cluster's slots have moved."""
        if self._owners is not self._shards.owners:
            self._owners = self._shards.owners
            while self._listeners:
                self._listeners.popitem()[1].stop()
        for address, tag in self._shards.addresses.items():
            if address not in self._listeners or self._listeners[address].task.done():
                listener = self._listeners[address] = Listener(
                    self._shards, address, tag, self._tasks, self.confirmed, self._deliver
                )
                for key, subscriber in self._subscribers.items():
                    if self._owners[subscriber.stream.partition] == address:
                        listener.subscribe(key)

    async def probe(self) -> None:
        """Writes to each shard and waits to hear of it. Raises `Unavailable` if either fails."""
        await self.ensure_listeners()
        await asyncio.gather(*(listener.probe() for listener in self._listeners.values()))

    def _deliver(self, key: str, message: bytes | None) -> None:
        subscriber = self._subscribers[key]
        heading, *payloads = (message or b"").split(b"\n")
        match heading.decode(errors="replace").split(" "):
            case [*_, self.node]:
                pass
            case [_, _, _] if self._shards.is_replicated(subscriber.stream.partition):
                # It was published before the replicas had it, and a read waits until they do.
                subscriber.refresh()
            case [after, version, _]:
                subscriber.on_published(Published(after, version, payloads))
            case ["notice", _]:
                self.on_notice(subscriber.stream.code, b"".join(payloads))
            case _:
                subscriber.refresh()
