"""Matches in the event store and its indexes, on fakeredis and on a real Redis."""

import pytest

from hotcold_protocol.rules.identity.codes import match_code
from hotcold_protocol.rules.room import openings
from hotcold_protocol.wire.commands import Create
from hotcold_server.errors import Diverged
from hotcold_server.eventsourcing.stream import EMPTY, version_after
from hotcold_server.matches.listings import index_entry
from hotcold_server.redis import keys
from hotcold_server.store.journal import match_journal
from hotcold_server.store.listings import Listings
from hotcold_server.store.match_logs import MATCHES
from hotcold_server.store.rewriting import Rewriter
from tests.support.games import CODE, START, Table, person, table

STREAM = MATCHES.stream(CODE)
TAG = STREAM.partition


def won(**settings):
    game = table(**settings)
    game.guess("ana", 50, 25, 37)
    return game


def version(events):
    return version_after(EMPTY, events[-1]) if events else EMPTY


async def append(store, before, events, index=None):
    return await store.events.append(STREAM, version(before), events, index)


async def listed(store, most):
    return [listing.match for listing in await Listings(store.shards).newest(most)]


def test_the_stored_layout_never_moves():
    assert keys.stream("ABC234") == "hc:{eb}:match:ABC234"
    assert keys.index(keys.partition("ZZZZZZ"), "deadlines") == "hc:{cc}:deadlines"


async def test_a_log_reads_back_as_written_and_folds_to_the_live_state(store):
    await store.add(game := won())
    assert await store.read(CODE) == (game.events, game.state, version(game.events))
    ids = [id.decode() for id, _ in await store.shards.ask(TAG, ("XRANGE", STREAM.key, "-", "+"))]
    assert ids == [f"{event.seq}-{event.at}" for event in game.events]


# Only `admin forget` rewrites, and it cannot reach a store that is in a node's memory.
@pytest.mark.parametrize("store", ["redis"], indirect=True)
async def test_whoever_read_a_stream_before_it_was_rewritten_is_told_so(store):
    events = won().events
    await append(store, [], events[:4])
    rewriter = Rewriter(store.shards)
    assert not await rewriter.rewrite(STREAM, version(events[:3]), events[:3])
    assert await rewriter.rewrite(STREAM, version(events[:4]), events[:4])
    assert not await append(store, events[:4], events[4:])
    with pytest.raises(Diverged) as diverged:
        await store.events.read(STREAM, version(events[:4]))
    assert not diverged.value.rolled_back
    rewritten = (await store.read(CODE)).version
    assert await store.events.append(STREAM, rewritten, events[4:])
    assert (await store.read(CODE)).version == version_after(rewritten, events[-1])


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


async def test_a_store_that_had_no_journal_gets_one_with_the_matches_already_counted(store):
    await store.add(won())
    await store.indexes.clear_from_outbox([CODE])
    journal = match_journal(store.shards)
    assert (await journal.claim("new")).codes == [CODE]
    assert (await journal.claim("records")).codes == []
