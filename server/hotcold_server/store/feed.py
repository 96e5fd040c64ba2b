"""Hearing of other nodes' appends. It is only a hint: the stream is the truth.

Each shard has one connection for all of this node's subscriptions. Whenever a subscription is
confirmed, first or after a break, the match checks its head, so nothing in between is missed.
"""

import asyncio
import secrets
import time
from collections import Counter
from contextlib import suppress
from typing import Protocol

from redis.asyncio.connection import AbstractConnection

from hotcold_server.store import keys
from hotcold_server.store.endpoint import Address
from hotcold_server.store.scripts import RedisCommand
from hotcold_server.store.shards import BROKEN, Call, Shards, Unavailable, as_dict
from hotcold_server.tasks import Tasks

PING_SECONDS = 1
SILENCE_SECONDS = 3


class Follower(Protocol):
    code: str
    listening: bool

    def check(self) -> None: ...
    def hear(self, announcement: bytes) -> None: ...


class Feed:
    def __init__(self, shards: Shards, tasks: Tasks) -> None:
        self._shards = shards
        self._tasks = tasks
        self._followers: dict[bytes, Follower] = {}
        self._listeners: dict[Address, _Listener] = {}
        self._owners = shards.owners

    def follow(self, follower: Follower) -> None:
        channel = keys.stream(follower.code).encode()
        self._followers[channel] = follower
        if listener := self._listeners.get(self._address(follower)):
            listener.subscribe(channel, follower)

    def unfollow(self, follower: Follower) -> None:
        channel = keys.stream(follower.code).encode()
        del self._followers[channel]
        if listener := self._listeners.get(self._address(follower)):
            listener.unsubscribe(channel)

    async def mend(self) -> None:
        """Gives each shard a listener, and starts afresh when the cluster has moved."""
        if self._owners is not self._shards.owners:
            self._owners = self._shards.owners
            for listener in self._listeners.values():
                listener.stop()
            self._listeners.clear()
        for address, tag in self._shards.addresses.items():
            if address not in self._listeners or self._listeners[address].task.done():
                listener = self._listeners[address] = _Listener(
                    self._shards, address, tag, self._tasks
                )
                for channel, follower in self._followers.items():
                    if self._address(follower) == address:
                        listener.subscribe(channel, follower)

    async def probe(self) -> None:
        """Writes to each shard and waits to hear of it. Raises `Unavailable` if either fails."""
        await self.mend()
        await asyncio.gather(*(listener.probe() for listener in self._listeners.values()))

    def _address(self, follower: Follower) -> Address:
        return self._owners[keys.partition(follower.code)]


class _Listener:
    """One connection's subscriptions. It ends at the first fault, and `Feed` makes another."""

    def __init__(self, shards: Shards, address: Address, tag: str, tasks: Tasks) -> None:
        self._shards, self._address, self._tag = shards, address, tag
        self._followers: dict[bytes, Follower] = {}
        self._probe_channel = keys.key(tag, "probe", secrets.token_hex(8)).encode()
        self._probe_subscribed, self._probe_heard = asyncio.Event(), asyncio.Event()
        self._unsent: list[RedisCommand] = [("SSUBSCRIBE", self._probe_channel)]
        self._has_unsent = asyncio.Event()
        self._leaving: Counter[bytes] = Counter()
        self._heard_at = time.monotonic()
        self.task = tasks.start(self._run())

    def subscribe(self, channel: bytes, follower: Follower) -> None:
        self._followers[channel] = follower
        self._send(("SSUBSCRIBE", channel))

    def unsubscribe(self, channel: bytes) -> None:
        if follower := self._followers.pop(channel, None):
            follower.listening = False
            self._leaving[channel] += 1
            self._send(("SUNSUBSCRIBE", channel))

    def stop(self) -> None:
        self.task.cancel()
        self._deafen()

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

    def _deafen(self) -> None:
        for follower in self._followers.values():
            follower.listening = False
        self._followers.clear()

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
            self._deafen()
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
        open, and nothing is announced there. A cluster says so by itself.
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
            kind, channel, *rest = await connection.read_response()
            self._heard_at = time.monotonic()
            follower = self._followers.get(channel)
            if channel == self._probe_channel and kind != b"sunsubscribe":
                (self._probe_heard if kind == b"smessage" else self._probe_subscribed).set()
            elif kind == b"smessage" and follower:
                follower.hear(rest[0])
            elif kind == b"ssubscribe" and follower and channel not in self._leaving:
                follower.listening = True
                follower.check()
            elif kind == b"sunsubscribe":
                if channel not in self._leaving:
                    raise ConnectionError("a slot has moved, and its subscriptions have ended")
                self._leaving[channel] -= 1
                if not self._leaving[channel]:
                    del self._leaving[channel]
