"""While a slot moves, work is done whole, or refused with nothing changed."""

import asyncio
from contextlib import contextmanager
from itertools import count

import pytest
from redis.crc import key_slot

from hotcold_protocol.rules.identity.names import FORGOTTEN
from hotcold_protocol.wire.codec import encode
from hotcold_server.admin.forget import ALWAYS, Eraser
from hotcold_server.admin.walk import Walk
from hotcold_server.eventsourcing.stream import EMPTY, version_after
from hotcold_server.matches.listings import index_entry
from hotcold_server.records.queries import RecordQueries
from hotcold_server.redis import keys, scan
from hotcold_server.redis.indexes import IndexEntry
from hotcold_server.storage import StoreConfig, open_store
from hotcold_server.store.match_logs import MATCHES
from tests.faults.admin import admin, logs_in, was_refused
from tests.faults.stores import Cluster, side_by_side
from tests.support.games import START
from tests.support.processes import wait_for
from tests.support.seasons import all_records, played
from tests.support.stores import StoreParts

pytestmark = pytest.mark.timeout(300)

TAG = "2a"
SLOT = key_slot(TAG.encode())
GAMES = [played(number, {"ana": [number % 3, 2]}) for number in range(900)]
IN_THE_SLOT = [game for game in GAMES if keys.partition(game.code) == TAG]
STORED = [*IN_THE_SLOT, *(game for game in GAMES[:9] if game not in IN_THE_SLOT)]


@pytest.fixture
async def store(cluster):
    async with open_store(StoreConfig(redis=cluster.url)) as opened:
        opened.shards.timeout = opened.shards.move_seconds = 20
        yield StoreParts(opened)


@pytest.fixture
async def stocked(cluster, store):
    assert len(IN_THE_SLOT) > 1
    await store.add(*STORED)
    await store.project()
    return cluster


@contextmanager
def slot_at(stage, cluster, tag=TAG, target=None):
    """Holds a slot's move at one stage, and afterwards moves the slot back."""
    slot, source = key_slot(tag.encode()), cluster.master_of(tag)
    target = target or next(master for master in cluster.masters() if master is not source)

    def migrate(origin, goal, share):
        names = origin.ask("CLUSTER", "GETKEYSINSLOT", slot, 10_000)
        names.sort(key=lambda name: b":match:" not in name)
        if names := names[: max(1, int(len(names) * share))]:
            origin.ask("MIGRATE", "127.0.0.1", goal.port, "", 0, 60_000, "KEYS", *names)

    def begin(origin, goal):
        goal.ask("CLUSTER", "SETSLOT", slot, "IMPORTING", origin.ask("CLUSTER", "MYID"))
        origin.ask("CLUSTER", "SETSLOT", slot, "MIGRATING", goal.ask("CLUSTER", "MYID"))

    def land(origin, goal):
        migrate(origin, goal, 1)
        for master in (goal, origin):
            master.ask("CLUSTER", "SETSLOT", slot, "NODE", goal.ask("CLUSTER", "MYID"))

    begin(source, target)
    if stage == "half moved":
        migrate(source, target, 0.3)
    if stage == "just moved":
        land(source, target)
    try:
        yield
    finally:
        land(source, target)
        begin(target, source)
        land(target, source)
        cluster.settle()


