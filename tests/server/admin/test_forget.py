"""`forget` says that a name is erased only if it is, and holds nobody up."""

import pytest

from hotcold_protocol.wire.tournaments import commands as c
from hotcold_server.admin.commands import Admin
from hotcold_server.admin.walk import Walk
from hotcold_server.eventsourcing.stream import EMPTY, version_after
from hotcold_server.redis import keys
from hotcold_server.redis.scan import Resharding
from hotcold_server.storage import StoreConfig, open_store
from hotcold_server.store import rewriting
from hotcold_server.store.rewriting import Rewriter
from hotcold_server.store.tournament_logs import TOURNAMENTS
from tests.server.admin.test_admin import admin
from tests.support.processes import RedisProcess, wait_for
from tests.support.seasons import played
from tests.support.tournaments import CODE, Cup

STREAM = TOURNAMENTS.stream(CODE)


def files_with(name, *servers):
    files = (file for server in servers for file in server.folder.rglob("*") if file.is_file())
    return {file.suffix for file in files if name in file.read_bytes()}


async def test_the_name_leaves_the_snapshots_and_the_replicas(one, redis_server, tmp_path):
    master = redis_server.client
    master.config_set("rdbcompression", "no")
    master.config_set("repl-diskless-sync-delay", 0)
    await one.add(played(1, {"zelda": [2]}))
    master.save()
    follows = ("--replicaof", "127.0.0.1", redis_server.port, "--rdbcompression", "no")
    with RedisProcess(tmp_path / "replica", *follows) as replica:
        wait_for(lambda: master.wait(1, 100) and replica.client.dbsize())
        assert files_with(b"Zelda", redis_server) == {".aof", ".rdb"}
        assert files_with(b"Zelda", replica)
        assert "Erased" in await admin(one, "forget", "zelda")
        assert not files_with(b"Zelda", redis_server, replica)


async def test_a_redis_that_declines_is_named_and_a_second_run_finishes(one, redis_server):
    await one.add(played(1, {"zelda": [2]}), game := played(2, {"eve": [2]}))
    redis_server.client.execute_command("ACL", "SETUSER", "default", "-bgrewriteaof")
    for words in (("forget", "zelda"), ("delete", game.code)):
        said = await admin(one, *words, status=1)
        assert "BGREWRITEAOF" in said and "Erased" not in said and "Deleted" not in said
    assert files_with(b"Zelda", redis_server)
    redis_server.client.execute_command("ACL", "SETUSER", "default", "+bgrewriteaof")
    assert "Erased" in await admin(one, "forget", "zelda")
    assert not files_with(b"Zelda", redis_server)


async def test_a_rewrite_that_fails_is_no_erasure(one, redis_server):
    await one.add(played(1, {"zelda": [2]}))
    # The rewrite's new file is made in the folder, and then cannot be moved into this one.
    (files := redis_server.folder / "appendonlydir").rename(redis_server.folder / "away")
    files.touch()
    await (run := one.admin).forget("zelda")
    assert "BGREWRITEAOF" in " ".join(run.shortfalls)


async def test_a_damaged_log_matters_only_if_it_may_have_the_name(one):
    await one.add(hers := played(1, {"zelda": [2]}), his := played(2, {"bob": [2]}))
    await one.redis(his.code, "XADD", keys.stream(his.code), "99-1", "e", "{")
    await (run := one.admin).forget("zelda")
    assert run.shortfalls == []
    await one.redis(hers.code, "XADD", keys.stream(hers.code), "99-1", "e", "{")
    said = await admin(one, "forget", "zelda", status=1)
    assert hers.code in said and his.code not in said and "Erased" not in said


async def test_what_killed_commands_left_in_redis_loses_the_name_too(one, redis_server):
    await one.add(game := played(1, {"zelda": [2]}))
    await one.store.count(game, generation=5)
    redis_server.client.xadd(keys.key("00", "draft", "left"), {"e": "Zelda"})
    redis_server.client.config_set("rdbcompression", "no")
    await one.admin.forget("zelda")
    assert not files_with(b"Zelda", redis_server)


@pytest.mark.parametrize("kind", ["memory", "redis"])
async def test_a_busy_ladder_is_rewritten_a_page_at_a_time(kind, redis_server, monkeypatch):
    cup = Cup("ladder", "zelda bo")
    for _ in range(30):
        cup.meet("zelda", "bo")
    config = StoreConfig(memory=True) if kind == "memory" else StoreConfig(redis_server.url)
    async with open_store(config) as store:
        run, sizes, replace, grown = Admin(store), [], Rewriter._replace, []
        events, ask_all = run._events, store.shards.ask_all
        assert await events.append(STREAM, EMPTY, cup.events)

        async def measured(calls, *arguments, **options):
            sizes.extend(len(command) for _, command in calls)
            return await ask_all(calls, *arguments, **options)

        async def while_play_goes_on(*arguments):
            if len(grown) < 3:
                version = version_after(EMPTY, cup.events[-1])
                grown.append(cup.do("bo", (c.Withdraw, c.Enter)[len(grown) % 2]))
                assert await events.append(STREAM, version, grown[-1])
            return await replace(*arguments)

        monkeypatch.setattr(rewriting, "EVENTS_PER_SCRIPT", 10)
        monkeypatch.setattr(Rewriter, "_replace", while_play_goes_on)
        monkeypatch.setattr(store.shards, "ask_all", measured)
        await run.forget("zelda")
        page = await events.read(STREAM, most=1000)
    assert max(sizes) < 30 < len(cup.events) == len(page.payloads)
    assert b"Zelda" not in b"".join(page.payloads) and page.version.endswith("/1")
    # Written once: the draft caught up, and was not begun again.
    assert sum(size for size in sizes if size > 20) < 4 * len(cup.events)
    assert not redis_server.client.keys("*draft*")


async def test_a_reshard_that_hides_some_logs_leaves_the_rest_unchanged(one, monkeypatch):
    async def refuses(_):
        raise Resharding("a slot is migrating")

    await one.add(played(1, {"zelda": [2]}))
    await one.store.events.append(STREAM, EMPTY, Cup("ladder", "zelda").events)
    before = await one.dump()
    for search in ("matches", "tournaments"):
        with monkeypatch.context() as patch, pytest.raises(Resharding):
            patch.setattr(Walk, search, refuses)
            await one.admin.forget("zelda")
    assert await one.dump() == before
