import asyncio

import pytest

from hotcold_server.eventsourcing import journal, runner
from hotcold_server.eventsourcing.journal import Journal
from hotcold_server.eventsourcing.projections import Projections
from hotcold_server.eventsourcing.stream import EMPTY, Log, version_after
from hotcold_server.redis import keys
from tests.server.eventsourcing.tally import FULL, TALLIES, Held, Node, added, evolve
from tests.support.nodes import eventually


class Noting:
    """Notes the codes that it is given. It waits for `go`, and raises while it has `failures`."""

    def __init__(self, name, failures=0, going=True):
        self.name, self.failures, self.codes, self.go = name, failures, [], asyncio.Event()
        if going:
            self.go.set()

    async def apply(self, logs):
        await self.go.wait()
        if self.failures:
            self.failures -= 1
            raise OSError("disk full")
        self.ends = [log.state.at for log in logs]
        self.codes += [log.state.code for log in logs]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(runner, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(journal, "BATCH", 2)


async def finish(store, *codes, at=100):
    for code in codes:
        node = Node(store)
        node.now = at
        await Held(node, code).add(FULL)


def pipeline_of(store, *projections):
    events, journal = Node(store).events, Journal(store.shards)
    return Projections(TALLIES, projections, events, store.indexes, journal, store.tasks)


CODES = ["AAAAAA", "BBBBBB", "CCCCCC", "DDDDDD", "EEEEEE"]


async def running(store, *projections):
    pipeline = pipeline_of(store, *projections)
    await pipeline.outbox.sweep(2**50)
    return [store.tasks.start(one.run()) for one in pipeline.runners.values()]


async def test_a_slow_and_a_failing_projection_hold_up_no_other_and_miss_nothing(store):
    await finish(store, *CODES)
    quick, slow, failing = Noting("quick"), Noting("slow", going=False), Noting("failing", 3)
    await running(store, quick, slow, failing)
    await eventually(lambda: sorted(quick.codes) == CODES)
    assert slow.codes == []
    slow.go.set()
    await eventually(lambda: slow.codes == failing.codes == quick.codes)


async def test_of_two_nodes_one_applies_each_stream(store):
    await finish(store, *CODES)
    here, there = Noting("same"), Noting("same")
    await running(store, here)
    await running(store, there)
    await eventually(lambda: len(here.codes + there.codes) >= len(CODES))
    assert sorted(here.codes + there.codes) == CODES


async def test_what_a_node_was_applying_when_it_died_is_given_again(store, monkeypatch):
    monkeypatch.setattr(journal, "LEASE_MS", 50)
    await finish(store, *CODES)
    (dying,) = await running(store, Noting("same", going=False))
    lease = keys.key(keys.RECORDS, "lease", "same")
    await eventually(lambda: store.shards.ask(keys.RECORDS, ("EXISTS", lease)))
    dying.cancel()
    await running(store, heir := Noting("same"))
    await eventually(lambda: sorted(heir.codes) == CODES)


async def test_an_end_that_a_failover_took_back_reaches_no_projection(store):
    pipeline = pipeline_of(store, noting := Noting("noting"))
    (lost,) = added("AAAAAA", FULL, at=100)
    pipeline.outbox.add(Log([lost], evolve(None, lost), version_after(EMPTY, lost)))
    await eventually(lambda: pipeline.outbox.idle)

    await finish(store, "AAAAAA", at=600)
    await pipeline_of(store).outbox.sweep(2**50)
    await pipeline.runners["noting"].advance()
    assert noting.ends == [600]


async def test_the_relay_of_an_end_leaves_its_amendment_in_the_outbox(store):
    pipeline, held = pipeline_of(store), Held(Node(store), "AAAAAA")
    await held.add(FULL)
    history = held.aggregate.history
    end = Log(history.events[:], history.state, history.version)
    await held.add(0)
    pipeline.outbox.add(end, final=False)
    await eventually(lambda: pipeline.outbox.idle)
    assert await store.indexes.due("outbox", 2**50) == ["AAAAAA"]
    await pipeline.outbox.sweep(2**50)
    assert await store.indexes.due("outbox", 2**50) == []
