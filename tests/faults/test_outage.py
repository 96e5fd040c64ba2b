"""While Redis is away a node says so, keeps its sockets, and afterwards just goes on."""

import asyncio

import pytest

from hotcold_protocol.client.session import connect
from hotcold_protocol.wire.commands import Ping
from hotcold_server.eventsourcing import registry
from hotcold_server.matchmaking.opening import Opener
from hotcold_server.redis import keys
from tests.faults.measures import answers, commands_for
from tests.faults.players import bot_at
from tests.faults.rig import frozen, killed, nodes_on, until
from tests.support.nodes import Rig

pytestmark = pytest.mark.timeout(300)


@pytest.mark.parametrize("away", [killed, frozen])
async def test_commands_are_unavailable_until_redis_is_back(single, tmp_path, away):
    with nodes_on(single, tmp_path, 1) as (node,):
        async with bot_at([node]) as ada:
            game = await ada.client.create(mode="hilo")
            # This client neither sends again nor reconnects.
            async with connect(node.url, token=ada.client.token, patience=0) as impatient:
                with away(*single.servers):
                    guessing = asyncio.create_task(game.guess(0))
                    health, answered = await asyncio.gather(
                        asyncio.to_thread(node.health),
                        answers(impatient, commands_for(game.code), apart=0),
                    )
                    assert health == 503
                    assert {code for code, _ in answered} == {"unavailable"}
                    assert not guessing.done()
                assert (await guessing).direction == "too_low"
                await until(lambda: node.health() == 200)
                assert (await impatient.request(Ping())).now


async def test_a_node_that_appends_but_hears_no_events_is_not_healthy(store, tmp_path):
    with nodes_on(store, tmp_path, 1) as (node,):
        async with bot_at([node]) as ada:
            game = await ada.client.create(mode="hilo")
            await until(lambda: node.health() == 200)
            proxy = store.master_of(keys.partition(game.code)).proxy
            proxy.deaf = True
            try:
                assert await asyncio.to_thread(node.health) == 503
                assert (await game.guess(0)).guesses == 1
            finally:
                proxy.deaf = False
            await until(lambda: node.health() == 200)


async def test_a_match_whose_create_was_held_up_is_the_one_that_others_join(monkeypatch):
    admit = Opener.admit

    async def admit_after_so_long_that_idle_matches_were_dropped(opener, *arguments):
        with monkeypatch.context() as later:
            later.setattr(registry, "LINGER_SECONDS", -1)
            await rig.node.matches.tidy()
        await admit(opener, *arguments)

    monkeypatch.setattr(Opener, "admit", admit_after_so_long_that_idle_matches_were_dropped)
    async with Rig() as rig:
        await rig.start()
        host, guest = await rig.player(), await rig.player()
        code = await host.create(seats=3)
        await guest.do("join", match=code)
        assert len(rig.node.matches.held[code].subscribers) == 2
