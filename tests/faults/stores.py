"""The two kinds of store, as real processes. Nodes reach each Redis through a proxy."""

import secrets
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import combinations

import redis
from redis.crc import key_slot

from hotcold_server.store import keys
from tests.faults.proxy import Proxy
from tests.support.processes import RedisProcess, wait_for

PATIENCE = 90
_SLOTS = 16384
_NEVER_MS = 600_000
_taken = set()


def lasting_port():
    """A free port below those that the system hands out, so it is still free after a restart."""
    while True:
        port = 12_000 + secrets.randbelow(20_000)
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            if port not in _taken:
                _taken.add(port)
                return port


def side_by_side(work, things):
    with ThreadPoolExecutor(len(things)) as threads:
        return list(threads.map(work, things))


class Server(RedisProcess):
    def __init__(self, folder):
        super().__init__(folder, "--appendfsync", "always", port=lasting_port())
        self.client = redis.Redis.from_url(self.url, socket_timeout=PATIENCE, protocol=2)
        self.proxy = Proxy(("127.0.0.1", self.port))
        self.process = None

    def ask(self, *command):
        return self.client.execute_command(*command)

    def close(self):
        if self.process:
            self.kill()
        self.proxy.close()
        self.client.close()


class Single:
    """One Redis."""

    clustered = False

    def __init__(self, folder):
        self.servers = [Server(folder / "redis")]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.servers[0].proxy.port}"

    def __enter__(self):
        try:
            side_by_side(Server.start, self.servers)
            self._form()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for server in self.servers:
            server.close()

    def masters(self):
        return self.servers

    def master_of(self, tag):
        return self.servers[0]

    def settle(self):
        """Waits until the store is whole again."""

    def emptied(self):
        self.settle()
        for master in self.masters():
            master.client.flushall()
        return self

    def streams(self):
        """Each match's stored events, as JSON text, read with none of the product's code."""
        found = {}
        for master in self.masters():
            names = list(set(master.client.scan_iter(keys.ALL_STREAMS, count=1000)))
            reads = master.client.pipeline(transaction=False)
            for name in names:
                reads.xrange(name)
            for name, entries in zip(names, reads.execute(), strict=True):
                found[keys.code_of(name)] = [fields[b"e"] for _, fields in entries]
        return found

    def indexed(self, index):
        """The codes in one of the sorted indexes, over all partitions."""
        return [
            code.decode()
            for master in self.masters()
            for name in master.client.scan_iter(f"hc:{{??}}:{index}", count=10_000)
            for code in master.client.zrange(name, 0, -1)
        ]

    def _form(self):
        pass


