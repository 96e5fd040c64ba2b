"""Games to back up, and the check that they have come back."""

import asyncio
import json

from hotcold_protocol.client import connect
from hotcold_protocol.client.fetch import fetch
from tests.deploy.guide import finish, shell, stored_log


class Evening:
    """What Zoë leaves on a server: one finished match, and one with a guess in an open round."""

    async def play(self, server):
        async with connect(server, name="Zoë") as zoe:
            self.player, self.token = zoe.player, zoe.token
            self.finished = await finish(await zoe.create())
            self.open = await zoe.create(mode="hilo")
            # Hi-Lo counts a guess outside its range, and such a guess cannot end the round.
            await self.open.guess(0)
        async with asyncio.timeout(30):
            while not (await self._records(server))["matches"]:
                await asyncio.sleep(0.02)
        self.seen = await self.as_served_by(server)
        return self

    async def as_served_by(self, server):
        logs = [await stored_log(server, game.code) for game in (self.finished, self.open)]
        return logs, await self._records(server)

    async def carries_on_at(self, server, folder):
        assert await self.as_served_by(server) == self.seen
        async with connect(server, token=self.token) as zoe:
            game = await zoe.join(self.open.code)
            assert [clue.value for clue in game.turn.clues] == [0]
            await finish(game)
        # The commitment was made before the backup, so this shows that the secret came through.
        shell(f"hotcold verify {game.link}", folder)

    async def _records(self, server):
        return json.loads(await fetch(server, f"/api/players/{self.player}"))
