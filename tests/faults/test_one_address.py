"""A failover behind one address, as a managed Redis does it. The old master stays up."""

from hotcold_server.redis import keys
from hotcold_server.storage import StoreConfig
from tests.faults.proxy import Proxy
from tests.support.nodes import Rig, eventually
from tests.support.processes import RedisProcess, wait_for


async def test_every_node_listens_at_the_new_master(redis_server, tmp_path):
    old, address = redis_server, Proxy(("127.0.0.1", redis_server.port))
    old.client.config_set("repl-diskless-sync-delay", 0)
    with RedisProcess(tmp_path / "new", "--replicaof", "127.0.0.1", old.port) as new:
        wait_for(lambda: old.client.info("replication").get("slave0", {}).get("state") == "online")
        async with Rig(StoreConfig(redis=f"redis://127.0.0.1:{address.port}")) as rig:
            ana, watcher = [await rig.player(node=await rig.start()) for _ in range(2)]
            code = await ana.create()
            await watcher.do("watch", match=code)

            def listeners(server):
                return server.client.pubsub_shardnumsub(keys.stream(code))[0][1]

            await eventually(lambda: listeners(old) == 2)
            old.client.execute_command("FAILOVER")
            await eventually(lambda: new.client.info("replication")["role"] == "master")
            address.upstream = ("127.0.0.1", new.port)
            await eventually(lambda: (listeners(old), listeners(new)) == (0, 2))

            async def guess_goes_in():
                return (await ana.ask("guess", match=code, round=1, value=50))["type"] == "ok"

            await eventually(guess_goes_in)
            await watcher.wait_for(type="clue")
    address.close()
