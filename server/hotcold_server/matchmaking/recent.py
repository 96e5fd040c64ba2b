"""The public matches that have lately ended, which the TV replays while none is on."""

from hotcold_protocol.rules.state import Match
from hotcold_server.redis import keys
from hotcold_server.redis.shards import Call, Shards
from hotcold_server.runtime.soon import Soon
from hotcold_server.runtime.tasks import Tasks

MOST_RECENT = 50
GATHER_SECONDS = 0.05
_RECENT = keys.key(keys.LOBBY, "recent")


class Recent:
    def __init__(self, shards: Shards, tasks: Tasks) -> None:
        self._shards, self._soon = shards, Soon(self._write, tasks)
        self._unwritten: dict[str, int] = {}

    def on_ended(self, state: Match) -> None:
        ended, settings = state.ended, state.settings
        watchable = ended and ended.winners and ended.reason == "completed"
        if ended and watchable and settings.public and not settings.rules.reverse:
            self._unwritten[state.code] = ended.at
            self._soon.within(GATHER_SECONDS)

    async def codes(self) -> list[str]:
        """The latest first."""
        await self._write()
        codes = await self._shards.ask(keys.LOBBY, ("ZRANGE", _RECENT, 0, -1, "REV"))
        return [code.decode() for code in codes]

    async def _write(self) -> None:
        """What the store refuses is dropped: the TV has other matches to show."""
        if ended := self._unwritten.copy():
            calls: list[Call] = [(keys.LOBBY, ("ZADD", _RECENT, at, c)) for c, at in ended.items()]
            calls.append((keys.LOBBY, ("ZREMRANGEBYRANK", _RECENT, 0, -MOST_RECENT - 1)))
            await self._shards.try_all(calls)
            self._unwritten = {
                code: at for code, at in self._unwritten.items() if code not in ended
            }
