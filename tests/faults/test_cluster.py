"""What only a cluster can get wrong: keys on several servers, and slots that move."""

import asyncio
import time
from contextlib import ExitStack
from itertools import count

import pytest

from hotcold_protocol.rules.decide import NOBODY
from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire.commands import Create
from hotcold_server.redis import keys
from tests.faults.admin import admin as run_admin
from tests.faults.checker import check
from tests.faults.players import bot_at
from tests.faults.rig import nodes_on, until
from tests.faults.run import settled_evidence

pytestmark = pytest.mark.timeout(300)


async def admin(store, *words):
    done = await asyncio.to_thread(run_admin, store, *words)
    assert done.returncode == 0, done.stderr
    return done.stdout


async def match_where(bot, wanted, **settings):
    """A new match in a partition that is wanted. Its code follows from the token and the key."""

    def partition(key):
        origin = openings.created(NOBODY, bot.client.token, Create(), key).hidden.origin
        return keys.partition(match_code(origin, 0))

    key = next(key for key in map(str, count()) if wanted(partition(key)))
    return await bot.follow(bot.client.create(key=key, mode="hilo", public=True, **settings))


async def test_records_survive_a_rebuild_and_a_dump_and_import(cluster, tmp_path):
    with nodes_on(cluster, tmp_path, 1) as nodes:
        async with bot_at(nodes) as ada:
            shards = set()
            while len(shards) < 3 or len(ada.games) < 5:
                game = await ada.follow(ada.client.create(public=True))
                async for turn in game.turns():
                    await game.guess(sum(turn.possible[0]) // 2)
                shards.add(cluster.master_of(keys.partition(game.code)))

            async def records():
                evidence = await settled_evidence(cluster, nodes, [ada])
                assert check(evidence) == []
                return evidence.logs, evidence.profiles, nodes[0].json("/api/leaderboard")

            before = await records()
            assert [leader["rounds"] for leader in before[2]["leaders"]] == [len(ada.games)]

            client = cluster.master_of(keys.RECORDS).client
            client.delete(*client.keys(keys.key(keys.RECORDS, "*")))
            assert f"from {len(ada.games)} " in await admin(cluster, "rebuild")
            assert await records() == before

            await admin(cluster, "dump", tmp_path / "games.dump")
            nodes[0].kill()
            cluster.emptied()
            await admin(cluster, "import", tmp_path / "games.dump")
            await asyncio.to_thread(nodes[0].start)
            assert await records() == before


async def test_a_half_moved_slot_holds_up_only_its_own_matches(cluster, tmp_path):
    with nodes_on(cluster, tmp_path, 1) as nodes:
        async with bot_at(nodes) as ada:
            # The first partition is also where a node writes when it waits for the replicas.
            tag = keys.PARTITIONS[0]
            source = cluster.master_of(tag)
            target = next(master for master in cluster.masters() if master is not source)
            held_up = await match_where(ada, lambda own: own == tag)
            beside = await match_where(
                ada, lambda own: own != tag and cluster.master_of(own) is source
            )
            with cluster.moving(tag, target):
                resigning = asyncio.create_task(held_up.resign())
                await beside.guess(0)
                await beside.resign()
                await until(lambda: ada.tap.got("error"))
                assert not resigning.done()
            await resigning
            assert check(await settled_evidence(cluster, nodes, [ada])) == []


async def test_the_records_count_a_match_once_though_its_deadline_met_a_failover(cluster, tmp_path):
    with nodes_on(cluster, tmp_path, 1) as nodes:
        async with bot_at(nodes) as ada:
            records = cluster.master_of(keys.RECORDS)
            game = await match_where(
                ada, lambda tag: cluster.master_of(tag) is not records, round_seconds=1
            )
            with ExitStack() as failover:
                failover.enter_context(cluster.doomed(cluster.master_of(keys.partition(game.code))))
                await until(lambda: time.time() * 1000 > game.state.round.deadline + 200)
                assert not game.state.ended
                await asyncio.to_thread(failover.close)
            await game.until(lambda state: state.ended)
            assert check(await settled_evidence(cluster, nodes, [ada])) == []


async def test_the_records_count_a_match_though_their_own_master_failed_over(cluster, tmp_path):
    with nodes_on(cluster, tmp_path, 1) as nodes:
        async with bot_at(nodes) as ada:
            records = cluster.master_of(keys.RECORDS)
            game = await match_where(ada, lambda tag: cluster.master_of(tag) is not records)
            with ExitStack() as failover:
                failover.enter_context(cluster.doomed(records))
                await game.guess(0)
                await game.resign()
                await until(lambda: "store_unsafe" in [one["event"] for one in nodes[0].said()])
                await asyncio.to_thread(failover.close)
            assert check(await settled_evidence(cluster, nodes, [ada])) == []
