"""Learning of other nodes' appends by pub/sub. That is only a hint: the stream is the truth.

Each shard has one connection for all of this node's subscriptions. Whenever a subscription is
confirmed, at first or after a break, its subscriber checks the stream, so nothing is missed.
"""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Protocol

from redis.asyncio.connection import AbstractConnection

from hotcold_server.errors import Unavailable
from hotcold_server.eventsourcing.stream import Stream, Version
from hotcold_server.redis import keys
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.scripts import RedisCommand
from hotcold_server.redis.shards import BROKEN, Call, Shards, as_dict
from hotcold_server.tasks import Tasks

PING_SECONDS = 1
SILENCE_SECONDS = 3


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
        """Takes what another node says about a subscribed match, outside its log."""
        self._shards = shards
        self._tasks = tasks
        self._subscribers: dict[str, Subscriber] = {}
        self._listeners: dict[Address, _Listener] = {}
        self._owners = shards.owners

    def add(self, subscriber: Subscriber) -> None:
        self._subscribers[subscriber.stream.key] = subscriber
        if listener := self._listeners.get(self._owners[subscriber.stream.partition]):
            listener.subscribe(subscriber)

    def remove(self, stream: Stream) -> None:
        del self._subscribers[stream.key]
        if listener := self._listeners.get(self._owners[stream.partition]):
            listener.unsubscribe(stream.key)

    async def ensure_listeners(self) -> None:
        """Gives each shard a listener, and starts afresh when the cluster's slots have moved."""
        if self._owners is not self._shards.owners:
            self._owners = self._shards.owners
            for listener in self._listeners.values():
                listener.stop()
            self._listeners.clear()
        for address, tag in self._shards.addresses.items():
            if address not in self._listeners or self._listeners[address].task.done():
                listener = self._listeners[address] = _Listener(
                    self._shards,
                    address,
                    tag,
                    self._tasks,
                    self.node,
                    self.confirmed,
                    self.on_notice,
                )
                for subscriber in self._subscribers.values():
                    if self._owners[subscriber.stream.partition] == address:
                        listener.subscribe(subscriber)

    async def probe(self) -> None:
        """Writes to each shard and waits to hear of it. Raises `Unavailable` if either fails."""
        await self.ensure_listeners()
        await asyncio.gather(*(listener.probe() for listener in self._listeners.values()))


