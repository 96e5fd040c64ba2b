"""The players whose names an operator has erased, and when. They are remembered so that an older
dump cannot bring a name back."""

from hotcold_server.redis import keys
from hotcold_server.redis.shards import Shards

ERASURES = keys.key(keys.RECORDS, "erasures")


class Erasures:
    def __init__(self, shards: Shards) -> None:
        self._shards = shards

    async def all(self) -> dict[str, int]:
        flat = await self._shards.ask(keys.RECORDS, ("ZRANGE", ERASURES, 0, -1, "WITHSCORES"))
        pairs = zip(flat[::2], flat[1::2], strict=True)
        return {player.decode(): int(float(at)) for player, at in pairs}

    async def add(self, player: str, at: int) -> None:
        await self._shards.write(keys.RECORDS, ("ZADD", ERASURES, "GT", at, player))
