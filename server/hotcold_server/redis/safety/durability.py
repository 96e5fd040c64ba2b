"""Whether each master would keep a write through a crash and a failover.

A master that has replicas is waited on until they all have the write, since any of them may be
promoted. A master that has none must put each write on disk before it answers, or have an
append-only file if it has just taken over. Otherwise `Shards` sends it no durable write.
"""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from redis.exceptions import ResponseError, TryAgainError

from hotcold_server.errors import NotDurable
from hotcold_server.logs import log
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.safety.masters import NO_FILE, Flaw, read_master, read_sync_flaws
from hotcold_server.redis.safety.replicas import KnownReplicas
from hotcold_server.redis.shards import BROKEN, Shards

WATCH_SECONDS = 0.25
STALE_SECONDS = 0.5
ASK_AGAIN_SECONDS = 3600
"""Each refused CONFIG is a line in the server's ACL log, so it is seldom tried again."""

_SILENT = Flaw("will not say how it keeps its data", "")


class _Verdict(NamedTuple):
    copies: int
    """How many replicas must confirm a write."""
    missing: list[str]
    """What is lacking of those: their addresses, where they are known."""
    flaws: list[Flaw]
    warnings: list[str]
    has_config_file: bool = True


class Durability:
    def __init__(
        self, shards: Shards, wait_replicas: int | None, allow_loss: bool, for_node: bool
    ) -> None:
        """An `admin` command waits for replicas too, but works on a Redis however it is set up."""
        self._shards, self._wait_replicas = shards, wait_replicas
        self._allow_loss = allow_loss or not for_node
        self._known = KnownReplicas(shards, writes=for_node)
        self._config_refused_until: dict[Address, float] = {}
        self._surveys: dict[Address, asyncio.Task[_Verdict | Exception]] = {}
        self._said: dict[Address, str] = {}
        self._started = False

    @property
    def unsafe_masters(self) -> int:
        """How many masters get no durable write, for want of a replica or a setting."""
        return len(self._said.keys() & self._shards.addresses.keys())

    async def start(self) -> tuple[str | None, list[str]]:
        """Why no node should start on this store, if there is a reason, and any warnings."""
        faults, warnings = [], []
        for address in self._shards.addresses:
            verdict = await self._survey_soon(address)
            if isinstance(verdict, Exception):
                continue
            warnings += verdict.warnings
            if verdict.flaws:
                faults.append(self._in_words(address, verdict))
        self._started, self._shards.survey = True, self.copies
        if faults and not self._allow_loss:
            return f"{' '.join(faults)} To use it as it is, add --allow-data-loss", []
        warnings += [f"Acknowledged games can be lost: {fault}" for fault in faults]
        return None, list(dict.fromkeys(warnings))

    async def keep(self) -> None:
        """Runs for as long as the store is open: replicas come and go, and settings change."""
        while True:
            self._shards.copies_until = time.monotonic() + STALE_SECONDS
            await asyncio.sleep(WATCH_SECONDS)
            if time.monotonic() > self._shards.copies_until:
                self._shards.copies.clear()
            masters = self._shards.addresses
            for address in self._shards.copies.keys() - masters.keys():
                del self._shards.copies[address]
            for address in masters:
                self._survey_soon(address)

    async def close(self) -> None:
        for survey in self._surveys.values():
            survey.cancel()
        await asyncio.gather(*self._surveys.values(), return_exceptions=True)

    async def copies(self, address: Address) -> int:
        """How many replicas must confirm a write. Raises if it would not be kept."""
        verdict = await asyncio.shield(self._survey_soon(address))
        if isinstance(verdict, Exception):
            raise verdict.with_traceback(None)
        if trouble := self._trouble(address, verdict, self._allow_loss):
            raise NotDurable(trouble)
        return verdict.copies

    async def why_unsafe(self, allow_loss: bool) -> str | None:
        """Why some master that answers would get no durable write from a node, if there is one."""
        for address in self._shards.addresses:
            verdict = await self._survey_soon(address)
            if isinstance(verdict, Exception):
                continue
            if trouble := self._trouble(address, verdict, allow_loss):
                return trouble
        return None

    def _survey_soon(self, address: Address) -> asyncio.Task[_Verdict | Exception]:
        if address not in self._surveys or self._surveys[address].done():
            self._surveys[address] = asyncio.create_task(self._survey(address))
        return self._surveys[address]

    async def _survey(self, address: Address) -> _Verdict | Exception:
        try:
            verdict = await self._judge(address)
        except BROKEN as error:
            self._shards.copies.pop(address, None)
            return error
        if trouble := self._trouble(address, verdict, self._allow_loss):
            self._shards.copies.pop(address, None)
        else:
            self._shards.copies[address] = verdict.copies
        if self._started and trouble != self._said.get(address):
            if trouble:
                self._said[address] = trouble
                log.warning("store_unsafe", shard=address, cause=trouble)
            else:
                del self._said[address]
                log.info("store_safe", shard=address)
        return verdict

    async def _judge(self, address: Address) -> _Verdict:
        asked = self._wait_replicas
        try:
            master = await read_master(self._shards, address)
        except ResponseError:
            return _Verdict(asked or 0, [], [_SILENT], [])
        if not master.is_master:
            raise TryAgainError("the server is no longer the master")
        if asked is None:
            missing = await self._known.missing(address, master)
            copies = len(master.replicas) + len(missing)
        else:
            missing, copies = ["a replica"] * (asked - len(master.replicas)), asked
        flaws, warnings = [master.eviction] if master.eviction else [], []
        # With --wait-replicas, the operator has said what the loss of a replica is to mean.
        alone = not master.replicas and (not copies if asked is None else not self._started)
        if alone or not self._started:
            sync_flaws = await self._sync_flaws(address)
            unsaved = [*([] if master.has_file else [NO_FILE]), *(sync_flaws or ())]
            # Otherwise every failover of a pair that syncs once a second would be an outage.
            if alone and not (master.promoted and master.has_file):
                flaws += unsaved
            elif alone and unsaved:
                warnings.append(
                    f"Redis {unsaved[0].words}, and has had no replica since it took over."
                )
            elif unsaved:
                warnings.append(
                    f"Redis {unsaved[0].words}. If it restarts before a replica has taken over, "
                    "the replicas lose what it lost."
                )
            if alone and sync_flaws is None:
                warnings.append("Redis will not show its settings: see that appendfsync is always.")
        return _Verdict(copies, missing, flaws, warnings, master.has_config_file)

    async def _sync_flaws(self, address: Address) -> list[Flaw] | None:
        if time.monotonic() >= self._config_refused_until.get(address, 0):
            with suppress(ResponseError):
                return await read_sync_flaws(self._shards, address)
            self._config_refused_until[address] = time.monotonic() + ASK_AGAIN_SECONDS
        return None

    def _trouble(self, address: Address, verdict: _Verdict, allow_loss: bool) -> str | None:
        """Why no write can be acknowledged now, and how to mend that."""
        if verdict.flaws and not allow_loss:
            return self._in_words(address, verdict)
        if verdict.missing and self._wait_replicas:
            have = verdict.copies - len(verdict.missing)
            return f"it has {have} of the {verdict.copies} replicas that --wait-replicas asks for"
        if verdict.missing:
            return (
                f"the replica at {' and '.join(verdict.missing)} is away. If it is gone for good, "
                f"run `hotcold admin retire-replica --redis {self._shards.endpoint.shown_url}`"
            )
        return None

    def _in_words(self, address: Address, verdict: _Verdict) -> str:
        server, flaws = f"{address[0]}:{address[1]}" if address else "Redis", verdict.flaws
        if flaws == [_SILENT]:
            return f"{server} {_SILENT.words}. Let its user run INFO: `ACL SETUSER NAME +info`."
        client = self._shards.endpoint.redis_cli(address)
        commands = [f"{client} CONFIG SET {flaw.setting}" for flaw in flaws]
        flags = " ".join(f"--{flaw.setting}" for flaw in flaws)
        keep = f"`{client} CONFIG REWRITE`" if verdict.has_config_file else f"the flags {flags}"
        mend = "Mend"
        if NO_FILE in flaws:
            # Redis writes what it has in memory over a file that it did not load.
            mend = (
                "If it had one before its last start, that may hold games, which CONFIG SET would "
                f"overwrite: start it again with {flags}. Otherwise mend"
            )
        return (
            f"{server} {' and '.join(flaw.words for flaw in flaws)}. {mend} that with "
            f"`{'; '.join(commands)}`, and keep it so at each start with {keep}."
        )
