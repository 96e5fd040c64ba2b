"""One suite for the event store and its indexes, run on fakeredis and on a real Redis."""

import asyncio

import pytest

from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.commands import Create
from hotcold_server.errors import Damaged
from hotcold_server.eventsourcing import store as events_module
from hotcold_server.eventsourcing.store import EventStore, Result
from hotcold_server.eventsourcing.stream import EMPTY, Stream, version_after
from hotcold_server.eventsourcing.subscriptions import Published
from hotcold_server.matches.listings import index_entry
from hotcold_server.redis import keys
from hotcold_server.store.match_logs import fold_log
from tests.support.games import CODE, START, Table, person, table
from tests.support.nodes import eventually

STREAM = Stream.of_match(CODE)
TAG = STREAM.partition


def won(**settings):
    game = table(**settings)
    game.guess("ana", 50, 25, 37)
    return game


def version(events):
    return version_after(EMPTY, events)


async def append(store, before, events, index=None):
    return (await store.events.append(STREAM, version(before), events, index)).outcome


async def listed(store, most):
    return [listing.match for listing in await store.indexes.listings(most)]


def test_the_stored_layout_never_moves():
    assert keys.stream("ABC234") == "hc:{eb}:match:ABC234"
    assert keys.index(keys.partition("ZZZZZZ"), "deadlines") == "hc:{cc}:deadlines"


async def test_a_log_reads_back_as_written_and_folds_to_the_live_state(store):
    await store.add(game := won())
    assert await store.read(CODE) == (game.events, game.state, version(game.events))
    ids = [id.decode() for id, _ in await store.shards.ask(TAG, ("XRANGE", STREAM.key, "-", "+"))]
    assert ids == [f"{event.seq}-{event.at}" for event in game.events]


async def test_an_append_at_an_old_version_writes_nothing_and_gives_what_was_missed(store):
    events = won().events
    assert await append(store, [], events[:4]) == "accepted"
    result = await store.events.append(STREAM, version(events[:2]), events[2:5])
    assert result == Result("behind", version(events[:4]), [*map(encode, events[2:4])], True)
    assert await store.shards.ask(TAG, ("XLEN", STREAM.key)) == 4


async def test_of_many_appends_at_one_version_one_goes_in(store):
    events = won().events
    results = await asyncio.gather(*(append(store, [], events[:3]) for _ in range(10)))
    assert results.count("accepted") == 1


async def test_a_version_that_the_stream_lacks_is_a_rollback_even_if_it_has_grown_past(store):
    first, later = won(), table()
    later.now += 5
    later.guess("ana", 1, 2, 3, 4, 5)
    await store.add(later)
    assert await append(store, first.events[:5], []) == "rolled_back"
    await store.shards.ask(TAG, ("DEL", STREAM.key))
    assert await append(store, first.events[:5], []) == "rolled_back"


# Only `admin forget` rewrites, and it cannot reach a store that is in a node's memory.
@pytest.mark.parametrize("store", ["redis"], indirect=True)
async def test_whoever_read_a_stream_before_it_was_rewritten_is_told_so(store):
    events = won().events
    await append(store, [], events[:4])
    assert not await store.events.rewrite(STREAM, version(events[:3]), events[:3])
    assert await store.events.rewrite(STREAM, version(events[:4]), events[:4])
    assert await append(store, events[:4], events[4:]) == "rewritten"
    result = await store.events.append(STREAM, (await store.read(CODE)).version, events[4:])
    assert (result.outcome, result.version) == ("accepted", (await store.read(CODE)).version)


@pytest.mark.parametrize("page", [1, 2, 4, 7, 8])
async def test_a_long_log_is_read_a_page_at_a_time(store, monkeypatch, page):
    monkeypatch.setattr(events_module, "PAGE", page)
    await store.add(game := won())
    assert (await store.read(CODE)).events == game.events


async def test_the_indexes_follow_a_match_from_live_to_ended(store):
    game, due = table(public=True), store.indexes.due
    opened = list(game.events)
    await append(store, [], opened, index_entry(game.state, 500, just_ended=False))
    assert await listed(store, 9) == [CODE]
    assert (await due("deadlines", 499), await due("deadlines", 500)) == ([], [CODE])

    game.guess("ana", 37)
    await append(store, opened, game.events[len(opened) :], index_entry(game.state, None, True))
    assert (await listed(store, 9), await due("deadlines", 2**50)) == ([], [])
    assert await due("outbox", game.now) == [CODE]


async def test_a_damaged_stream_spoils_only_its_own_read(store):
    await store.add(won())
    await store.shards.ask(keys.partition("BADBAD"), ("SET", keys.stream("BADBAD"), "x"))
    junked = ("XADD", keys.stream("JUNKED"), "1-1", "e", "{")
    await store.shards.ask(keys.partition("JUNKED"), junked)
    logs = store.events.logs(["BADBAD", CODE, "JUNKED", "ZZZZZZ"])
    wrong_type, good, junk, unknown = [log async for log in logs]
    assert isinstance(wrong_type, Damaged)
    assert (await fold_log(good)).state.ended and await fold_log(unknown) is None
    with pytest.raises(Damaged, match="event 1"):
        await fold_log(junk)


async def test_flushed_scripts_are_loaded_again(store):
    events = won().events
    await append(store, [], events[:3])
    await store.shards.ask(TAG, ("SCRIPT", "FLUSH"))
    assert await append(store, events[:3], events[3:]) == "accepted"


class Subscriber:
    stream = STREAM

    def __init__(self):
        self.refreshes, self.published = 0, []

    def refresh(self):
        self.refreshes += 1

    def on_published(self, published):
        self.published.append(published)


async def test_a_subscriber_gets_the_appends_of_other_nodes_and_not_its_own(store):
    subscriber, events = Subscriber(), won().events
    store.events.subscriptions.add(subscriber)
    await store.events.subscriptions.probe()
    await eventually(lambda: subscriber.refreshes == 1)

    await append(store, [], events[:3])
    await EventStore(store.shards).append(STREAM, version(events[:3]), events[3:5])
    await eventually(lambda: subscriber.published)
    payloads = [*map(encode, events[3:5])]
    assert subscriber.published == [Published(version(events[:3]), version(events[:5]), payloads)]


async def store_lobbies(store, count):
    """Public lobbies, each a millisecond newer than the last. Gives their codes, newest first."""
    opening = openings.created(person("ana"), "token", Create(seats=2, public=True), "key")
    games = [Table(opening, code=match_code("", at), now=START + at) for at in range(count)]
    await store.add(*games)
    return [game.code for game in reversed(games)]


@pytest.mark.parametrize("most", [1, 7, 60, 200])
async def test_the_newest_public_matches_are_listed(store, most):
    codes = await store_lobbies(store, 80)
    assert await listed(store, most) == codes[:most]


async def test_listings_that_were_stored_without_their_order_are_listed_too(store):
    codes = await store_lobbies(store, 20)
    for code in codes:
        await store.shards.ask(TAG, ("DEL", keys.index(keys.partition(code), "newest")))
    await store.shards.ask(
        TAG, ("ZADD", keys.index(keys.partition(codes[-1]), "newest"), 2**50, "A", 1, "B")
    )
    assert await listed(store, 5) == codes[:5]
