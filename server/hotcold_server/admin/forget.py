"""Erasing a player's name. It is the one change ever made to stored events, and none is judged."""

from msgspec.structs import replace

from hotcold_protocol.rules.names import FORGOTTEN
from hotcold_protocol.wire.events import Event, PlayerJoined, PlayerRenamed
from hotcold_server.admin.walk import Walk
from hotcold_server.records.entries import RecordKeys
from hotcold_server.records.projector import generations
from hotcold_server.store import keys
from hotcold_server.store.log import Log, Step, entries, head_of
from hotcold_server.store.scripts import Script

_REWRITE = Script("rewrite")


async def forget(log: Log, walk: Walk, player: str) -> int:
    """Says in how many matches the name was erased."""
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
    for generation in await generations(shards):
        profile = RecordKeys(generation).of_player(player)
        if await shards.ask(keys.RECORDS, ("EXISTS", profile)):
            await shards.ask(keys.RECORDS, ("HSET", profile, "name", FORGOTTEN))
    # The append-only file has the old events until it is rewritten. A managed Redis may decline.
    await shards.try_all([(tag, ("BGREWRITEAOF",)) for tag in shards.addresses.values()])
    return erased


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
