"""The players whom an operator has banned. They are kept apart from the records, so a rebuild
leaves them as they are, and lifting a ban gives a player their places back."""

from collections.abc import Iterable

from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards

BANNED = keys.key(keys.RECORDS, "banned")


class Bans:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def among(self, players: Iterable[str]) -> set[str]:
        """Those of these players who are banned."""
        if not (asked := list(players)):
            return set()
        answers = await self._shards.ask(keys.RECORDS, ("SMISMEMBER", BANNED, *asked))
        return {player for player, banned in zip(asked, answers, strict=True) if banned}

    async def all(self) -> list[str]:
        players = await self._shards.ask(keys.RECORDS, ("SMEMBERS", BANNED))
        return sorted(player.decode() for player in players)

    async def add(self, player: str) -> bool:
        """Says whether that changed anything, as does `lift`."""
        return bool(await self._shards.write(keys.RECORDS, ("SADD", BANNED, player)))

    async def lift(self, player: str) -> bool:
        return bool(await self._shards.write(keys.RECORDS, ("SREM", BANNED, player)))
