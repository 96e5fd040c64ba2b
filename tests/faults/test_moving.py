"""Nodes and the database are killed in the middle of a move, and no match is lost or changed."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager, suppress
from itertools import count

import psycopg
import pytest

from hotcold_protocol.wire.codec import encode
from hotcold_server.clock import system_clock
from hotcold_server.errors import Unavailable
from hotcold_server.redis import keys
from hotcold_server.status import status
from hotcold_server.storage import StoreConfig, open_store
from tests.faults import moving
from tests.faults.checker import check
from tests.faults.rig import killed, nodes_on
from tests.faults.stores import PATIENCE
from tests.server.archive.site import Site
from tests.support.databases import archived_logs, sql
from tests.support.nodes import eventually
from tests.support.processes import wait_for
from tests.support.seasons import played
from tests.support.stores import StoreParts

pytestmark = pytest.mark.timeout(600)

_numbers = count()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with moving.on_postgres(tmp_path_factory.mktemp("moving")) as store:
        yield store


@pytest.fixture
def store(running):
    running.emptied().archive = running.postgres.new_database()
    return running


def finish_some(store):
    """Five more finished matches, as stored."""
    now = system_clock() - 60_000
    games = [played(next(_numbers), {"ana": [3], "bob": [4]}, now=now) for _ in range(5)]

    async def add():
        async with open_store(StoreConfig(redis=store.url)) as opened:
            await StoreParts(opened).add(*games)
            await StoreParts(opened).project()

    asyncio.run(add())
    return {game.code: [*map(encode, game.events)] for game in games}


def check_all_moved(store, node, logs):
    wait_for(lambda: not store.in_redis(), PATIENCE)
    assert store.streams() == logs
    counts = "SELECT count(DISTINCT code), count(*), max(logs) FROM results, hotcold_archive"
    assert sql(store.archive, counts) == [(len(logs), 2 * len(logs), len(logs))]
    assert all(node.json(f"/api/matches/{code}")["ended"] for code in list(logs)[-5:])


@contextmanager
def in_the_transaction(store, logs):
    """The node has written the logs, and waits to write the results."""
    with closing(psycopg.connect(store.archive)) as holder:
        holder.execute("LOCK results IN SHARE MODE")
        logs |= finish_some(store)
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND locktype = 'relation'"
        wait_for(lambda: sql(store.archive, waiting), PATIENCE)
        yield


@contextmanager
def after_the_commit(store, logs):
    """The archive has a match, and Redis has not let it go."""
    client, before = store.servers[0].client, len(logs)
    with in_the_transaction(store, logs):
        client.execute_command("CLIENT", "PAUSE", PATIENCE * 1000, "WRITE")
    try:
        wait_for(lambda: len(archived_logs(store.archive)) > before, PATIENCE)
        assert len(store.in_redis()) == 5
        yield
    finally:
        client.client_unpause()


@contextmanager
def after_the_release(store, logs):
    """This PostgreSQL would keep a commit in memory for ten seconds, unless told not to."""
    logs |= finish_some(store)
    wait_for(lambda: not store.in_redis(), PATIENCE)
    yield


def test_a_node_and_postgresql_are_each_killed_at_each_step(store, tmp_path):
    logs = {}
    with nodes_on(store, tmp_path, 1, "--archive-after", 0) as (node,):
        for step in (in_the_transaction, after_the_commit, after_the_release):
            for victim in (node, store.postgres):
                with step(store, logs):
                    victim.kill()
                victim.start()
                check_all_moved(store, node, logs)


def test_a_node_is_killed_with_its_sqlite_in_the_transaction_and_after_the_release(store, tmp_path):
    file = tmp_path / "archive.sqlite"
    store.archive = f"sqlite:///{file}"
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"

    def is_being_written():
        with closing(sqlite3.connect(file, timeout=0.2)) as probe:
            try:
                probe.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                return True
        return False

    with nodes_on(store, tmp_path, 1, "--archive-after", 0) as (node,):
        stall = f"CREATE TRIGGER stall BEFORE INSERT ON results BEGIN SELECT ({endless}); END"
        sql(store.archive, stall)
        logs = finish_some(store)
        wait_for(is_being_written, PATIENCE)
        with killed(node):
            assert (store.in_redis(), archived_logs(store.archive)) == (logs, {})
            sql(store.archive, "DROP TRIGGER stall")
        with after_the_release(store, logs):
            node.kill()
        check_all_moved(store, node.start(), logs)


async def test_the_promise_holds_while_matches_move_and_things_are_killed(store, tmp_path):
    with nodes_on(store, tmp_path, 2, "--archive-after", 0) as nodes:
        evidence, done = await moving.play_while_matches_move(
            store, nodes, len(moving.KINDS), seed=1, tables=2, longest=0.3
        )
    assert check(evidence) == []
    assert len(done) == len(moving.KINDS)
    assert evidence.logs and store.in_redis() == {}


async def test_on_a_cluster_a_move_and_a_late_rematch_wait_for_a_moving_slot(cluster, tmp_path):
    async with Site(cluster, f"sqlite:///{tmp_path}/archive.sqlite") as site:
        await site.start()
        code = await site.won(ana := await site.player())
        await site.node.projections.caught_up("records", PATIENCE)
        tag, stored = keys.partition(code), await site.export(code)

        def slot_moving():
            others = (one for one in cluster.masters() if one is not cluster.master_of(tag))
            return cluster.moving(tag, next(others))

        async def rematched():
            return (await ana.ask("rematch", match=code)).get("match")

        async def moved():
            with suppress(Unavailable):
                return await site.archiver.move([code])

        with slot_moving():
            assert not await moved()
        await eventually(moved)
        assert cluster.streams() == {}
        with slot_moving():
            assert (await ana.ask("rematch", match=code))["code"] == "unavailable"
        await eventually(rematched)
        await eventually(moved)
        assert (await site.export(code))[:-1] == stored
        assert (await status(site.node.store, site.clock)).live_matches == 1
