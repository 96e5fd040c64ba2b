"""Redis's files keep what has been overwritten or deleted, until they are written again."""

import asyncio
import re

from hotcold_server.errors import Unavailable
from hotcold_server.redis.endpoint import Address
from hotcold_server.redis.shards import BROKEN, Shards, as_dict

REPLICA_SECONDS = 30
"""How long a replica may take to catch up with its master."""

_POLL_SECONDS = 0.05
_SAVING = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")


class _NotWritten(Exception):
    """Its message follows the server's name in a sentence."""


async def purge_files(shards: Shards) -> list[str]:
    """Has each master and replica write its files again. Says why, of each that has not."""
    failures = []
    servers: list[tuple[Address, int]] = [(master, 0) for master in shards.addresses]
    while servers:
        address, offset = servers.pop()
        try:
            info = await _when_caught_up(shards, address, offset)
            # A replica may have replicas of its own.
            servers += [(each, int(info["master_repl_offset"])) for each in _replicas(info)]
            if info.get("aof_enabled") == "1":
                await _save(shards, address, "BGREWRITEAOF", "aof_last_bgrewrite_status")
            if await _may_have_a_snapshot(shards, address, info):
                await _save(shards, address, "BGSAVE", "rdb_last_bgsave_status")
        except _NotWritten as why:
            failures.append(f"{_name(address)} {why}")
        except BROKEN as error:
            failures.append(f"{_name(address)} did not answer ({_why(error)})")
    return failures


async def _when_caught_up(shards: Shards, address: Address, offset: int) -> dict[str, str]:
    """`offset` is how much of its master's history a replica must have."""
    async with asyncio.timeout(REPLICA_SECONDS):
        while int((info := await _info(shards, address))["master_repl_offset"]) < offset:
            await asyncio.sleep(_POLL_SECONDS)
    return info


async def _may_have_a_snapshot(shards: Shards, address: Address, info: dict[str, str]) -> bool:
    # A server that has been a replica was sent one by its master.
    replicated = info.get("role") != "master" or info.get("total_net_repl_input_bytes", "0") != "0"
    loaded = info.get("aof_enabled") != "1" and info.get("rdb_last_load_keys_loaded", "0") != "0"
    if replicated or loaded or info.get("rdb_saves", "0") != "0":
        return True
    try:
        return bool(as_dict(await shards.ask_server(address, "CONFIG", "GET", "save")).get("save"))
    except BROKEN:
        # Redis takes snapshots unless it is told not to.
        return True


async def _save(shards: Shards, address: Address, command: str, status: str) -> None:
    # A save that is under way began before the change, and has the old data.
    await _when_idle(shards, address)
    try:
        await shards.ask_server(address, command)
    except BROKEN as error:
        if not _is_saving(await _info(shards, address)):
            raise _NotWritten(f"declined {command} ({_why(error)})") from None
        # Redis began a save of its own just before.
        await _save(shards, address, command, status)
        return
    if (await _when_idle(shards, address)).get(status) != "ok":
        raise _NotWritten(f"failed in {command} (see its log)")


async def _when_idle(shards: Shards, address: Address) -> dict[str, str]:
    while _is_saving(info := await _info(shards, address)):
        if info.get("aof_last_bgrewrite_status") == "err" and not _has_a_child(info):
            # It would stay scheduled for as long as Redis cannot fork.
            break
        await asyncio.sleep(_POLL_SECONDS)
    return info


def _is_saving(info: dict[str, str]) -> bool:
    return any(info.get(field) == "1" for field in _SAVING)


def _has_a_child(info: dict[str, str]) -> bool:
    return "1" in (info.get("aof_rewrite_in_progress"), info.get("rdb_bgsave_in_progress"))


async def _info(shards: Shards, address: Address) -> dict[str, str]:
    reply = await shards.ask_server(address, "INFO", "persistence", "replication", "stats")
    lines = reply.decode(errors="replace").splitlines()
    return {"master_repl_offset": "0"} | dict(line.split(":", 1) for line in lines if ":" in line)


def _replicas(info: dict[str, str]) -> list[Address]:
    # A backup client is listed like a replica, but has no port.
    listed = (text for field, text in info.items() if re.fullmatch(r"slave\d+", field))
    found = (re.match(r"ip=(.*?),port=([1-9]\d*)", text) for text in listed)
    return [(one[1], int(one[2])) for one in found if one]


def _name(address: Address) -> str:
    return f"Redis at {address[0]}:{address[1]}" if address else "Redis"


def _why(error: BaseException) -> str:
    return Unavailable(error).cause.removesuffix(".")
