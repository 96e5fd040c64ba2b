"""Writing the records. Each seat is counted once, and the order of the matches does not matter.

A rebuild fills a new generation of the keys while the old one is still served.
"""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from hotcold_protocol.rules.game.counting import LEAST_ROUNDS, PRIOR_GUESSES
from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.vocabulary import Mode
from hotcold_server.redis import keys
from hotcold_server.redis.scripts import RedisCommand, Script, Word
from hotcold_server.redis.shards import Shards
from hotcold_server.store.seat_records import SeatRecord

GENERATIONS = keys.key(keys.RECORDS, "generations")
"""Which generation of the records is `live`, and which one a rebuild is `building`."""

_RECORD = Script(__name__, "record")


class RecordKeys:
    """The keys of one generation. All share a tag, so one script can count a whole seat."""

    ANY = keys.key(keys.RECORDS, "[0-9]*")

    def __init__(self, generation: int) -> None:
        self.prefix = keys.key(keys.RECORDS, generation, "")

    @staticmethod
    def generation_of(key: bytes) -> int:
        return int(key.split(b":")[2])

    def of_player(self, player: str, *part: str) -> str:
        return ":".join((f"{self.prefix}player:{player}", *part))

    def of_board(self, mode: Mode, day: int | None, bots: bool, part: str) -> str:
        period = "all" if day is None else day
        return f"{self.prefix}board:{mode}:{period}:{'bots' if bots else 'people'}:{part}"

    @property
    def activity(self) -> str:
        return f"{self.prefix}activity"

    def of_day(self, day: int) -> str:
        return f"{self.prefix}daily:{day}"


class Records:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def generations(self) -> list[int]:
        """The live generation, and then the one being built, if there is one."""
        live, building = await self._ask("HMGET", GENERATIONS, "live", "building")
        return [int(live or 0), *([int(building)] if building else [])]

    async def count(self, seats: Iterable[SeatRecord], generations: Iterable[int]) -> None:
        into = [RecordKeys(generation) for generation in generations]
        calls = ((keys.RECORDS, _counting(seat, names)) for seat in seats for names in into)
        while some := list(islice(calls, 50)):
            await self._shards.ask_all(some, durable=True)

    async def has_name(self, player: str) -> bool:
        profiles = [RecordKeys(number).of_player(player) for number in await self.generations()]
        names = [await self._ask("HGET", profile, "name") for profile in profiles]
        return any(name not in (None, FORGOTTEN.encode()) for name in names)

    async def erase_name(self, player: str, now: int) -> None:
        for generation in await self.generations():
            profile = RecordKeys(generation).of_player(player)
            erase = ("HSET", profile, "name", FORGOTTEN, "forgotten_at", now)
            await self._shards.write(keys.RECORDS, erase)

    async def erase_older_name(self, player: str, at: int) -> None:
        """Repeats an erasure that was made at that time, unless the name is from a later match."""
        profile = RecordKeys((await self.generations())[0]).of_player(player)
        claim = await self._ask("HGET", profile, "claim")
        # After its first digit, a claim has the time at which its match ended.
        if claim and int(claim[1:14]) <= at:
            await self.erase_name(player, at)

    async def _ask(self, *command: Word) -> Any:
        return await self._shards.ask(keys.RECORDS, command)


def _counting(seat: SeatRecord, names: RecordKeys) -> RedisCommand:
    """The call of record.lua for one seat, with each key that it touches under a name."""
    player = seat.player
    named = {"profile": names.of_player(player), "history": names.of_player(player, "history")}
    named["activity"] = names.activity
    if seat.verdict_seq:
        named["verdicts"] = names.of_player(player, "verdicts")
    if seat.bests:
        named["ranges"] = names.of_player(player, "ranges")
        for part in ("totals", "wins", "losses", "runs"):
            named[part] = names.of_player(player, seat.bests.board, part)
    for number, board in enumerate(seat.ranked, start=1):
        for part in ("sums", "ranks"):
            named[f"{part}{number}"] = names.of_board(board.mode, board.day, seat.bot, part)
    if seat.daily:
        named |= {"days": names.of_player(player, "days"), "spread": names.of_day(seat.daily.day)}
    return _RECORD([*named.values()], encode(named), encode(seat), LEAST_ROUNDS, PRIOR_GUESSES)
