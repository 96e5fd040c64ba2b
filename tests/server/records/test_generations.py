"""Nothing stays in the records that nobody reads."""

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_server.clock import Clock
from hotcold_server.records.generations import ABANDONED_MS, STOPPED_MS, Generations
from hotcold_server.records.queries import RecordQueries
from hotcold_server.records.writing import RecordKeys
from hotcold_server.redis import keys
from hotcold_server.redis.scan import every_key
from tests.support.games import START
from tests.support.seasons import all_records, played


@pytest.fixture
def now():
    return [START]


@pytest.fixture
def generations(store, now):
    return Generations(store.shards, Clock(lambda: now[0]))


async def test_the_boards_of_past_days_go_and_no_answer_changes(store, generations, now):
    days = [START // DAY_MS + day for day in range(4)]
    await store.count(*(played(day, {"ana": [3] * 5}, now=day * DAY_MS + 9) for day in days))
    for day in days:
        await store.shards.ask(keys.RECORDS, ("HSET", RecordKeys(0).of_day(day), 3, 1))
    now[0] = days[-1] * DAY_MS + 1000
    records = RecordQueries(store.shards, lambda: now[0])
    before = await all_records(records), await records.today(), await records.daily()
    await generations.tidy()
    assert (await all_records(records), await records.today(), await records.daily()) == before
    left = [key for key in await every_key(store.shards, "*") if b":player:" not in key]
    left += await store.shards.ask(keys.RECORDS, ("HKEYS", RecordKeys(0).activity))
    assert [day for day in days if str(day) in str(left)] == days[-2:]


async def test_a_killed_rebuild_is_reported_and_then_cleared_away(store, generations, now):
    assert await generations.rebuilding() is None
    generation = await generations.begin()
    await store.count(played(1, {"ana": [3]}), generation=generation)
    now[0] += ABANDONED_MS
    await generations.beat(generation)
    await generations.tidy()
    assert await generations.rebuilding() == "under way"
    now[0] += STOPPED_MS
    assert await generations.rebuilding() == "stopped"
    assert await every_key(store.shards, RecordKeys.ANY)

    now[0] += ABANDONED_MS
    await generations.tidy()
    assert await store.records.generations() == [0]
    assert not await every_key(store.shards, RecordKeys.ANY)
    assert not await generations.promote(generation)
    assert await generations.rebuilding() == "stopped"
    assert await generations.promote(await generations.begin())
    assert await generations.rebuilding() is None
