"""With no flag, an `ok` outlasts a crash of Redis and a failover."""

import asyncio
import re
import shlex
import signal
import subprocess
from contextlib import ExitStack

import pytest
from structlog.testing import capture_logs

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.errors import Unavailable
from hotcold_server.players.bans import Bans
from hotcold_server.redis import keys, pool
from hotcold_server.redis.expiry import delete_expired
from hotcold_server.redis.safety import durability
from hotcold_server.storage import StoreConfig, open_store
from hotcold_server.store.match_logs import MATCHES
from tests.faults.proxy import Proxy
from tests.support.nodes import Rig, eventually
from tests.support.processes import (
    HOTCOLD,
    RedisProcess,
    ServerProcess,
    require,
    serve_fails,
    wait_for,
)

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    monkeypatch.setattr(durability, "WATCH_SECONDS", 0.02)


@pytest.fixture
def replica_of(tmp_path):
    def start(master, *flags):
        master.client.config_set("repl-diskless-sync-delay", 0)
        replica = RedisProcess(tmp_path / f"replica-{len(started)}", *flags)
        started.append(stack.enter_context(replica))
        replica.client.replicaof("127.0.0.1", master.port)
        wait_for(lambda: replica.client.info("replication")["master_link_status"] == "up")
        return replica

    started = []
    with ExitStack() as stack:
        yield start


def cut_off(replica):
    """With a password that its master does not have, it cannot connect again."""
    replica.client.config_set("masterauth", "none-such")
    replica.client.client_kill_filter(_type="master")


def copies(store):
    return store.shards.copies.get(None)


async def takes_a_write(store):
    try:
        await Bans(store.shards).add("someone")
    except Unavailable:
        return False
    return True


def test_a_redis_that_loses_games_is_refused_with_the_commands_that_mend_it(tmp_path):
    require("redis-cli")
    flags = ["--appendonly", "no", "--appendfsync", "everysec", "--maxmemory", "50mb"]
    with RedisProcess(tmp_path / "redis", *flags, "--maxmemory-policy", "allkeys-lru") as redis:
        said = serve_fails("--redis", redis.url)
        assert "--allow-data-loss" in said and "CONFIG REWRITE" not in said
        assert re.search("overwrite.*--appendonly yes.*CONFIG SET appendonly", said)
        with ServerProcess(tmp_path, "--redis", redis.url, "--allow-data-loss") as node:
            assert "can be lost" in node.output.read_text()
        subprocess.run(re.search("`(.+?)`", said)[1], shell=True, check=True, capture_output=True)
        with ServerProcess(tmp_path, "--redis", redis.url) as node:
            assert "hotcold:" not in node.output.read_text()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("appendonly", "no"),
        ("appendfsync", "everysec"),
        ("no-appendfsync-on-rewrite", "yes"),
        ("maxmemory-policy", "allkeys-random"),
    ],
)
async def test_each_weak_setting_is_refused_at_the_start_and_later(redis_server, name, value):
    redis, config = redis_server.client, StoreConfig(redis_server.url)
    redis.config_set("maxmemory", "1gb")
    safe = redis.config_get(name)[name]
    async with open_store(config) as store:
        redis.config_set(name, value)
        await eventually(lambda: store.durability.unsafe_masters)
        assert not await takes_a_write(store) and not await Bans(store.shards).all()
        with pytest.raises(OSError, match=f"CONFIG SET {name} {safe}"):
            async with open_store(config):
                pass
        async with open_store(config, for_node=False) as admin:
            assert await takes_a_write(admin)
            assert f"{name} {safe}" in await admin.durability.why_unsafe(allow_loss=False)
            assert await admin.durability.why_unsafe(allow_loss=True) is None
        redis.config_set(name, safe)
        await eventually(lambda: takes_a_write(store))


