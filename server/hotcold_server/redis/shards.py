"""Commands to the right Redis server. A single server is a cluster of one shard.

This stands in for redis-py's clients, which send a timed-out command again by themselves and
cannot follow a script with WAIT on the same cluster connection. Here a command is sent again
only when Redis has said that it did not run it.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from redis import exceptions as errors
from redis.crc import key_slot

from hotcold_server.errors import NotDurable, Unavailable
from hotcold_server.logs import log
from hotcold_server.redis import keys
from hotcold_server.redis.endpoint import Address, Endpoint
from hotcold_server.redis.gate import Gate
from hotcold_server.redis.pool import BROKEN as BROKEN
from hotcold_server.redis.pool import Pool
from hotcold_server.redis.scripts import SOURCES, RedisCommand, Word

Call = tuple[str, RedisCommand]
"""A command, and the tag of its keys."""

TIMEOUT = 2.0
MOVE_SECONDS = 0.1
"""How long a command waits for a moving slot. The shard's other matches wait behind it."""
RECOVERED_SECONDS = 1
"""A shard is said to be back once nothing has failed on it for this long."""
REPLICA_WAIT_MS = 1000

ELSEWHERE = (errors.AskError, errors.TryAgainError, errors.ClusterDownError)
"""Redis did not run the command, and may once the cluster has settled."""


def as_dict(flat: list[Any]) -> dict[str, Any]:
    """A reply of the form name, value, name, value…"""
    return {name.decode(): value for name, value in zip(flat[::2], flat[1::2], strict=True)}


