"""The two kinds of store, as real processes. Nodes reach each Redis through a proxy."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import combinations
from typing import NamedTuple

import redis
from redis.crc import key_slot

from hotcold_server.redis import keys
from tests.faults.proxy import Proxy
from tests.support.databases import archived_logs
from tests.support.processes import RedisProcess, free_port, wait_for

PATIENCE = 90
_SLOTS = 16384
_NEVER_MS = 600_000
_SOON_MS = 1000


def side_by_side(work, things):
    with ThreadPoolExecutor(len(things)) as threads:
        return list(threads.map(work, things))


class Server(RedisProcess):
    def __init__(self, folder):
        super().__init__(folder, "--repl-diskless-sync-delay", 0)
        self.client = redis.Redis.from_url(self.url, socket_timeout=PATIENCE, protocol=2)
        self.proxy = Proxy(("127.0.0.1", self.port))
        self.process = None

    def ask(self, *command):
        return self.client.execute_command(*command)

    def cut_off(self):
        """With a password that its master does not have, a replica cannot connect again."""
        self.client.config_set("masterauth", "none-such")
        self.ask("CLIENT", "KILL", "TYPE", "master")

    @property
    def rewriting(self):
        """After a full sync, a kill before this is over would bring back the earlier data."""
        files = self.client.info("persistence")
        return files["aof_rewrite_in_progress"] or files["aof_rewrite_scheduled"]

    @contextmanager
    def gone_back(self):
        """After the block, it has only what it had before the block."""
        files, copy = self.folder / "appendonlydir", self.folder / "older"
        wait_for(lambda: not self.rewriting, PATIENCE)
        shutil.copytree(files, copy)
        yield
        self.kill()
        shutil.rmtree(files)
        copy.rename(files)
        self.start()

    def close(self):
        if self.process:
            self.kill()
        self.proxy.close()
        self.client.close()


class Single:
    """One Redis."""

    clustered = False
    archive = None
    """The URL of a database that the nodes are to be given."""

    def __init__(self, folder):
        self.servers = [Server(folder / "redis")]

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.servers[0].proxy.port}"

    @property
    def flags(self):
        return "--redis", self.url, *(("--archive", self.archive) if self.archive else ())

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
        return self.servers[:1]

    def master_of(self, tag):
        return self.servers[0]

    def settle(self):
        """Waits until the store is whole again."""

    def emptied(self):
        self.settle()
        self.archive = None
        for master in self.masters():
            master.client.flushall()
        return self

    @contextmanager
    def doomed(self, master):
        """The master gets a replica, which is cut off inside the block, and then takes its place
        behind the same address."""
        heir = Server(master.folder.with_name(f"redis-{master.port}"))
        self.servers.append(heir)
        heir.start().ask("REPLICAOF", "127.0.0.1", master.port)
        wait_for(lambda: heir.ask("ROLE")[3] == b"connected" and not heir.rewriting, PATIENCE)
        wait_for(lambda: heir.client.exists(keys.key(keys.LOBBY, "replicas")), PATIENCE)
        # One node has noted the replica, and the others look four times a second.
        time.sleep(1)
        heir.cut_off()
        try:
            yield
        finally:
            master.kill()
            heir.ask("REPLICAOF", "NO", "ONE")
            master.proxy.upstream = heir.proxy.upstream
            heir.proxy, master.proxy = master.proxy, heir.proxy
            self.servers = [heir]
            master.close()

    def streams(self):
        """Each match's stored events, as JSON text, read with none of the product's code."""
        # In this order, so that a match which moves to the archive meanwhile is found.
        held = self.in_redis()
        marked = {
            code.decode()
            for master in (self.masters() if self.archive else ())
            for name in master.client.scan_iter(keys.markers("??"), count=1000)
            for code in master.client.hkeys(name)
        }
        archived = archived_logs(self.archive) if marked else {}
        return {code: archived.get(code, []) for code in marked} | {
            code: log for code, log in held.items() if log
        }

    def in_redis(self):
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


class _Member(NamedTuple):
    """A line of CLUSTER NODES: what one Redis believes of another, or of itself."""

    port: int
    flags: set[str]
    master: str
    epoch: int
    linked: bool
    slots: tuple[str, ...]
    half_moved: tuple[str, ...]


def _members(server):
    members = []
    for line in server.ask("CLUSTER", "NODES").decode().splitlines():
        _, address, flags, master, _, _, epoch, link, *slots = line.split()
        port = int(address.partition("@")[0].rpartition(":")[2])
        owned = tuple(slot for slot in slots if not slot.startswith("["))
        marks = tuple(slot for slot in slots if slot.startswith("["))
        flags = set(flags.split(","))
        members.append(_Member(port, flags, master, int(epoch), link == "connected", owned, marks))
    return members


class Cluster(Single):
    """Three masters with a replica each. It fails over only when a test means it to."""

    clustered = True

    def __init__(self, folder):
        self.servers = [Server(folder / f"redis-{number}") for number in range(6)]
        self._moves_under_way = 0
        for server in self.servers:
            server.bus_port = free_port()
            settings = {
                "cluster-enabled": "yes",
                "cluster-port": server.bus_port,
                "cluster-announce-ip": "127.0.0.1",
                "cluster-announce-port": server.proxy.port,
                "cluster-announce-bus-port": server.bus_port,
                "cluster-node-timeout": _NEVER_MS,
                "cluster-replica-no-failover": "yes",
                "cluster-replica-validity-factor": 0,
                "cluster-allow-replica-migration": "no",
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
        """Waits until no trace of a fault is left, so that the next one may strike anywhere."""
        give_up = time.monotonic() + PATIENCE
        # The verdict is given under the long timeout, where no new suspicion can arise. It takes
        # two looks, because news can pass from a server not yet asked to one already asked.
        while flaws := self._flaws() or self._flaws():
            assert time.monotonic() < give_up, self._report(flaws)
            with self._short_timeout():
                while self._flaws() and time.monotonic() < give_up:
                    time.sleep(0.05)

    def hand_over(self, master):
        """A planned failover, which loses nothing."""
        replica = self.replica_of(master)
        with self._short_timeout():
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
        replica.client.config_set("cluster-replica-no-failover", "no")
        try:
            with self._short_timeout(), away(master):
                wait_for(lambda: replica.ask("ROLE")[0] == b"master", PATIENCE)
        finally:
            replica.client.config_set("cluster-replica-no-failover", "yes")
        self.settle()

    @contextmanager
    def doomed(self, master):
        """What this master takes inside the block never reaches its replica, which then wins."""
        replica = self.replica_of(master)
        replica.cut_off()
        try:
            yield
        finally:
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
        self._moves_under_way += 1
        try:
            yield
        finally:
            self._moves_under_way -= 1
            while migrate(100):
                pass
            for master in dict.fromkeys([target, source, *self.masters()]):
                master.ask("CLUSTER", "SETSLOT", slot, "NODE", target_id)
        self.settle()

    @contextmanager
    def _short_timeout(self):
        """Lets the servers notice who is away, and who is back.

        Redis paces all that by its node timeout. It pings each server after half of it, and a
        master with slots that was marked as failed stays so for twice the timeout.
        """
        for server in self.servers:
            server.client.config_set("cluster-node-timeout", _SOON_MS)
        try:
            yield
        finally:
            for server in self.servers:
                server.client.config_set("cluster-node-timeout", _NEVER_MS)

    def _form(self):
        masters, replicas = self.servers[:3], self.servers[3:]
        for epoch, server in enumerate(replicas + masters, 1):
            server.ask("CLUSTER", "SET-CONFIG-EPOCH", epoch)
        for number, master in enumerate(masters):
            first, following = number * _SLOTS // 3, (number + 1) * _SLOTS // 3
            master.ask("CLUSTER", "ADDSLOTSRANGE", first, following - 1)
        # Only here. Between servers that know each other, a MEET breaks the link that they have.
        for one, other in combinations(self.servers, 2):
            one.ask("CLUSTER", "MEET", "127.0.0.1", other.proxy.port, other.bus_port)
        wait_for(lambda: all(map(self._knows_everyone, self.servers)), PATIENCE)
        for master, replica in zip(masters, replicas, strict=True):
            replica.ask("CLUSTER", "REPLICATE", master.ask("CLUSTER", "MYID"))
        self.settle()

    def _knows_everyone(self, server):
        return sum("handshake" not in one.flags for one in _members(server)) == len(self.servers)

    def _flaws(self):
        """What is not whole, in words. Servers go by the port that they announce."""
        flaws, beliefs = [], set()
        for server in self.servers:
            try:
                members, info = _members(server), server.ask("CLUSTER", "INFO").decode()
                info = dict(line.split(":", 1) for line in info.split())
                own = [*self._flaws_in_data(server), *self._flaws_in_view(members, info)]
            except redis.BusyLoadingError:
                return [f"{server.proxy.port} is loading its data"]
            flaws += [f"{server.proxy.port} {flaw}" for flaw in own]
            layout = frozenset((one.port, one.master, one.epoch, one.slots) for one in members)
            beliefs.add((info["cluster_current_epoch"], layout))
        # A takeover and a slot's move each claim the epoch after the last that one server knows.
        if len(beliefs) > 1:
            flaws.append("the servers disagree on roles, slots or epochs")
        return flaws

    @staticmethod
    def _flaws_in_data(server):
        role = server.ask("ROLE")
        if role[0] == b"master" and len(role[2]) != 1:
            yield f"is a master with {len(role[2])} replicas"
        if role[0] == b"slave" and role[3] != b"connected":
            yield f"is a replica in the state {role[3].decode()}"
        if server.rewriting:
            yield "is rewriting its append-only file"

    def _flaws_in_view(self, members, info):
        if info["cluster_state"] != "ok":
            yield "says that the cluster is down"
        epochs = sorted(one.epoch for one in members if "master" in one.flags)
        if len(epochs) != 3 or len(set(epochs)) != 3:
            yield f"sees masters of the epochs {epochs}, not three of different ones"
        for one in members:
            # The cluster is "ok" with a replica that is still marked as failed. But if that one
            # takes over, the mark stays for twice the node timeout, and the cluster is down.
            for flag in one.flags & {"fail", "fail?", "handshake", "noaddr"}:
                yield f"has {one.port} marked as {flag}"
            if not one.linked:
                yield f"has no link to {one.port}"
            if one.half_moved and not self._moves_under_way:
                yield f"has slots half moved: {one.half_moved}"

    def _report(self, flaws):
        lines = [f"The cluster is not whole after {PATIENCE} s:", *flaws]
        for server in self.servers:
            lines += ["", f"{server.proxy.port}, which logs to {server.folder / 'redis.log'}:"]
            lines += [str(server.ask("ROLE")), server.ask("CLUSTER", "NODES").decode().strip()]
        return "\n".join(lines)

    @staticmethod
    def _map(server):
        ranges = server.ask("CLUSTER", "SLOTS")
        return tuple(sorted((first, last, master[1]) for first, last, master, *_ in ranges))

    def _at(self, port):
        return next(server for server in self.servers if server.proxy.port == port)
