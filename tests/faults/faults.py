"""The faults. Each does its harm to a process that the test started, and then undoes it.

They run on threads while the bots play. Those of the nodes and those of the store are two lists,
worked through at the same time, so they also meet each other.
"""

import json
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import NamedTuple

from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_server.redis import keys
from tests.faults.admin import admin, logs_in, was_refused
from tests.faults.checker import unnamed
from tests.faults.players import Crowd
from tests.faults.rig import Node, frozen, killed
from tests.faults.stores import PATIENCE, Single
from tests.faults.tournaments import Season
from tests.support.databases import sql
from tests.support.processes import wait_for

DAY_SECONDS = 24 * 60 * 60


class Scene(NamedTuple):
    store: Single
    nodes: list[Node]
    crowd: Crowd
    random: Random
    longest: float
    """The most seconds for which a fault is left to stand."""
    season: Season | None = None
    at_rest: Callable | None = None
    """A block for which the crowd or the season has finished its games, and starts no more."""

    def linger(self, scale=1):
        time.sleep(self.random.uniform(0.1, 1) * self.longest * scale)

    def node(self):
        return self.random.choice(self.nodes)

    def busy_tag(self):
        """The partition of a match that is being played."""
        return keys.partition(self.random.choice(wait_for(self.crowd.codes_in_play, PATIENCE)))

    def busy_master(self):
        return self.store.master_of(self.busy_tag())


def kill_node(scene):
    with killed(scene.node()):
        scene.linger(0.5)


def freeze_node(scene):
    # At its longest, this outlasts the clients' pings, and they move to another node.
    with frozen(scene.node()):
        scene.linger(scene.random.choice([1, 1, 4]))


def restart_node(scene):
    node = scene.node()
    assert node.stop() == 0, f"it did not stop cleanly: see {node.output}"
    node.start()


def set_clock_ahead(scene):
    _start_with_a_wrong_clock(scene, 2 * DAY_SECONDS)


def set_clock_behind(scene):
    _start_with_a_wrong_clock(scene, -2 * DAY_SECONDS)


def _start_with_a_wrong_clock(scene, seconds):
    """The clock stays wrong, through all the faults that follow."""
    node = scene.node()
    if node.clock:
        with killed(node):
            node.set_clock(seconds)
    _set_clock(node, seconds)


def make_clock_jump(scene):
    node = next((node for node in scene.nodes if node.clock), None) or scene.node()
    for seconds in scene.random.sample([60, -60, 3 * DAY_SECONDS, -3 * DAY_SECONDS], 2):
        _set_clock(node, seconds)
        scene.linger(0.5)


def _set_clock(node, seconds):
    node.set_clock(seconds)
    wait_for(lambda: abs(node.gauge("hotcold_clock_ahead_seconds") - seconds) < 5, PATIENCE)


def cut_client_inside_a_command(scene):
    _cut_client(scene, share=0.5)


def cut_client_before_its_reply(scene):
    _cut_client(scene, share=1)


def _cut_client(scene, share):
    done = threading.Event()
    for bot in scene.crowd.bots:
        bot.tap.cut_next_guess(done, share)
    assert done.wait(PATIENCE), "nobody guessed"


def kill_redis(scene):
    with killed(scene.busy_master()):
        scene.linger()
    scene.store.settle()


def freeze_redis(scene):
    with frozen(scene.busy_master()):
        scene.linger()


def flush_scripts(scene):
    for master in scene.store.masters():
        master.client.script_flush()


def cut_subscriptions(scene):
    masters = scene.store.masters()
    wait_for(lambda: sum(one.ask("CLIENT", "KILL", "TYPE", "pubsub") for one in masters), PATIENCE)


def fill_memory(scene):
    client = scene.busy_master().client

    def refusals():
        return client.info("errorstats").get("errorstat_OOM", {"count": 0})["count"]

    before = refusals()
    client.config_set("maxmemory", 1)
    wait_for(lambda: refusals() > before, PATIENCE)
    scene.linger(0.5)
    client.config_set("maxmemory", 0)


def drop_reply_and_hang_up(scene):
    _drop_reply(scene, hang_up=True)


def drop_reply_in_silence(scene):
    _drop_reply(scene, hang_up=False)


def _drop_reply(scene, hang_up):
    lost = threading.Event()
    for server in scene.store.servers:
        server.proxy.lose_a_reply(lost, hang_up)
    assert lost.wait(PATIENCE), "no guess was appended"


def fail_over_by_plan(scene):
    scene.store.hand_over(scene.busy_master())


def fail_over_from_a_dead_master(scene):
    scene.store.replace_by_election(scene.busy_master(), killed)


def fail_over_from_a_frozen_master(scene):
    # It wakes believing that it is still the master, with nodes' appends waiting for it.
    scene.store.replace_by_election(scene.busy_master(), frozen)