class _Listener:
    """One connection's subscriptions. It ends at its first fault, and another is made."""

    def __init__(
        self,
        shards: Shards,
        address: Address,
        tag: str,
        tasks: Tasks,
        node: str,
        confirmed: set[str],
        on_notice: Callable[[str, bytes], None],
    ) -> None:
        self._shards, self._address, self._tag = shards, address, tag
        self._node, self._confirmed, self._on_notice = node, confirmed, on_notice
        self._subscribers: dict[str, Subscriber] = {}
        self._probe_channel = keys.key(tag, "probe", secrets.token_hex(8))
        self._probe_subscribed, self._probe_heard = asyncio.Event(), asyncio.Event()
        self._unsent: list[RedisCommand] = [("SSUBSCRIBE", self._probe_channel)]
        self._has_unsent = asyncio.Event()
        self._leaving: Counter[str] = Counter()
        """The channels that this node has asked to leave, and Redis has not yet confirmed."""
        self._heard_at = time.monotonic()
        self.task = tasks.start(self._run())

    def subscribe(self, subscriber: Subscriber) -> None:
        self._subscribers[subscriber.stream.key] = subscriber
        self._send(("SSUBSCRIBE", subscriber.stream.key))

    def unsubscribe(self, channel: str) -> None:
        if self._subscribers.pop(channel, None):
            self._confirmed.discard(channel)
            self._leaving[channel] += 1
            self._send(("SUNSUBSCRIBE", channel))

    def stop(self) -> None:
        self.task.cancel()
        self._drop_subscribers()

    async def probe(self) -> None:
        calls: list[Call] = [
            (self._tag, ("SET", keys.key(self._tag, "probe"), "")),
            (self._tag, ("SPUBLISH", self._probe_channel, "")),
        ]
        try:
            async with asyncio.timeout(self._shards.timeout):
                await self._probe_subscribed.wait()
                self._probe_heard.clear()
                for reply in await self._shards.try_all(calls, durable=True):
                    if isinstance(reply, Unavailable):
                        raise reply
                await self._probe_heard.wait()
        except TimeoutError:
            raise Unavailable("this node hears no events") from None

    def _send(self, command: RedisCommand) -> None:
        self._unsent.append(command)
        self._has_unsent.set()

    def _drop_subscribers(self) -> None:
        self._confirmed.difference_update(self._subscribers)
        self._subscribers.clear()

    async def _run(self) -> None:
        connection = self._shards.endpoint.connection(self._address)
        try:
            async with asyncio.timeout(self._shards.timeout):
                await connection.connect_check_health()
            async with asyncio.TaskGroup() as both:
                both.create_task(self._write(connection))
                both.create_task(self._read(connection))
                if not self._shards.cluster:
                    both.create_task(self._stay_with_the_master())
        except* BROKEN as faults:
            await self._shards.lost(self._address, faults.exceptions[0])
        finally:
            self._drop_subscribers()
            await connection.disconnect(nowait=True)

    async def _write(self, connection: AbstractConnection) -> None:
        # redis-py would connect again in silence, without the subscriptions.
        while connection.is_connected and time.monotonic() - self._heard_at < SILENCE_SECONDS:
            commands, self._unsent = self._unsent or [("PING",)], []
            self._has_unsent.clear()
            await connection.send_packed_command(connection.pack_commands(commands))
            with suppress(TimeoutError):
                async with asyncio.timeout(PING_SECONDS):
                    await self._has_unsent.wait()
        raise TimeoutError("the subscriptions' connection fell silent")

    async def _stay_with_the_master(self) -> None:
        """Raises when the server's address has come to mean another server.

        After a failover behind one address, the old master is a replica that keeps its connections
        open, and nothing is published there. A cluster says so by itself.
        """
        await self._probe_subscribed.wait()
        while True:
            await asyncio.sleep(PING_SECONDS)
            role = as_dict(await self._shards.ask_server(None, "HELLO", 2))["role"]
            _, count = await self._shards.ask_server(
                None, "PUBSUB", "SHARDNUMSUB", self._probe_channel
            )
            if role != b"master" or not count:
                raise ConnectionError("the server is no longer the master")

    async def _read(self, connection: AbstractConnection) -> None:
        while True:
            kind, name, *rest = await connection.read_response()
            self._heard_at = time.monotonic()
            channel = name.decode()
            subscriber = self._subscribers.get(channel)
            if channel == self._probe_channel and kind != b"sunsubscribe":
                (self._probe_heard if kind == b"smessage" else self._probe_subscribed).set()
            elif kind == b"smessage" and subscriber:
                self._deliver(subscriber, rest[0])
            elif kind == b"ssubscribe" and subscriber and channel not in self._leaving:
                self._confirmed.add(channel)
                subscriber.refresh()
            elif kind == b"sunsubscribe":
                if channel not in self._leaving:
                    raise ConnectionError("a slot has moved, and its subscriptions have ended")
                self._leaving[channel] -= 1
                if not self._leaving[channel]:
                    del self._leaving[channel]

    def _deliver(self, subscriber: Subscriber, message: bytes) -> None:
        heading, *payloads = message.split(b"\n")
        match heading.decode(errors="replace").split(" "):
            case [after, version, node]:
                if node != self._node:
                    subscriber.on_published(Published(after, version, payloads))
            case ["notice", node]:
                if node != self._node:
                    self._on_notice(subscriber.stream.code, b"".join(payloads))
            case _:
                subscriber.refresh()