class Shards:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.cluster = False
        self.owners: dict[str, Address] = dict.fromkeys(keys.TAGS)
        """Which shard has each tag. It is replaced, never changed, when the cluster moves."""
        self.timeout = TIMEOUT
        self.move_seconds = MOVE_SECONDS
        self.ids: dict[Address, str] = {}
        """Each master's id in the cluster, which outlasts a change of its address."""
        self.copies: dict[Address, int] = {}
        """For each master that is fit for durable writes, how many replicas must confirm one."""
        self.copies_until = 0.0
        """The monotonic time past which those may be out of date, as after a freeze."""
        self.survey: Callable[[Address], Awaitable[int]] | None = None
        """Gives the same for any other master, or raises. A store of our own needs none."""
        self._inspect: Callable[[Sequence[str]], Awaitable[None]] | None = None
        self._known: list[Address] = [None]
        self._pools: dict[Address, Pool] = {}
        self._refreshing: asyncio.Task[None] | None = None
        self._failing: dict[Address, float] = {}
        """The shards that are said to be away, each with the time of its last failure."""

    @property
    def addresses(self) -> dict[Address, str]:
        """Each shard that has keys of ours, with one of its tags."""
        # The first tag, not the last: the records have the slot that takes longest to move.
        return {address: tag for tag, address in reversed(self.owners.items())}

    @property
    def partitions(self) -> dict[Address, list[str]]:
        """The partitions of each shard."""
        found = defaultdict(list)
        for tag in keys.PARTITIONS:
            found[self.owners[tag]].append(tag)
        return found

    def tags_of(self, address: Address) -> list[str]:
        return [tag for tag, owner in self.owners.items() if owner == address]

    def script_groups(self, tags: Sequence[str]) -> list[Sequence[str]]:
        """These tags, grouped so that one script call can have the keys of a whole group."""
        return [[tag] for tag in tags] if self.cluster or not tags else [tags]

    async def open(self) -> dict[str, Any]:
        """Learns whether this is a cluster, and gives what the server says of itself."""
        facts = as_dict(await self.ask_server(None, "HELLO", 2))
        self.cluster = facts["mode"] == b"cluster"
        if self.cluster:
            await self._learn_slots(None)
        return facts

    async def close(self) -> None:
        if self._refreshing:
            self._refreshing.cancel()
        for pool in list(self._pools.values()):
            pool.gate.stop()
            await pool.drop_idle()

    async def inspect_with(self, inspect: Callable[[Sequence[str]], Awaitable[None]]) -> None:
        """From now on a shard's gate opens only once its tags have been inspected. Returns when
        that is done for each shard that answers."""
        self._inspect = inspect
        gates = [self._pool(address).gate for address in self.addresses]
        await asyncio.gather(*(gate.opened() for gate in gates), return_exceptions=True)

    def close_gate(self, tag: str) -> None:
        self._pool(self.owners[tag]).gate.close()

    def is_replicated(self, tag: str) -> bool:
        """Whether a failover might take back what this tag's master has."""
        return self.survey is not None and self.copies.get(self.owners[tag]) != 0

    async def ask(self, tag: str, command: RedisCommand) -> Any:
        return (await self.ask_all([(tag, command)]))[0]

    async def write(self, tag: str, command: RedisCommand) -> Any:
        """Like `ask`, for a change that somebody will be told of: it outlasts a failover."""
        return (await self.ask_all([(tag, command)], durable=True))[0]

    async def confirm(self, tag: str) -> None:
        """Returns once no failover can take back what has been read from this tag's master."""
        if self.is_replicated(tag):
            await self.write(tag, ("PING",))

    async def ask_all(self, calls: Sequence[Call], durable: bool = False) -> list[Any]:
        """Each call's reply. If any of them fails, raises `Unavailable`."""
        replies = await self.try_all(calls, durable)
        for reply in replies:
            if isinstance(reply, Unavailable):
                raise reply
        return replies

    async def try_all(self, calls: Sequence[Call], durable: bool = False) -> list[Any]:
        """Each call's reply, or an `Unavailable` in its place. Each shard gets one pipeline.

        With `durable`, a reply counts only once the master's replicas have all that went before.
        """
        loop = asyncio.get_running_loop()
        began = loop.time()
        # A script's keys are on two shards until a moving slot has landed.
        follow_until = began + min(self.move_seconds, self.timeout - 1)
        replies: list[Any] = [None] * len(calls)
        places: Sequence[int] = range(len(calls))
        while True:
            await self._route(calls, places, replies, durable, began + self.timeout)
            places = [place for place in places if isinstance(replies[place], ELSEWHERE)]
            if places:
                self.refresh()
            if not places or loop.time() > follow_until:
                return [Unavailable(one) if isinstance(one, Exception) else one for one in replies]
            await asyncio.sleep(0.03)

    async def ask_server(self, address: Address, *command: Word) -> Any:
        """A command about one server, not a key. It raises one of `BROKEN`, and that is no outage:
        a managed Redis refuses many such commands."""
        async with asyncio.timeout(2 * self.timeout):
            (reply,) = await self._pool(address).exchange([command])
        if isinstance(reply, Exception):
            raise reply
        return reply

    async def lost(self, address: Address, cause: object) -> None:
        """Notes that a shard failed: its idle connections are suspect, and it may have moved."""
        if address not in self._failing:
            log.warning("store_unavailable", shard=address, cause=Unavailable(cause).cause)
        self._failing[address] = time.monotonic()
        self.copies.pop(address, None)
        self.refresh()
        await self._pool(address).drop_idle()

    def refresh(self) -> None:
        """Starts to find out afresh which shard has which slots."""
        if self.cluster and (self._refreshing is None or self._refreshing.done()):
            self._refreshing = asyncio.create_task(self._refresh())

    async def _route(
        self,
        calls: Sequence[Call],
        places: Sequence[int],
        replies: list[Any],
        durable: bool,
        deadline: float,
    ) -> None:
        groups: defaultdict[Address, list[int]] = defaultdict(list)
        for place in places:
            groups[self.owners[calls[place][0]]].append(place)

        async def send(address: Address, group: list[int]) -> None:
            try:
                async with asyncio.timeout_at(deadline):
                    answers = await self._run(address, [calls[place] for place in group], durable)
            except BROKEN as error:
                if isinstance(error, NotDurable):
                    self.refresh()
                else:
                    await self.lost(address, error)
                answers = [error] * len(group)
            for place, answer in zip(group, answers, strict=True):
                replies[place] = answer

        if len(groups) == 1:
            await send(*groups.popitem())
        else:
            await asyncio.gather(*(send(address, group) for address, group in groups.items()))

    async def _run(self, address: Address, calls: list[Call], durable: bool) -> list[Any]:
        commands = [command for _, command in calls]
        needed = 0
        if durable and self.survey:
            known = address in self.copies and time.monotonic() < self.copies_until
            needed = self.copies[address] if known else await self.survey(address)
        barrier, pool = self._barrier(address, needed) if needed else [], self._pool(address)
        gated = self._inspect is not None
        answers = await pool.exchange(commands + barrier, gated)
        unknown = [i for i, answer in enumerate(answers) if type(answer) is errors.NoScriptError]
        if unknown:
            hashes = {commands[i][1] for i in unknown}
            loads: list[RedisCommand] = [("SCRIPT", "LOAD", SOURCES[hash]) for hash in hashes]
            again = await pool.exchange(loads + [commands[i] for i in unknown] + barrier, gated)
            places = [*unknown, *range(len(commands), len(answers))]
            for place, answer in zip(places, again[len(loads) :], strict=True):
                answers[place] = answer
        for answer in answers:
            if isinstance(answer, Exception) and not isinstance(answer, ELSEWHERE):
                await self.lost(address, answer)
                break
        else:
            failed_at = self._failing.get(address)
            if failed_at and time.monotonic() > failed_at + RECOVERED_SECONDS:
                del self._failing[address]
                log.info("store_available", shard=address)
        if barrier:
            answers, (*touches, copies) = answers[: len(commands)], answers[len(commands) :]
            if b"OK" not in touches or not isinstance(copies, int):
                self.refresh()
                copies = 0
            if copies < needed:
                raise TimeoutError(f"{copies} of {needed} replicas confirmed")
        return answers

    def _barrier(self, address: Address, replicas: int) -> list[RedisCommand]:
        """Commands that wait until the replicas have all that this shard has so far."""
        # WAIT covers only up to this connection's last write, and a repeat has made none. So one
        # is made here, in two slots in case one of them is moving.
        tags = islice((tag for tag, owner in self.owners.items() if owner == address), 2)
        touches: list[RedisCommand] = [("SET", keys.key(tag, "probe"), "") for tag in tags]
        return [*touches, ("WAIT", replicas, REPLICA_WAIT_MS)]

    def _pool(self, address: Address) -> Pool:
        if address not in self._pools:
            gate = Gate(partial(self._inspect_shard, address))
            self._pools[address] = Pool(partial(self.endpoint.connection, address), gate)
        return self._pools[address]

    async def _inspect_shard(self, address: Address) -> None:
        if self._inspect:
            await self._inspect(self.tags_of(address))

    async def _refresh(self) -> None:
        for address in sorted(self._known, key=lambda address: address in self._failing):
            with suppress(*BROKEN):
                async with asyncio.timeout(self.timeout / 4):
                    await self._learn_slots(address)
                break
        # The next refresh asks another shard first, in case this one's view is old.
        self._known.append(self._known.pop(0))
        await asyncio.sleep(0.05)

    async def _learn_slots(self, asked: Address) -> None:
        ranges = await self.ask_server(asked, "CLUSTER", "SLOTS")
        owners = dict(self.owners)
        slots = {tag: key_slot(tag.encode()) for tag in keys.TAGS}
        for first, last, *servers in ranges:
            master, *replicas = [
                self.endpoint.address(
                    host, as_dict(more[0]).get("hostname") if more else None, port
                )
                for host, port, _, *more in servers
            ]
            self.ids[master] = servers[0][2].decode()
            self._known += [new for new in (master, *replicas) if new not in self._known]
            owners.update((tag, master) for tag, slot in slots.items() if first <= slot <= last)
        if moved := [tag for tag in owners if owners[tag] != self.owners[tag]]:
            self.owners = owners
            for tag in moved:
                self.close_gate(tag)