def fail_over_to_a_stale_replica(scene):
    with scene.store.doomed(scene.store.master_of(_busy_or_records(scene))):
        scene.linger()


def restore_an_older_redis(scene):
    """The copy has games in mid-play. When it is put back, they and many later ones have ended
    and the archive has them all, so nothing may be lost."""
    store = scene.store
    with ExitStack() as until_restored:
        with scene.busy_master().gone_back():
            scene.linger()
            for players in (scene.season, scene.crowd):
                until_restored.enter_context(scene.at_rest(players))
            wait_for(lambda: not store.in_redis() and _has_the_tournaments(scene), PATIENCE)
            _note_the_finished(scene, store.streams())
        store.settle()


def _has_the_tournaments(scene):
    """Whether the archive has all their events, and none of them has any to come."""
    stored = {code: len(one.log) for code, one in scene.season.evidence(scene.store).items()}
    copied = Counter()
    for code, events in sql(scene.store.archive, "SELECT code, events FROM tournament_logs"):
        copied[code] += len(zlib.decompress(events).splitlines())
    return copied == Counter(stored) and stored.keys().isdisjoint(scene.store.indexed("deadlines"))


def _note_the_finished(scene, streams):
    for code, log in streams.items():
        if any(b'"type":"match_ended"' in event for event in log):
            scene.crowd.finished.setdefault(code, [json.loads(event) for event in log])


def move_slot(scene, scale=0.5):
    tag = _busy_or_records(scene)
    source = scene.store.master_of(tag)
    target = scene.random.choice([other for other in scene.store.masters() if other is not source])
    with scene.store.moving(tag, target):
        scene.linger(scale)


def back_up_and_restore(scene):
    """The dump is restored under the running nodes, which have played on, and into a new folder."""
    before = scene.store.streams()
    _note_the_finished(scene, before)
    with TemporaryDirectory() as folder:
        file, elsewhere = Path(folder, "games.jsonl"), SimpleNamespace(flags=("--data-dir", folder))
        with _any_slot_moving(scene):
            if was_refused(admin(scene.store, "dump", file)):
                return
        for store in (scene.store, elsewhere):
            restored = admin(store, "import", file)
            assert restored.returncode == 0, restored.stderr
        logs = logs_in(admin(elsewhere, "dump", "-").stdout)

    def plain(log):
        # An import also erases a name that its player gave again while `forget` was running.
        return unnamed([json.loads(event) for event in log], scene.crowd.forgotten)

    short = [
        code for code, log in before.items() if plain(logs.get(code, [])[: len(log)]) != plain(log)
    ]
    assert not short, f"the restored folder lacks all or part of {short}"


def forget(scene):
    player = scene.random.choice(scene.crowd.players).client.player
    named = [code for code, log in scene.store.streams().items() if _names(log, player)]
    scene.crowd.forgotten.add(player)
    with _any_slot_moving(scene):
        done = admin(scene.store, "forget", player)
    if "No stored game has a name" in done.stderr:
        assert not named
        return
    after = scene.store.streams()
    kept = [code for code in named if _names(after[code], player)]
    assert kept == (named if was_refused(done) else [])


def _names(log, player):
    events = map(json.loads, log)
    return any(
        one.get("player") == player and one.get("name", FORGOTTEN) != FORGOTTEN for one in events
    )


@contextmanager
def _any_slot_moving(scene):
    """On a cluster, moves a slot at some time during the block, or just before or after it."""
    if not scene.store.clustered:
        yield
        return
    with ThreadPoolExecutor(1) as thread:
        moved = thread.submit(lambda: (scene.linger(0.5), move_slot(scene, scale=1.5)))
        yield
        moved.result()


def _busy_or_records(scene):
    return keys.RECORDS if scene.random.random() < 0.25 else scene.busy_tag()


OF_NODES = [
    kill_node,
    freeze_node,
    restart_node,
    set_clock_ahead,
    set_clock_behind,
    make_clock_jump,
    cut_client_inside_a_command,
    cut_client_before_its_reply,
]
OF_REDIS = [
    kill_redis,
    freeze_redis,
    flush_scripts,
    cut_subscriptions,
    fill_memory,
    drop_reply_and_hang_up,
    drop_reply_in_silence,
    back_up_and_restore,
    forget,
    fail_over_to_a_stale_replica,
    restore_an_older_redis,
]
OF_A_CLUSTER = [
    fail_over_by_plan,
    fail_over_from_a_dead_master,
    fail_over_from_a_frozen_master,
    move_slot,
]


def kinds(clustered):
    return OF_NODES + OF_REDIS + (OF_A_CLUSTER if clustered else [])


def schedule(count, clustered, random):
    """`count` faults. Every kind comes once before any comes again."""
    every, faults = kinds(clustered), []
    while len(faults) < count:
        faults += random.sample(every, len(every))
    return faults[:count]