async def test_a_replica_is_waited_for_until_it_is_retired(redis_server, replica_of):
    config = StoreConfig(redis_server.url)
    async with open_store(config) as store:
        assert copies(store) == 0
        replica = replica_of(redis_server)
        await eventually(lambda: copies(store) == 1)
        assert await takes_a_write(store) and replica.client.exists("hc:{records}:banned")
        replica.kill()
        assert not await takes_a_write(store)

    # Neither a new node nor a new life of the master forgets it.
    redis_server.kill()
    redis_server.start()
    with capture_logs() as said:
        async with open_store(config) as store:
            assert not await takes_a_write(store)
            async with open_store(config._replace(wait_replicas=0)) as reckless:
                assert await takes_a_write(reckless)
            async with open_store(config, for_node=False) as admin:
                assert str(replica.port) in await admin.durability.why_unsafe(allow_loss=False)
            cause, *_ = [line["cause"] for line in said if line["event"] == "store_unsafe"]
            _, *words = shlex.split(re.search("`(.+?)`", cause)[1])
            retired = await asyncio.to_thread(subprocess.check_output, [HOTCOLD, *words])
            assert str(replica.port) in retired.decode()
            await eventually(lambda: takes_a_write(store))
    async with open_store(config) as store:
        assert await takes_a_write(store)


async def test_a_silent_replica_is_named_though_redis_lists_it_as_online(redis_server, replica_of):
    replica = replica_of(redis_server)
    async with open_store(StoreConfig(redis_server.url)) as store:
        await eventually(lambda: copies(store) == 1)
        replica.process.send_signal(signal.SIGSTOP)
        await eventually(lambda: store.durability.unsafe_masters)
        assert f"{replica.port} is away" in await store.durability.why_unsafe(allow_loss=False)
        replica.process.send_signal(signal.SIGCONT)
        await eventually(lambda: takes_a_write(store))


async def test_every_replica_is_waited_for_and_a_new_one_takes_a_lost_ones_place(
    redis_server, replica_of
):
    first, _ = replica_of(redis_server), replica_of(redis_server)
    config = StoreConfig(redis_server.url)
    async with open_store(config) as store, open_store(config._replace(wait_replicas=1)) as one:
        await eventually(lambda: copies(store) == 2)
        cut_off(first)
        await eventually(lambda: store.durability.unsafe_masters)
        assert not await takes_a_write(store)
        await eventually(lambda: takes_a_write(one))
        replica_of(redis_server)
        await eventually(lambda: takes_a_write(store))
        assert copies(store) == 2


async def test_a_backup_client_is_no_replica(redis_server, tmp_path):
    redis_server.client.config_set("repl-diskless-sync-delay", 0)
    client = [require("redis-cli"), "-p", str(redis_server.port)]
    async with open_store(StoreConfig(redis_server.url)) as store:
        subprocess.run([*client, "--rdb", tmp_path / "copy"], check=True, capture_output=True)
        # This one stays, and is then listed as online.
        with subprocess.Popen([*client, "--replica"], **QUIET) as follower:
            try:
                info = redis_server.client.info
                wait_for(lambda: info("replication").get("slave0", {}).get("state") == "online")
                assert await store.durability.copies(None) == 0
            finally:
                follower.kill()
        assert await takes_a_write(store)


