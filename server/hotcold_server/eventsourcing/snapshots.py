"""Snapshots: a stored state, so that a long stream need not be read from its start.

A snapshot only saves reading, and may be old or missing. The read that follows it gives the events
since, or says that the stream no longer holds the snapshot's version.
"""

from typing import Any, Generic

import msgspec

from hotcold_server.eventsourcing.decider import State
from hotcold_server.eventsourcing.history import History
from hotcold_server.eventsourcing.stream import Stream, Version
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import Script
from hotcold_server.redis.shards import Shards

_SAVE = Script(__name__, "snapshot")


class Snapshots(Generic[State]):
    def __init__(self, shards: Shards, state: type[State], format: int) -> None:
        """A snapshot of another `format` is passed over."""
        self._shards, self._state, self._format = shards, state, format

    async def load_into(self, history: History[State, Any], stream: Stream) -> None:
        saved = await self._shards.ask(stream.partition, ("GET", _key(stream)))
        try:
            format, version, state = msgspec.json.decode(saved or b"", type=_Saved)
            if format == self._format:
                history.state = msgspec.json.decode(state, type=self._state)
                history.version, history.snapshot_seq = version, history.state.seq
        except msgspec.DecodeError:
            pass

    async def save(self, stream: Stream, version: Version, state: State) -> None:
        saved = msgspec.json.encode((self._format, version, state))
        await self._shards.ask(stream.partition, _SAVE([stream.key, _key(stream)], version, saved))

    async def drop(self, stream: Stream) -> None:
        await self._shards.ask(stream.partition, ("UNLINK", _key(stream)))


_Saved = tuple[int, Version, msgspec.Raw]


def _key(stream: Stream) -> str:
    return keys.key(stream.partition, "snapshot", stream.code)