class Pair(Cluster):
    """A master with every slot, and one that has just joined and has none."""

    def __init__(self, folder):
        super().__init__(folder)
        for spare in self.servers[2:]:
            spare.close()
        del self.servers[2:]

    def settle(self):
        def agreed():
            return all(b"cluster_state:ok" in one.ask("CLUSTER", "INFO") for one in self.servers)

        wait_for(agreed)

    def _form(self):
        self.servers[0].ask("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        newcomer = self.servers[1]
        self.servers[0].ask("CLUSTER", "MEET", "127.0.0.1", newcomer.proxy.port, newcomer.bus_port)
        self.settle()
        ids = [one.ask("CLUSTER", "MYID") for one in self.servers]
        wait_for(
            lambda: all(id in one.ask("CLUSTER", "NODES") for id in ids for one in self.servers)
        )


STAGES = ["migrating", "half moved", "just moved"]


@pytest.mark.parametrize("tag", [TAG, keys.RECORDS])
@pytest.mark.parametrize("stage", STAGES)
async def test_each_command_is_whole_or_refused_with_nothing_changed(
    stocked, store, stage, tag, tmp_path
):
    cluster, records = stocked, RecordQueries(store.shards, lambda: START)
    logs, answers = cluster.streams(), await all_records(records)
    last_good, more = tmp_path / "last good", tmp_path / "more"
    last_good.write_text("the last good dump")
    new = played(1000, {"eve": [1]})
    lines = [b'{"type":"hotcold_dump","version":1}', *map(encode, new.events)]
    more.write_bytes(b"\n".join([*lines, b'{"type":"end_of_dump","matches":1}']))
    commands = [["dump", last_good], ["rebuild"], ["import", more], ["forget", "ana"]]

    with slot_at(stage, cluster, tag):
        if stage != "just moved":
            done = side_by_side(lambda words: admin(cluster, *words), commands)
            assert all(map(was_refused, done))
        else:
            assert not was_refused(admin(cluster, *commands[0]))
            assert logs_in(last_good.read_text()) == logs
            assert not was_refused(admin(cluster, *commands[1]))
            assert await all_records(records) == answers
            assert not any(was_refused(admin(cluster, *words)) for words in commands[2:])

    if stage != "just moved":
        assert last_good.read_text() == "the last good dump"
        assert (cluster.streams(), await all_records(records)) == (logs, answers)
        assert sorted(tmp_path.glob("last good*")) == [last_good]
    else:
        logs = {
            code: [event.replace(b'"Ana"', encode(FORGOTTEN)) for event in events]
            for code, events in logs.items()
        }
        assert cluster.streams() == {**logs, new.code: [*map(encode, new.events)]}
        assert (await records.profile("ana", None)).name == FORGOTTEN


async def test_a_name_is_erased_whole_in_a_slot_that_began_to_move_after_the_search(stocked, store):
    class Late(Walk):
        async def logs(self, codes, mentioning):
            with slot_at("migrating", stocked):
                async for each in super().logs(codes, mentioning):
                    yield each

    lengths = {code: len(events) for code, events in stocked.streams().items()}
    walk = Late(store.events, lambda *_: None)
    await (eraser := Eraser(store.shards, store.events, None, {"ana": ALWAYS})).run(walk)
    assert len(eraser.changed) == len(STORED)
    assert {code: len(events) for code, events in stocked.streams().items()} == lengths
    assert b"Ana" not in b"".join(map(b"".join, stocked.streams().values()))


async def test_a_slot_that_moves_between_two_masters_searches_is_found(stocked, store, monkeypatch):
    search, searched, moves = scan._scan, [], count()

    async def search_while_the_slot_runs_ahead(shards, address, pattern):
        owner = stocked.master_of(TAG)
        if address[1] == owner.proxy.port and not next(moves):
            others = [master for master in stocked.masters() if master is not owner]
            target = max(others, key=lambda master: master.proxy.port in searched)
            with stocked.moving(TAG, target):
                pass
        searched.append(address[1])
        return await search(shards, address, pattern)

    monkeypatch.setattr(scan, "_scan", search_while_the_slot_runs_ahead)
    assert await store.events.codes() == sorted(game.code for game in STORED)
    assert len(searched) > 3


@pytest.mark.parametrize("stage", ["half moved", "just moved"])
async def test_a_match_on_a_master_that_had_no_slots_is_not_left_out(tmp_path, stage):
    with Pair(tmp_path) as pair:
        async with open_store(StoreConfig(redis=pair.url)) as store:
            await StoreParts(store).add(*STORED)
        logs = pair.streams()
        with slot_at(stage, pair):
            done = admin(pair, "dump", "-")
    assert was_refused(done) if stage == "half moved" else logs_in(done.stdout) == logs


async def test_appends_that_empty_an_index_and_fill_it_again_are_whole_in_a_moving_slot(
    cluster, store
):
    ending, following = IN_THE_SLOT[:2]
    for game in (ending, following):
        stream = MATCHES.stream(game.code)
        await store.events.append(stream, EMPTY, game.events[:1], IndexEntry(START))
    # A script runs in a moving slot only if all its keys are still there.
    source = cluster.master_of(TAG)
    source.ask("ZREM", keys.index(TAG, "deadlines"), following.code)
    source.ask("HSET", keys.index(TAG, "live"), ending.code, "{}")
    for name in ("newest", "outbox", "ended", "news"):
        source.ask("ZADD", keys.index(TAG, name), 0, ending.code)

    def rest_of(game):
        index = index_entry(game.state, None, just_ended=True)
        expected = version_after(EMPTY, game.events[0])
        return store.events.append(MATCHES.stream(game.code), expected, game.events[1:], index)

    with slot_at("migrating", cluster):
        results = await asyncio.gather(rest_of(ending), rest_of(following))
    assert all(results)
    assert sorted(cluster.indexed("outbox")) == sorted([ending.code, following.code])


async def test_a_seat_is_counted_whole_while_the_records_slot_is_moving(cluster, store):
    wins, loss = played(5, {"ana": [2] * 5}), played(9, {"ana": [0]})
    await store.count(wins, loss)
    # An earlier loss takes over the only run of wins: one entry goes, and another comes.
    with slot_at("migrating", cluster, keys.RECORDS):
        await store.count(played(1, {"ana": [0]}))
    (bests,) = (await RecordQueries(store.shards, lambda: START).profile("ana", None)).bests
    assert (bests.rounds, bests.streak, bests.best_streak) == (7, 0, 5)