class Cluster(Single):
    """Three masters with a replica each. It fails over only when a test means it to."""

    clustered = True

    def __init__(self, folder):
        self.servers = [Server(folder / f"redis-{number}") for number in range(6)]
        for server in self.servers:
            server.bus_port = lasting_port()
            settings = {
                "cluster-enabled": "yes",
                "cluster-port": server.bus_port,
                "cluster-announce-ip": "127.0.0.1",
                "cluster-announce-port": server.proxy.port,
                "cluster-announce-bus-port": server.bus_port,
                "cluster-node-timeout": _NEVER_MS,
                "cluster-replica-validity-factor": 0,
                "cluster-allow-replica-migration": "no",
                "repl-diskless-sync-delay": 0,
            }
            for name, value in settings.items():
                server.flags += (f"--{name}", value)

    def masters(self):
        return [server for server in self.servers if server.ask("ROLE")[0] == b"master"]

    def master_of(self, tag):
        slot = key_slot(tag.encode())
        (port,) = (
            port for first, last, port in self._map(self.servers[0]) if first <= slot <= last
        )
        return self._at(port)

    def replica_of(self, master):
        (replica,) = (
            server
            for server in self.servers
            if server.ask("ROLE")[:3] == [b"slave", b"127.0.0.1", master.proxy.port]
        )
        return replica

    def settle(self):
        wait_for(self._whole, PATIENCE)

    def hand_over(self, master):
        """A planned failover, which loses nothing."""
        replica = self.replica_of(master)
        with self._elections():
            # A replica that stood in an election lately lets the request run out.
            for _ in range(10):
                with suppress(AssertionError, redis.ResponseError):
                    replica.ask("CLUSTER", "FAILOVER")
                    wait_for(lambda: replica.ask("ROLE")[0] == b"master", 6)
                if replica.ask("ROLE")[0] == b"master":
                    break
        assert replica.ask("ROLE")[0] == b"master"
        self.settle()

    def replace_by_election(self, master, away):
        """Keeps a master `away` until the cluster has replaced it by itself."""
        replica = self.replica_of(master)
        with self._elections(), away(master):
            wait_for(lambda: replica.ask("ROLE")[0] == b"master", PATIENCE)
        self.settle()

    @contextmanager
    def doomed(self, master):
        """What this master takes inside the block never reaches its replica, which then wins."""
        replica = self.replica_of(master)
        # With a password that the master does not have, the replica cannot connect again.
        replica.client.config_set("masterauth", "none-such")
        replica.ask("CLIENT", "KILL", "TYPE", "master")
        yield
        master.kill()
        replica.ask("CLUSTER", "FAILOVER", "TAKEOVER")
        replica.client.config_set("masterauth", "")
        master.start()
        self.settle()

    @contextmanager
    def moving(self, tag, target):
        """Moves a tag's slot as `redis-cli --cluster reshard` does. The block runs half way."""
        slot, source = key_slot(tag.encode()), self.master_of(tag)
        target_id = target.ask("CLUSTER", "MYID")

        def migrate(most):
            if names := source.ask("CLUSTER", "GETKEYSINSLOT", slot, most):
                source.ask("MIGRATE", "127.0.0.1", target.port, "", 0, 60_000, "KEYS", *names)
            return names

        target.ask("CLUSTER", "SETSLOT", slot, "IMPORTING", source.ask("CLUSTER", "MYID"))
        source.ask("CLUSTER", "SETSLOT", slot, "MIGRATING", target_id)
        migrate(source.ask("CLUSTER", "COUNTKEYSINSLOT", slot) // 2)
        yield
        while migrate(100):
            pass
        for master in dict.fromkeys([target, source, *self.masters()]):
            master.ask("CLUSTER", "SETSLOT", slot, "NODE", target_id)
        self.settle()

    @contextmanager
    def _elections(self):
        for server in self.servers:
            server.client.config_set("cluster-node-timeout", 1000)
        yield
        for server in self.servers:
            server.client.config_set("cluster-node-timeout", _NEVER_MS)

    def _form(self):
        masters, replicas = self.servers[:3], self.servers[3:]
        for number, master in enumerate(masters):
            first, following = number * _SLOTS // 3, (number + 1) * _SLOTS // 3
            master.ask("CLUSTER", "ADDSLOTSRANGE", first, following - 1)
            master.ask("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        self._gossip()
        for master, replica in zip(masters, replicas, strict=True):
            id = master.ask("CLUSTER", "MYID")
            wait_for(lambda id=id, asked=replica: id in asked.ask("CLUSTER", "NODES"), PATIENCE)
            replica.ask("CLUSTER", "REPLICATE", id)
        self.settle()

    def _gossip(self):
        """Has all of them exchange their news now. By themselves they take many seconds."""
        for one, other in combinations(self.servers, 2):
            one.ask("CLUSTER", "MEET", "127.0.0.1", other.proxy.port, other.bus_port)
            other.ask("CLUSTER", "MEET", "127.0.0.1", one.proxy.port, one.bus_port)

    def _whole(self):
        with suppress(redis.BusyLoadingError):
            roles = [server.ask("ROLE") for server in self.servers]
            if (
                sum(role[0] == b"slave" and role[3] == b"connected" for role in roles) == 3
                and all(len(role[2]) == 1 for role in roles if role[0] == b"master")
                and all(b"cluster_state:ok" in s.ask("CLUSTER", "INFO") for s in self.servers)
                and all(s.ask("CLUSTER", "NODES").count(b"slave") == 3 for s in self.servers)
                and len({self._map(server) for server in self.servers}) == 1
            ):
                return True
            self._gossip()
        time.sleep(0.2)
        return False

    @staticmethod
    def _map(server):
        ranges = server.ask("CLUSTER", "SLOTS")
        return tuple(sorted((first, last, master[1]) for first, last, master, *_ in ranges))

    def _at(self, port):
        return next(server for server in self.servers if server.proxy.port == port)
