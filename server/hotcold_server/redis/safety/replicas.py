"""The replicas that each master is known to have. The store remembers them, so that a replica
which has dropped away is still waited for by a node that starts later."""

import asyncio
from contextlib import suppress

import msgspec

from hotcold_server.redis import keys
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.safety.masters import Master, read_master
from hotcold_server.redis.shards import BROKEN, Shards, as_dict

_KEY = keys.key(keys.LOBBY, "replicas")


class _Known(msgspec.Struct, frozen=True):
    """A master's replicas, as of this `Master.history`."""

    history: str = ""
    replicas: tuple[str, ...] = ()


class KnownReplicas:
    def __init__(self, shards: Shards, writes: bool) -> None:
        self._shards, self._writes = shards, writes
        self._stored: dict[str, _Known] | None = None
        """By master, as last read. It serves while the lobby's master is away."""
        self._unsaved: dict[str, _Known] = {}
        self._online: dict[str, list[str]] = {}

    async def missing(self, address: Address, master: Master) -> list[str]:
        """Notes the replicas that the master has now, and gives those that it has lost."""
        name = self._shards.ids.get(address, "")
        stored = await self._read()
        before = self._unsaved.get(name) or stored.get(name, _Known())
        self._online[name] = master.replicas
        # The old master is not waited for, or every failover would be an outage.
        took_over = master.promoted and master.history != before.history
        gone = [] if took_over else [one for one in before.replicas if one not in master.replicas]
        # A newcomer takes the place of one that is gone, whose address may just have changed.
        gone = gone[: max(len(before.replicas) - len(master.replicas), 0)]
        if master.replicas:
            # A cluster hands a spare replica to a master that has none.
            gone = [one for one in gone if not any(one in now for now in self._online.values())]
        replicas = tuple(sorted([*master.replicas, *gone]))
        known = _Known(master.history, replicas) if replicas else _Known()
        if self._writes and (known != before or name in self._unsaved):
            self._unsaved[name] = known
            with suppress(*BROKEN):
                await self._write(name, known)
                stored[name] = known
                self._unsaved.pop(name, None)
        return gone

    async def retire(self) -> list[str]:
        """Forgets every replica that is away, and gives their addresses."""
        retired = []
        for address in self._shards.addresses:
            master = await read_master(self._shards, address)
            if gone := await self.missing(address, master):
                name = self._shards.ids.get(address, "")
                await self._write(name, _Known(master.history, tuple(master.replicas)))
                retired += gone
        return retired

    async def _read(self) -> dict[str, _Known]:
        try:
            async with asyncio.timeout(None if self._stored is None else self._shards.timeout / 4):
                fields = as_dict(await self._shards.ask_server(self._lobby, "HGETALL", _KEY))
        except BROKEN:
            if self._stored is None:
                raise
        else:
            self._stored = {
                name: msgspec.json.decode(known, type=_Known) for name, known in fields.items()
            }
        return self._stored

    async def _write(self, name: str, known: _Known) -> None:
        async with asyncio.timeout(self._shards.timeout / 4):
            if known.replicas:
                await self._shards.ask_server(
                    self._lobby, "HSET", _KEY, name, msgspec.json.encode(known)
                )
            else:
                await self._shards.ask_server(self._lobby, "HDEL", _KEY, name)

    @property
    def _lobby(self) -> Address:
        return self._shards.owners[keys.LOBBY]
