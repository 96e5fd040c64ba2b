"""What is stored of a tournament beside its stream: a snapshot, and when it ended.

The stream itself goes through the event store like a match's, and has its time to wake in the same
index of deadlines.
"""

from typing import NamedTuple

import msgspec

from hotcold_protocol.rules.tournaments.evolve import evolve
from hotcold_protocol.rules.tournaments.state import Tournament
from hotcold_protocol.wire.codec import UNREADABLE, encode, names_unknown_word
from hotcold_protocol.wire.tournaments.events import (
    TournamentCreated,
    TournamentEvent,
    decode_tournament_event,
)
from hotcold_protocol.wire.tournaments.vocabulary import TOURNAMENT_LOG_VERSION
from hotcold_server.errors import Damaged, Newer
from hotcold_server.eventsourcing.stream import Stream, Version
from hotcold_server.redis import keys
from hotcold_server.redis.scan import every_key
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Call, Shards

SNAPSHOT_FORMAT = 1
"""Raise it when `Tournament` or `evolve` changes. Older snapshots are then passed over."""

_ALL_STREAMS = "hc:{??}:tournament:*"
_ENDED = keys.key(keys.LOBBY, "ended_tournaments")
_SAVE = Script(__name__, "snapshot")


class Snapshot(NamedTuple):
    """A stream's state at a version. It only saves reading: the log can always make it again."""

    format: int
    version: Version
    state: Tournament


def tournament_stream(code: str) -> Stream:
    tag = keys.partition(code)
    return Stream(code, keys.key(tag, "tournament", code), tag)


def damaged(code: str, why: str) -> Damaged:
    return Damaged("damaged", f"The stored log of tournament {code} cannot be read: {why}.")


def fold_stored(
    code: str, state: Tournament | None, payload: bytes
) -> tuple[TournamentEvent, Tournament]:
    """The stored event that follows `state`, and the state after it."""
    seq = state.seq + 1 if state else 1
    try:
        event = decode_tournament_event(payload)
        if event.seq != seq or event.tournament != code:
            raise ValueError
        if not isinstance(event, TournamentCreated) or event.version <= TOURNAMENT_LOG_VERSION:
            return event, evolve(state, event)
    except (*UNREADABLE, ValueError) as error:
        if not names_unknown_word(error):
            raise damaged(code, f"event {seq} is not as hotcold writes it") from None
    raise Newer("unavailable", f"Tournament {code} needs a newer server than this one.")


class TournamentStore:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def codes(self) -> list[str]:
        return sorted(map(keys.code_of, await every_key(self._shards, _ALL_STREAMS)))

    async def snapshot(self, stream: Stream) -> Snapshot | None:
        saved = await self._shards.ask(stream.partition, ("GET", _snapshot_key(stream)))
        try:
            snapshot = msgspec.json.decode(saved, type=Snapshot) if saved else None
        except UNREADABLE:
            return None
        return snapshot if snapshot and snapshot.format == SNAPSHOT_FORMAT else None

    async def save_snapshot(self, stream: Stream, version: Version, state: Tournament) -> None:
        snapshot = encode(Snapshot(SNAPSHOT_FORMAT, version, state))
        names = [stream.key, _snapshot_key(stream)]
        await self._shards.ask(stream.partition, _SAVE(names, version, snapshot))

    async def drop_snapshot(self, stream: Stream) -> None:
        await self._shards.ask(stream.partition, ("UNLINK", _snapshot_key(stream)))

    async def note_ended(self, code: str, at: int) -> None:
        await self._shards.ask_all([(keys.LOBBY, ("ZADD", _ENDED, at, code))], durable=True)

    async def expire(self, ended_by: int) -> int:
        """Deletes the tournaments that had ended by then, and says how many."""
        codes = await self._shards.ask(keys.LOBBY, ("ZRANGEBYSCORE", _ENDED, "-inf", ended_by))
        return sum([await self.delete(code.decode()) for code in codes])

    async def delete(self, code: str) -> bool:
        """Says whether there was such a tournament. Its tables are matches, and stay."""
        stream = tournament_stream(code)
        tag = stream.partition
        # The stream goes first, so that no snapshot can be saved after the old one has gone.
        commands = [
            ("UNLINK", stream.key),
            ("UNLINK", _snapshot_key(stream)),
            ("ZREM", keys.index(tag, "deadlines"), code),
        ]
        calls: list[Call] = [(tag, command) for command in commands]
        existed, *_ = await self._shards.ask_all(calls)
        await self._shards.ask(keys.LOBBY, ("ZREM", _ENDED, code))
        return bool(existed)


def _snapshot_key(stream: Stream) -> str:
    return keys.key(stream.partition, "snapshot", stream.code)
