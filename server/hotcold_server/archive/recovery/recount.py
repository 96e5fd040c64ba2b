"""Has one node make the records again. A best score or a streak cannot be taken back, so that is
the only way to drop a match that the records have counted and the store no longer has."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress

from hotcold_server.errors import Unavailable
from hotcold_server.logs import log
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards

LEASE_MS = 6000
RETRY_MS = 600_000

_ASKED, _LEASE = keys.key(keys.RECORDS, "recount"), keys.key(keys.RECORDS, "lease", "recount")


async def ask_for_recount(shards: Shards) -> None:
    # Each request is a member of its own, so one that comes during a recount outlasts that.
    await shards.ask(keys.RECORDS, ("SADD", _ASKED, secrets.token_hex(8)))


async def recount_if_asked(shards: Shards, rebuild: Callable[[], Awaitable[int]]) -> None:
    async def lease(milliseconds: int, *how: str) -> object:
        return await shards.ask(keys.RECORDS, ("SET", _LEASE, "", "PX", milliseconds, *how))

    async def keep_the_lease() -> None:
        while True:
            await asyncio.sleep(LEASE_MS / 3000)
            with suppress(Unavailable):
                await lease(LEASE_MS)

    requests = await shards.ask(keys.RECORDS, ("SMEMBERS", _ASKED))
    if not requests or not await lease(LEASE_MS, "NX"):
        return
    keeping = asyncio.create_task(keep_the_lease())
    try:
        counted = await rebuild()
    except OSError as error:
        keeping.cancel()
        log.warning("recount_failed", cause=str(error))
        await lease(RETRY_MS)
        return
    finally:
        keeping.cancel()
    await shards.ask_all(
        [(keys.RECORDS, ("SREM", _ASKED, *requests)), (keys.RECORDS, ("DEL", _LEASE))]
    )
    log.info("records_recounted", matches=counted)
