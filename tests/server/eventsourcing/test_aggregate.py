import asyncio

import pytest

from hotcold_protocol.wire.refusal import Refusal
from hotcold_server.eventsourcing import registry
from hotcold_server.eventsourcing.deadlines import Deadlines
from hotcold_server.eventsourcing.registry import Registry
from hotcold_server.eventsourcing.snapshots import Snapshots
from hotcold_server.eventsourcing.stream import EMPTY
from tests.server.eventsourcing.tally import FULL, LIFETIME_MS, TALLIES, Held, Node, Tally, added
from tests.support.nodes import eventually

STREAM = TALLIES.stream("A")


@pytest.fixture
async def node(store):
    return Node(store)


@pytest.fixture
async def other(store):
    return Node(store)


async def outcomes(*commands):
    results = await asyncio.gather(*commands, return_exceptions=True)
    return [getattr(result, "code", "ok") for result in results]


async def test_commands_that_come_together_are_decided_in_order(node):
    here = Held(node)
    assert await outcomes(*map(here.add, (4, 4, 4, 2))) == ["ok", "ok", "limit_reached", "ok"]
    assert here.told == [(4, True), (4, True), (2, True)]


async def test_after_a_conflict_a_command_is_decided_again_on_what_the_other_node_did(node, other):
    here, there = Held(node), Held(other)
    await here.add(1)
    await there.add(7)
    assert await outcomes(here.add(5)) == ["limit_reached"]
    assert await here.add(2) == FULL
    assert here.told == [(1, True), (7, False), (2, True)]
    assert node.metrics.conflicts == 1


async def test_two_nodes_that_race_lose_and_double_nothing(node, other):
    both = Held(node), Held(other)
    results = await outcomes(*(held.add(1) for _ in range(8) for held in both))
    assert results.count("ok") == FULL
    assert [(await held.aggregate.current()).seq for held in both] == [FULL, FULL]


async def test_a_refusal_is_checked_against_the_stream_which_may_have_rolled_back(store, node):
    here = Held(node)
    await here.add(9)
    await store.shards.ask(STREAM.partition, ("DEL", STREAM.key))
    assert await here.add(5) == 5
    assert here.told == [(9, True), "reloaded", (5, True)]
    assert node.metrics.rollbacks == 1


async def test_a_subscribed_aggregate_follows_another_node_unasked(node, other):
    here = Held(node)
    node.events.subscriptions.add(here.aggregate)
    await node.events.subscriptions.probe()
    for amount in (1, 2):
        await Held(other).add(amount)
    await eventually(lambda: here.told == [(1, False), (2, False)])


async def test_a_bug_in_a_decision_refuses_that_command_alone(node):
    here = Held(node)
    assert await outcomes(*map(here.add, (1, 1, "a word", 1))) == ["ok", "ok", "damaged", "ok"]


async def test_after_a_bug_in_its_owner_an_aggregate_reads_its_stream_again(node):
    here = Held(node)
    here.on_applied = lambda *_, **__: 1 / 0
    assert await outcomes(here.add(1)) == ["unavailable"]
    del here.on_applied
    assert await here.add(2) == 3
    assert here.told == ["reloaded", (2, True)]


async def test_a_damaged_stream_refuses_its_commands(node):
    await node.events.append(STREAM, EMPTY, added("A", 1, -1))
    with pytest.raises(Refusal, match="event 2"):
        await Held(node).add(1)


async def test_a_query_appends_nothing_and_a_sweep_fires_the_deadline_once(store, node, other):
    await Held(node).add(1)
    node.now = other.now = node.now + 2 * LIFETIME_MS
    here, there = Held(node), Held(other)
    assert (await here.aggregate.current()).total == 1
    for held in (here, there):
        wake = lambda code, held=held: held.aggregate.wake()  # noqa: E731
        await Deadlines(wake, store.indexes, node.context.clock, store.tasks, shared=True).sweep()
    await eventually(lambda: store.indexes.due("outbox", node.now))
    assert await there.aggregate.current() == Tally("A", 2, node.now, FULL)
    assert await store.indexes.due("deadlines", 2**50) == []


@pytest.mark.parametrize(("format", "read"), [(1, [3]), (2, [1, 2, 3])])
async def test_only_what_follows_a_snapshot_of_this_format_is_read(store, node, format, read):
    here = Held(node)
    await asyncio.gather(here.add(1), here.add(2))
    history = here.aggregate.history
    await Snapshots(store.shards, Tally, 1).save(STREAM, history.version, history.state)
    await here.add(3)
    fresh = Held(node, snapshots=Snapshots(store.shards, Tally, format))
    assert (await fresh.aggregate.current()).total == 6
    assert [amount for amount, _ in fresh.told] == read


async def test_the_registry_drops_what_nothing_needs_and_reads_it_again(node, monkeypatch):
    monkeypatch.setattr(registry, "LINGER_SECONDS", 0)
    monkeypatch.setattr(registry, "TIDIED_AT_ONCE", 2)
    tallies = Registry(str.upper, lambda code: Held(node, code))
    for code in "abc":
        await tallies.get(code).add(4)
    tallies.get("b").wanted = True
    await tallies.tidy()
    assert [tallies.exists(code) for code in "ABC"] == [False, True, False]
    assert await tallies.get("c").add(1) == 5


async def test_a_holder_that_was_dropped_appends_nothing(node):
    """With no owner left, the events would be stored without their deadline or outbox entry."""
    dropped = Held(node)
    await dropped.add(1)
    dropped.close()
    assert await outcomes(dropped.add(9)) == ["unavailable"]
    assert (await Held(node).aggregate.current()).total == 1
