import asyncio

import pytest

from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire.commands import Create
from hotcold_server.eventsourcing import journal, runner
from hotcold_server.redis import keys
from hotcold_server.store.match_logs import MatchLog
from tests.support.games import START, Table, person
from tests.support.nodes import eventually


class Noting:
    """Notes the codes that it is given. It waits for `go`, and raises while it has `failures`."""

    def __init__(self, name, failures=0, going=True):
        self.name, self.failures, self.codes, self.go = name, failures, [], asyncio.Event()
        if going:
            self.go.set()

    async def apply(self, matches):
        await self.go.wait()
        if self.failures:
            self.failures -= 1
            raise OSError("disk full")
        self.ends = [match.state.at for match in matches]
        self.codes += [match.state.code for match in matches]


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(runner, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(journal, "BATCH", 2)


def won(code, now=START):
    opening = openings.created(person("ana"), "token", Create(countdown_seconds=0), code)
    game = Table(opening, code=code, now=now)
    game.guess("ana", 37)
    return game


CODES = ["AAAAAA", "BBBBBB", "CCCCCC", "DDDDDD", "EEEEEE"]


async def running(store, *projections):
    pipeline = store.projections(*projections)
    await pipeline.outbox.sweep(2**50)
    return [store.tasks.start(one.run()) for one in pipeline.runners.values()]


async def test_a_slow_and_a_failing_projection_hold_up_no_other_and_miss_nothing(store):
    await store.add(*map(won, CODES))
    quick, slow, failing = Noting("quick"), Noting("slow", going=False), Noting("failing", 3)
    await running(store, quick, slow, failing)
    await eventually(lambda: sorted(quick.codes) == CODES)
    assert slow.codes == []
    slow.go.set()
    await eventually(lambda: slow.codes == failing.codes == quick.codes)


async def test_of_two_nodes_one_applies_each_match(store):
    await store.add(*map(won, CODES))
    here, there = Noting("same"), Noting("same")
    await running(store, here)
    await running(store, there)
    await eventually(lambda: len(here.codes + there.codes) >= len(CODES))
    assert sorted(here.codes + there.codes) == CODES


async def test_what_a_node_was_applying_when_it_died_is_given_again(store, monkeypatch):
    monkeypatch.setattr(journal, "LEASE_MS", 50)
    await store.add(*map(won, CODES))
    (dying,) = await running(store, Noting("same", going=False))
    lease = keys.key(keys.RECORDS, "lease", "same")
    await eventually(lambda: store.shards.ask(keys.RECORDS, ("EXISTS", lease)))
    dying.cancel()
    await running(store, heir := Noting("same"))
    await eventually(lambda: sorted(heir.codes) == CODES)


async def test_a_new_projection_gets_the_matches_of_a_store_that_had_no_journal(store):
    await store.add(*map(won, CODES))
    # As 0.1 leaves a match that it has counted.
    await store.indexes.clear_from_outbox(CODES[:3])
    await running(store, new := Noting("new"))
    await eventually(lambda: sorted(new.codes) == CODES)


async def test_an_end_that_a_failover_took_back_reaches_no_projection(store, monkeypatch):
    async def is_replicated(_, version):
        return version != "taken back"

    monkeypatch.setattr(store.events, "is_replicated", is_replicated)
    taken_back, pipeline = won("AAAAAA"), store.projections(noting := Noting("noting"))
    pipeline.outbox.add(MatchLog(taken_back.events, taken_back.state, "taken back"))
    await eventually(lambda: pipeline.outbox.idle)

    await store.add(won("AAAAAA", now=START + 500))
    await store.projections().outbox.sweep(2**50)
    await pipeline.runners["noting"].advance()
    assert noting.ends == [START + 500]
