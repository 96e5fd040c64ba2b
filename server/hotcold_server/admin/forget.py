"""Erasing a player's name. It is the one change ever made to stored events, and none is judged."""

import asyncio
import re
from contextlib import suppress

from msgspec.structs import replace

from hotcold_protocol.rules.names import FORGOTTEN
from hotcold_protocol.wire.events import Event, PlayerJoined, PlayerRenamed
from hotcold_server.admin.walk import Walk
from hotcold_server.records.entries import RecordKeys
from hotcold_server.records.projector import generations
from hotcold_server.store import keys
from hotcold_server.store.endpoint import Address
from hotcold_server.store.log import Log, Step, entries, head_of
from hotcold_server.store.scripts import Script
from hotcold_server.store.shards import BROKEN, Shards

_REWRITE = Script("rewrite")
_REWRITING = rb"aof_rewrite_(in_progress|scheduled):1"


async def forget(log: Log, walk: Walk, player: str, now: int) -> int | None:
    """Says in how many matches the name was erased, or None if it was nowhere."""
    shards, erased = log.shards, 0
    codes = await log.codes()
    while codes:
        grown = []
        async for logs in walk.batches(codes):
            for steps in logs:
                events = _without_name(steps, player)
                if events == [event for event, _ in steps]:
                    continue
                code = events[0].match
                rewrite = _REWRITE([keys.stream(code)], head_of(events[-1]), *entries(events))
                if await shards.ask(keys.partition(code), rewrite):
                    erased += 1
                else:
                    grown.append(code)
        codes = grown
    in_records = False
    for generation in await generations(shards):
        profile = RecordKeys(generation).of_player(player)
        name = await shards.ask(keys.RECORDS, ("HGET", profile, "name"))
        in_records |= name not in (None, FORGOTTEN.encode())
        if erased or in_records:
            erase = ("HSET", profile, "name", FORGOTTEN, "forgotten_at", now)
            await shards.ask(keys.RECORDS, erase)
    if not (erased or in_records):
        return None
    for address in shards.addresses:
        await _rewrite_files(shards, address)
    return erased


async def _rewrite_files(shards: Shards, address: Address) -> None:
    """A shard's append-only files have the old events until they are rewritten."""

    async def finished() -> None:
        while re.search(_REWRITING, await shards.ask_server(address, "INFO", "persistence")):
            await asyncio.sleep(0.05)

    # A managed Redis may decline. A rewrite that is under way began with the name in it.
    with suppress(*BROKEN):
        await finished()
        await shards.ask_server(address, "BGREWRITEAOF")
        await finished()


def _without_name(steps: list[Step], player: str) -> list[Event]:
    state = steps[-1][1]
    ghost = state.created.hidden.ghost if state.created.hidden else None
    seats = {player}
    if ghost and ghost.player == player:
        seats |= {seat.id for seat in state.seats.values() if seat.ghost}
    return [
        replace(event, name=FORGOTTEN)
        if isinstance(event, PlayerJoined | PlayerRenamed) and event.player in seats
        else event
        for event, _ in steps
    ]
