"""Two nodes, whose clock the test moves on a second at a time."""

import pytest

from hotcold_protocol.rules.room.absence import AWAY_SECONDS
from hotcold_server.errors import Unavailable
from tests.server.yours.devices import device_of, shows
from tests.support.nodes import eventually


class Duel:
    """Ana is on one node and Bob on the other."""

    async def start(self, rig):
        self.rig, self.other = rig, await rig.start()
        self.ana, self.bob = await rig.player(), await rig.player(node=self.other)
        self.code = await self.ana.create(seats=2, rounds=3)
        await self.bob.do("join", match=self.code)
        await self.ana.wait_for(type="round_started")
        await self.until_bob_is(online=True)
        return self

    async def until_bob_is(self, online):
        async def seen():
            await self.rig.node.absences.sweep()
            watches = list(self.rig.node.absences._watches.values())
            return watches and bool(watches[0].missing) != online

        await eventually(seen)

    async def lose_bob(self):
        self.bob.socket.transport.abort()
        await self.until_bob_is(online=False)

    async def seconds(self, count):
        for _ in range(count):
            self.rig.ahead_ms += 1000
            await self.rig.node.absences.sweep()

    async def claim(self):
        return (await self.ana.ask("claim_win", match=self.code)).get("code")


@pytest.fixture
async def duel(redis_rig):
    return await Duel().start(redis_rig)


async def test_a_win_is_claimed_only_while_the_rival_has_no_socket_on_any_node(duel):
    ana, code = duel.ana, duel.code
    await duel.seconds(2 * AWAY_SECONDS)
    assert await duel.claim() == "not_allowed"

    await duel.lose_bob()
    lost_at = duel.rig.clock()
    await duel.seconds(AWAY_SECONDS)
    away = await ana.wait_for(type="player_away", player=duel.bob.id)
    assert away["at"] - lost_at > (AWAY_SECONDS - 1) * 1000

    duel.bob = await duel.rig.player(node=duel.other, token=duel.bob.token)
    await duel.bob.do("join", match=code)
    await ana.wait_for(type="player_back")
    assert await duel.claim() == "not_allowed"

    await duel.until_bob_is(online=True)
    await duel.lose_bob()
    ana.heard.clear()
    await duel.seconds(AWAY_SECONDS)
    await ana.wait_for(type="player_away")
    assert await duel.claim() is None
    ended = await ana.wait_for(type="match_ended")
    assert (ended["winners"], ended["walkover"]) == ([ana.id], True)


@pytest.mark.parametrize("outage", ["the node stood still", "the store was away"])
async def test_an_outage_is_nobodys_absence(duel, outage, monkeypatch):
    async def fail():
        raise Unavailable("no answer")

    await duel.lose_bob()
    with monkeypatch.context() as patch:
        if outage == "the node stood still":
            duel.rig.ahead_ms += 2 * AWAY_SECONDS * 1000
        else:
            patch.setattr(duel.rig.node.absences, "_probe", fail)
            await duel.seconds(2 * AWAY_SECONDS)
    back_at = duel.rig.clock()
    await duel.seconds(AWAY_SECONDS + 2)
    away = await duel.ana.wait_for(type="player_away")
    assert away["at"] - back_at > (AWAY_SECONDS - 1) * 1000


async def test_a_player_on_another_screen_is_called_back_and_told_of_the_claim(duel):
    await duel.bob.guess(duel.code, 50)
    bobs = await device_of(duel.rig, duel.bob)
    await duel.lose_bob()
    await duel.seconds(AWAY_SECONDS)
    assert (await shows(bobs, "away"))["match"] == duel.code
    assert await duel.claim() is None
    assert "claimed the win" in (await shows(bobs, "-away"))["text"]
