"""A log can go back in time. Whoever is ahead of it must notice."""

import asyncio
from contextlib import ExitStack

import pytest

from hotcold_protocol.wire.replies import Refusal
from hotcold_server.redis import keys
from tests.faults.checker import check
from tests.faults.evidence import stored_logs, the_bots_side
from tests.faults.players import bot_at
from tests.faults.rig import nodes_on, until
from tests.faults.run import settled_evidence
from tests.faults.stores import PATIENCE

pytestmark = pytest.mark.timeout(300)


def values(game):
    """In Hi-Lo a number outside the range counts, and is never the secret."""
    return [event.value for event in game.events if hasattr(event, "value")]


@pytest.mark.parametrize("ahead", ["node", "client"])
async def test_a_rollback_is_noticed_though_the_log_has_grown_past_the_cursor(
    single, tmp_path, ahead
):
    redis = single.servers[0].client
    with nodes_on(single, tmp_path, 1) as nodes:
        async with bot_at(nodes) as player, bot_at(nodes) as viewer:
            game = await player.client.create(mode="hilo")
            stream = keys.stream(game.code)
            beginning = redis.dump(stream)
            for value in (-1, -2, -3):
                await game.guess(value)
            longer_past = redis.dump(stream)

            redis.restore(stream, 0, beginning, replace=True)
            await game.guess(-9)
            watched = await viewer.client.watch(game.code)
            assert values(watched) == [-9]

            if ahead == "client":
                nodes[0].kill()
            redis.restore(stream, 0, longer_past, replace=True)
            nodes[0].start()

            await until(lambda: values(watched) == [-1, -2, -3])
            assert viewer.tap.got("reset") == [{"type": "reset", "match": game.code}]
            assert watched.state.round.hunts[player.client.player].values == (-1, -2, -3)


async def test_a_client_learns_that_a_rollback_took_its_whole_match(single, tmp_path):
    with nodes_on(single, tmp_path, 1) as nodes:
        async with bot_at(nodes) as ada:
            game = await ada.client.create(mode="hilo")
            single.emptied()
            with pytest.raises(Refusal, match="No match has that code"):
                await game.guess(0)
            with pytest.raises(Refusal, match="No match has that code"):
                await game.until(lambda state: state.ended)


async def doomed_guess(cluster, bot, answered):
    """Guesses 0, and then -1 at a master that dies before its replica has heard of that."""
    game = await bot.follow(bot.client.create(mode="hilo", public=True))
    await game.guess(0)
    master = cluster.master_of(keys.partition(game.code))
    copy = cluster.replica_of(master).client
    with copy.client() as reader:
        reader.readonly()
        await until(lambda: reader.xlen(keys.stream(game.code)) == len(game.events))
    with ExitStack() as failover:
        failover.enter_context(cluster.doomed(master))
        guessing = asyncio.create_task(game.guess(-1))
        await until(answered)
        await asyncio.to_thread(failover.close)
    async with asyncio.timeout(PATIENCE):
        await guessing
    return game


async def test_with_waiting_turned_off_a_failover_loses_an_acknowledged_guess(cluster, tmp_path):
    with nodes_on(cluster, tmp_path, 1, "--wait-replicas", 0) as nodes:
        async with bot_at(nodes) as ada:
            game = await doomed_guess(cluster, ada, answered=lambda: ada.tap.acknowledged == 2)
            await until(lambda: ada.tap.got("reset") and values(game) == [0])
            evidence = the_bots_side([ada])
    evidence.logs = stored_logs(cluster)
    (lost,) = (problem for problem in check(evidence) if problem.kind == "missing")
    assert "'value': -1" in lost.details


async def test_by_default_the_same_failover_loses_nothing(cluster, tmp_path):
    with nodes_on(cluster, tmp_path, 1) as nodes:
        async with bot_at(nodes) as ada:

            def told_to_resend():
                sent = [one["id"] for one in ada.tap.got("guess") if one["value"] == -1]
                return any(error["re"] in sent for error in ada.tap.got("error"))

            game = await doomed_guess(cluster, ada, answered=told_to_resend)
            await game.resign()
            assert check(await settled_evidence(cluster, nodes, [ada])) == []
            assert values(game) == [0, -1]
