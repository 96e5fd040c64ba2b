"""The generations of the records: one is served, a rebuild fills the next, and the rest go.

Their hash has the `live` generation, the one that is `building`, the time of that rebuild's last
`beat`, and the day on which the keys were last `tidied`.
"""

import re
from contextlib import suppress
from itertools import islice
from typing import Any, Literal

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.clock import Clock
from hotcold_server.records.writing import GENERATIONS, RecordKeys, Records
from hotcold_server.redis import keys
from hotcold_server.redis.scan import Resharding, every_key
from hotcold_server.redis.scripts import Script, Word
from hotcold_server.redis.shards import Shards

BEAT_SECONDS = 2
STOPPED_MS = 10_000
"""A rebuild that has not beaten for this long is reported as stopped."""
ABANDONED_MS = 600_000
"""After this long, nodes stop counting matches into its generation, and delete that."""

Rebuilding = Literal["under way", "stopped"]

_BUILDING = Script(__name__, "building")
_OF_A_DAY = re.compile(rb"[^:]*:[^:]*:\d+:(?:board:[^:]+|daily):(\d+)(?::.*)?")


class Generations:
    def __init__(self, shards: Shards, clock: Clock) -> None:
        self._shards, self._clock = shards, clock

    async def begin(self) -> int:
        """From here on, nodes count each match into the new generation as well."""
        now, known = self._clock(), await Records(self._shards).generations()
        # A number that no earlier generation had, whatever became of the records' keys.
        generation = max(now, *(each + 1 for each in known))
        await self._write("HSET", GENERATIONS, "building", generation, "beat", now)
        return generation

    async def beat(self, generation: int) -> None:
        await self._step(generation, "beat")

    async def promote(self, generation: int) -> bool:
        """Serves this generation, unless it is no longer the one being built."""
        if promoted := await self._step(generation, "promote"):
            # What a reshard hides now is deleted by the next day's tidying.
            with suppress(Resharding):
                await self.drop_unread()
        return promoted

    async def abandon(self, generation: int) -> None:
        if await self._step(generation, "abandon"):
            with suppress(Resharding):
                await self.drop_unread()

    async def rebuilding(self) -> Rebuilding | None:
        """None if the last rebuild was finished."""
        building, beat = await self._read("building", "beat")
        if building is None and beat is None:
            return None
        return "under way" if self._clock() - (beat or 0) < STOPPED_MS else "stopped"

    async def tidy(self) -> None:
        """A node's chore: gives up a rebuild that has died, and once a day drops unread keys."""
        building, beat, tidied = await self._read("building", "beat", "tidied")
        now = self._clock.trusted()
        # The number of a generation is the time at which it was begun.
        if building and now - (beat or building) > ABANDONED_MS:
            await self.abandon(building)
        if tidied != now // DAY_MS:
            with suppress(Resharding):
                await self.drop_unread()
                await self._write("HSET", GENERATIONS, "tidied", now // DAY_MS)

    async def drop_unread(self) -> None:
        """Deletes every other generation, and the leaderboards and counts of past days."""
        found = await every_key(self._shards, RecordKeys.ANY)
        # Asked after the search, so that a generation which began during it is among them.
        kept = await Records(self._shards).generations()
        # Yesterday's stay, for a node whose clock has yet to pass midnight.
        oldest = self._clock.trusted() // DAY_MS - 1

        def is_unread(key: bytes) -> bool:
            day = _OF_A_DAY.fullmatch(key)
            return RecordKeys.generation_of(key) not in kept or bool(day and int(day[1]) < oldest)

        unread = filter(is_unread, found)
        while some := list(islice(unread, 1000)):
            await self._write("UNLINK", *some)
        for activity in (RecordKeys(generation).activity for generation in kept):
            fields = await self._shards.ask(keys.RECORDS, ("HKEYS", activity))
            if past := [field for field in fields if int(field.partition(b":")[0]) < oldest]:
                await self._write("HDEL", activity, *past)

    async def _step(self, generation: int, step: str) -> bool:
        return bool(await self._write(*_BUILDING([GENERATIONS], generation, step, self._clock())))

    async def _read(self, *fields: str) -> list[int | None]:
        values = await self._shards.ask(keys.RECORDS, ("HMGET", GENERATIONS, *fields))
        return [None if value is None else int(value) for value in values]

    async def _write(self, *command: Word) -> Any:
        return await self._shards.write(keys.RECORDS, command)
