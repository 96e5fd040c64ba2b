"""The pub/sub connection to one shard."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from redis.asyncio.connection import AbstractConnection

from hotcold_server.errors import Unavailable
from hotcold_server.redis import keys
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.scripts import RedisCommand
from hotcold_server.redis.shards import BROKEN, Call, Shards, as_dict
from hotcold_server.runtime.tasks import Tasks

PING_SECONDS = 1
SILENCE_SECONDS = 3


class Listener:
    """One connection's subscriptions. It ends at its first fault, and another is made."""

    def __init__(
        self,
        shards: Shards,
        address: Address,
        tag: str,
        tasks: Tasks,
        confirmed: set[str],
        on_message: Callable[[str, bytes | None], None],
    ) -> None:
        """It keeps its channels in `confirmed` while Redis has them, and tells `on_message` of
        each confirmation, with no message."""
        self._shards, self._address, self._tag = shards, address, tag
        self._confirmed, self._on_message = confirmed, on_message
        self._channels: set[str] = set()
        self._probe_channel = keys.key(tag, "probe", secrets.token_hex(8))
        self._probe_subscribed, self._probe_heard = asyncio.Event(), asyncio.Event()
        self._unsent: list[RedisCommand] = [("SSUBSCRIBE", self._probe_channel)]
        self._has_unsent = asyncio.Event()
        self._leaving: Counter[str] = Counter()
        """The channels that this node has asked to leave, and Redis has not yet confirmed."""
        self._heard_at = time.monotonic()
        self.task = tasks.start(self._run())

    def subscribe(self, channel: str) -> None:
        self._channels.add(channel)
        self._send(("SSUBSCRIBE", channel))

    def unsubscribe(self, channel: str) -> None:
        if channel in self._channels:
            self._channels.remove(channel)
            self._confirmed.discard(channel)
            self._leaving[channel] += 1
            self._send(("SUNSUBSCRIBE", channel))

    def stop(self) -> None:
        self.task.cancel()
        self._drop_channels()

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

    def _drop_channels(self) -> None:
        self._confirmed.difference_update(self._channels)
        self._channels.clear()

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
            self._drop_channels()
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
            wanted = channel in self._channels
            if channel == self._probe_channel and kind != b"sunsubscribe":
                (self._probe_heard if kind == b"smessage" else self._probe_subscribed).set()
            elif kind == b"smessage" and wanted:
                self._on_message(channel, rest[0])
            elif kind == b"ssubscribe" and wanted and channel not in self._leaving:
                self._confirmed.add(channel)
                self._on_message(channel, None)
            elif kind == b"sunsubscribe":
                if channel not in self._leaving:
                    raise ConnectionError("a slot has moved, and its subscriptions have ended")
                self._leaving[channel] -= 1
                if not self._leaving[channel]:
                    del self._leaving[channel]