@pytest.mark.parametrize("saves", ["yes", "no"])
async def test_a_failover_to_a_cut_off_replica_takes_back_nothing_that_was_told(
    redis_server, replica_of, saves
):
    replica = replica_of(redis_server, "--appendonly", saves, "--appendfsync", "everysec")
    address = Proxy(("127.0.0.1", redis_server.port))
    async with Rig(StoreConfig(f"redis://127.0.0.1:{address.port}")) as rig:
        nodes = [await rig.start(), await rig.start()]
        await eventually(lambda: all(copies(node.store) == 1 for node in nodes))
        ana, bob = [await rig.player(node=node) for node in nodes]
        code = await ana.create(public=True)
        await bob.do("watch", match=code)
        await ana.guess(code, 1)

        # A frozen replica stays listed, so this guess reaches the master and is published.
        replica.client.client_pause(60_000, all=False)
        assert (await ana.ask("guess", match=code, round=1, value=37))["code"] == "unavailable"
        assert (await rig.get(f"/api/matches/{code}/events"))[0] == 503
        assert (await bob.ask("daily"))["code"] == "unavailable"
        assert len(bob.events("clue")) <= 1 and len(ana.events("clue")) == 1

        redis_server.kill()
        replica.client.replicaof("NO", "ONE")
        replica.client.client_unpause()
        address.upstream = ("127.0.0.1", replica.port)
        if saves == "no":
            await eventually(lambda: rig.node.store.durability.unsafe_masters)
            assert (await rig.get("/healthz"))[0] == 503
            replica.client.config_set("appendonly", "yes")

        async def guess_goes_in():
            return (await ana.ask("guess", match=code, round=1, value=37))["type"] == "ok"

        await eventually(guess_goes_in)
        await bob.wait_for(type="match_ended")
        assert [clue["guesses"] for clue in ana.events("clue")] == [1, 2]
        assert not [one for one in ana.heard + bob.heard if one["type"] == "reset"]
    address.close()


async def test_only_leases_have_a_ttl_and_the_nodes_delete_the_rest(redis_rig, redis_server):
    redis = redis_server.client
    ana, bob = await redis_rig.player(), await redis_rig.player()
    today = keys.key(keys.LOBBY, "daily", redis_rig.clock() // DAY_MS)
    redis.set(today, 5, px=DAY_MS)
    await ana.guess((await ana.do("daily"))["match"], 5)
    await bob.do("join", match=await ana.create(seats=2))
    await bob.do("quick", bot="easy")
    passing = [today, *(keys.key(keys.partition(id), kind, id) for id, kind in _lists(ana, bob))]
    await eventually(lambda: redis.exists(*passing) == 3)
    assert [name for name in redis.keys("*") if redis.pttl(name) > 0 and b"lease" not in name] == []

    shards, now = redis_rig.store.shards, redis_rig.clock()
    await delete_expired(shards, now + DAY_MS)
    assert redis.exists(*passing) == 3
    await delete_expired(shards, now + 8 * DAY_MS)
    assert redis.exists(*passing) == 0 and not redis.keys("*:expiring")


def _lists(opener, joiner):
    return [(opener.id, "open"), (joiner.id, "seated")]


@pytest.mark.parametrize("noticed", [True, False])
async def test_a_connection_that_redis_has_closed_is_not_used(redis_server, monkeypatch, noticed):
    monkeypatch.setattr(pool, "FRESH_SECONDS", 60 if noticed else 0)
    async with open_store(StoreConfig(redis_server.url)) as store:
        await asyncio.gather(*(store.shards.ask(keys.LOBBY, ("PING",)) for _ in range(4)))
        redis_server.client.client_kill_filter(_type="normal", skipme=True)
        if noticed:
            idle = store.shards._pool(None)._idle
            await eventually(lambda: not idle or idle[0][0]._reader.at_eof())
        assert all(await asyncio.gather(*(takes_a_write(store) for _ in range(4))))


async def test_an_event_after_the_end_is_not_shown_until_the_replica_has_it(
    redis_server, replica_of
):
    replica = replica_of(redis_server)
    async with Rig(StoreConfig(redis_server.url)) as rig:
        await rig.start()
        ana = await rig.player()
        plain, followed = await ana.create(), await ana.create()
        for code in (plain, followed):
            await ana.guess(code, 37)
        await eventually(lambda: not redis_server.client.keys("*:outbox"))
        rig.ahead_ms += 1000
        await ana.do("rematch", match=followed)
        replica.kill()
        await eventually(lambda: rig.node.store.durability.unsafe_masters)
        assert (await rig.node.events.read(MATCHES.stream(plain))).payloads
        with pytest.raises(Unavailable):
            await rig.node.events.read(MATCHES.stream(followed))
