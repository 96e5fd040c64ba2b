"""One suite for the event store, run on fakeredis and on a real Redis."""

import asyncio

import pytest
from msgspec.json import encode

from hotcold_server.errors import Damaged, Diverged
from hotcold_server.eventsourcing.store import Page, pages, read_logs
from hotcold_server.eventsourcing.stream import EMPTY, PAGE, version_after
from hotcold_server.eventsourcing.subscriptions import Published
from tests.server.eventsourcing.tally import TALLIES, Node, added
from tests.support.nodes import eventually

STREAM = TALLIES.stream("A")
EVENTS = added("A", 1, 1, 1, 1, 1)
STORED = [*map(encode, EVENTS)]


def after(count):
    return version_after(EMPTY, EVENTS[count - 1])


@pytest.fixture
async def events(store):
    return Node(store).events


async def test_an_append_at_an_old_version_writes_nothing_and_a_read_gives_the_rest(events):
    assert await events.append(STREAM, EMPTY, EVENTS[:4])
    assert not await events.append(STREAM, after(2), EVENTS[2:])
    assert await events.read(STREAM, after(2)) == Page(STORED[2:4], after(4), last=True)
    assert await events.read(STREAM, after(4)) == Page([], after(4), last=True)
    assert await events.read(STREAM, most=3) == Page(STORED[:3], after(3), last=False)
    assert await events.read(TALLIES.stream("B")) == Page([], EMPTY, last=True)


async def test_of_many_appends_at_one_version_one_goes_in(events):
    results = await asyncio.gather(*(events.append(STREAM, EMPTY, EVENTS) for _ in range(10)))
    assert sum(results) == 1


async def test_a_version_that_the_stream_lacks_is_a_rollback_even_if_it_has_grown_past(events):
    for _ in range(2):
        assert not await events.append(STREAM, after(3), EVENTS[3:])
        with pytest.raises(Diverged) as diverged:
            await events.read(STREAM, after(3))
        assert diverged.value.rolled_back
        await events.append(STREAM, EMPTY, added("A", 1, 1, 1, 1, at=105))


@pytest.mark.parametrize("length", [PAGE - 1, PAGE, 2 * PAGE + 1])
async def test_a_long_log_is_read_a_page_at_a_time(events, length):
    await events.append(STREAM, EMPTY, written := added("A", *[0] * length))
    assert max([len(page.payloads) async for page in pages(events, STREAM)]) <= PAGE
    (raw,) = [raw async for raw in read_logs(events, TALLIES, ["A"])]
    assert (await TALLIES.fold_log(raw)).events == written


async def test_a_damaged_stream_spoils_only_its_own_read(store, events):
    await events.append(STREAM, EMPTY, EVENTS)
    no_stream, junk = TALLIES.stream("B"), TALLIES.stream("C")
    await store.shards.ask(no_stream.partition, ("SET", no_stream.key, "x"))
    await store.shards.ask(junk.partition, ("XADD", junk.key, "1-1", "e", "{"))
    good, wrong_type, junked, unknown = [log async for log in read_logs(events, TALLIES, "ABCD")]
    assert isinstance(wrong_type, Damaged)
    assert not await events.append(no_stream, EMPTY, EVENTS)
    assert (await TALLIES.fold_log(good)).state.total == 5
    assert await TALLIES.fold_log(unknown) is None
    with pytest.raises(Damaged, match="event 1"):
        await TALLIES.fold_log(junked)


async def test_flushed_scripts_are_loaded_again(store, events):
    await events.append(STREAM, EMPTY, EVENTS[:3])
    await store.shards.ask(STREAM.partition, ("SCRIPT", "FLUSH"))
    assert await events.append(STREAM, after(3), EVENTS[3:])


class Subscriber:
    stream = STREAM

    def __init__(self):
        self.refreshes, self.published = 0, []

    def refresh(self):
        self.refreshes += 1

    def on_published(self, published):
        self.published.append(published)


async def test_a_subscriber_gets_the_appends_of_other_nodes_and_not_its_own(store, events):
    events.subscriptions.add(subscriber := Subscriber())
    await events.subscriptions.probe()
    await eventually(lambda: subscriber.refreshes == 1)

    await events.append(STREAM, EMPTY, EVENTS[:3])
    await Node(store).events.append(STREAM, after(3), EVENTS[3:])
    await eventually(lambda: subscriber.published)
    assert subscriber.published == [Published(after(3), after(5), STORED[3:])]
