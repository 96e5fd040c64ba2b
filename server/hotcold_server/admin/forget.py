"""Erases a player's name. That is the only change ever made to stored events."""

from msgspec.structs import replace

from hotcold_protocol.rules.names import FORGOTTEN
from hotcold_protocol.wire.events import Event, PlayerJoined, PlayerRenamed
from hotcold_server.admin.walk import Walk
from hotcold_server.store.events import EventStore
from hotcold_server.store.match_logs import MatchLog
from hotcold_server.store.records import Records
from hotcold_server.store.streams import Stream


async def forget(
    store: EventStore, records: Records, walk: Walk, player: str, now: int
) -> int | None:
    """Says in how many matches the name was erased, or None if it was nowhere."""
    erased, newer = 0, []
    codes = await store.codes()
    while codes:
        grown = []
        async for raw, match in walk.logs(codes):
            if match is None:
                newer += [raw.code] * any(player.encode() in event for event in raw.payloads)
            elif (events := _without_name(match, player)) != match.events:
                if await store.rewrite(Stream.of_match(raw.code), raw.version, events):
                    erased += 1
                else:
                    grown.append(raw.code)
        codes = grown
    found = erased or await records.has_name(player)
    if found:
        await records.erase_name(player, now)
        await store.purge_files()
    if newer:
        raise OSError(
            f"The name is still in {', '.join(newer)}, which only a newer hotcold can read. "
            "Run this again with that one."
        )
    return erased if found else None


def _without_name(match: MatchLog, player: str) -> list[Event]:
    state = match.state
    ghost = state.created.hidden.ghost if state.created.hidden else None
    seats = {player}
    if ghost and ghost.player == player:
        seats |= {seat.id for seat in state.seats.values() if seat.ghost}
    return [
        replace(event, name=FORGOTTEN)
        if isinstance(event, PlayerJoined | PlayerRenamed) and event.player in seats
        else event
        for event in match.events
    ]
