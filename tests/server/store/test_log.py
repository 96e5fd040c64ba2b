"""One suite for the log, run on fakeredis and on a real Redis."""

import asyncio

import pytest

from hotcold_protocol.rules import openings
from hotcold_protocol.rules.codes import match_code
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.commands import Create
from hotcold_server.store import keys
from hotcold_server.store import log as log_module
from hotcold_server.store.feed import Feed
from hotcold_server.store.listings import newest_listings
from hotcold_server.store.log import Append, Damaged, head_of, indexes
from hotcold_server.tasks import Tasks
from tests.support.games import CODE, START, Table, person, table
from tests.support.nodes import eventually, store_game

TAG, STREAM = keys.partition(CODE), keys.stream(CODE)


def won(**settings):
    game = table(**settings)
    game.guess("ana", 50, 25, 37)
    return game


async def append(log, before, events, **fields):
    head = head_of(before[-1]) if before else ""
    (result,) = await log.append([(TAG, Append(STREAM, head, len(events), **fields), events)])
    return result


def test_the_stored_layout_never_moves():
    assert keys.stream("ABC234") == "hc:{eb}:match:ABC234"
    assert keys.index(keys.partition("ZZZZZZ"), "deadlines") == "hc:{cc}:deadlines"


async def test_a_log_reads_back_as_written_and_folds_to_the_live_state(log):
    game = won()
    await store_game(log, game)
    (steps,) = await log.read([CODE])
    assert [event for event, _ in steps] == game.events
    assert steps[-1][1] == game.state
    ids = [id.decode() for id, _ in await log.shards.ask(TAG, ("XRANGE", STREAM, "-", "+"))]
    assert ids == [f"{event.seq}-{event.at}" for event in game.events]


async def test_an_append_at_an_old_head_writes_nothing_and_gives_what_was_missed(log):
    events = won().events
    assert await append(log, [], events[:4]) == "accepted"
    assert await append(log, events[:2], events[2:5]) == [encode(event) for event in events[2:4]]
    assert await log.shards.ask(TAG, ("XLEN", STREAM)) == 4


async def test_of_many_appends_at_one_head_one_goes_in(log):
    events = won().events
    results = await asyncio.gather(*(append(log, [], events[:3]) for _ in range(10)))
    assert results.count("accepted") == 1


async def test_a_head_that_the_stream_lacks_is_a_rollback_even_if_it_has_grown_past(log):
    first, later = won(), table()
    later.now += 5
    later.guess("ana", 1, 2, 3, 4, 5)
    await store_game(log, later)
    assert await append(log, first.events[:5], []) == "rolled_back"
    await log.shards.ask(TAG, ("DEL", STREAM))
    assert await append(log, first.events[:5], []) == "rolled_back"


async def test_a_long_log_is_read_a_page_at_a_time(log, monkeypatch):
    monkeypatch.setattr(log_module, "PAGE", 3)
    await store_game(log, game := won())
    (steps,) = await log.read([CODE])
    assert len(steps) == len(game.events)


async def test_the_indexes_follow_a_match_from_live_to_ended(log):
    game = table(public=True)
    opened = list(game.events)
    await append(log, [], opened, index=indexes(CODE, game.state, 500))
    assert [listing.match for listing in await newest_listings(log.shards, 9)] == [CODE]
    assert (await log.due("deadlines", 499), await log.due("deadlines", 500)) == ([], [CODE])

    game.guess("ana", 37)
    ending = indexes(CODE, game.state, None, just_ended=True)
    await append(log, opened, game.events[len(opened) :], index=ending)
    assert (await newest_listings(log.shards, 9), await log.due("deadlines", 2**50)) == ([], [])
    assert await log.due("outbox", game.now) == [CODE]


async def test_a_match_expires_only_when_old_enough_and_counted(log):
    await store_game(log, game := won())
    assert await log.expire(game.now) == 0
    await log.counted([CODE])
    assert await log.expire(game.now - 1) == 0
    assert await log.codes() == [CODE]
    assert await log.expire(game.now) == 1
    assert await log.codes() == []


async def test_a_damaged_stream_spoils_only_its_own_read(log):
    await store_game(log, won())
    await log.shards.ask(keys.partition("BADBAD"), ("SET", keys.stream("BADBAD"), "x"))
    await log.shards.ask(keys.partition("JUNKED"), ("XADD", keys.stream("JUNKED"), "1-1", "e", "{"))
    wrong_type, good, junk, unknown = await log.read(["BADBAD", CODE, "JUNKED", "ZZZZZZ"])
    assert isinstance(wrong_type, Damaged) and isinstance(junk, Damaged)
    assert good[-1][1].ended and unknown == []


async def test_flushed_scripts_are_loaded_again(log):
    events = won().events
    await append(log, [], events[:3])
    await log.shards.ask(TAG, ("SCRIPT", "FLUSH"))
    assert await append(log, events[:3], events[3:]) == "accepted"


class Follower:
    code, listening = CODE, False

    def __init__(self):
        self.checks, self.heard = 0, []

    def check(self):
        self.checks += 1

    def hear(self, announcement):
        self.heard.append(announcement.split(b"\n"))


async def test_a_follower_hears_the_appends_of_others_and_not_its_own(log):
    tasks, follower, events = Tasks(), Follower(), won().events
    feed = Feed(log.shards, tasks)
    feed.follow(follower)
    await feed.probe()
    await eventually(lambda: follower.listening)
    assert follower.checks == 1

    await append(log, [], events[:3], listening=True)
    await append(log, events[:3], events[3:5])
    await eventually(lambda: follower.heard)
    assert follower.heard == [[head_of(events[2]).encode(), encode(events[3]), encode(events[4])]]
    await tasks.stop()


async def store_lobbies(log, count):
    """Public lobbies, each a millisecond newer than the last. Gives their codes, newest first."""
    opening = openings.created(person("ana"), "token", Create(seats=2, public=True), "key")
    games = [Table(opening, code=match_code("", at), now=START + at) for at in range(count)]
    for game in games:
        await store_game(log, game)
    return [game.code for game in reversed(games)]


@pytest.mark.parametrize("most", [1, 7, 60, 200])
async def test_the_newest_public_matches_are_listed(log, most):
    codes = await store_lobbies(log, 80)
    assert [listing.match for listing in await newest_listings(log.shards, most)] == codes[:most]


async def test_listings_that_were_stored_without_their_order_are_listed_too(log):
    codes = await store_lobbies(log, 20)
    for code in codes:
        await log.shards.ask(TAG, ("DEL", keys.index(keys.partition(code), "newest")))
    await log.shards.ask(
        TAG, ("ZADD", keys.index(keys.partition(codes[-1]), "newest"), 2**50, "A", 1, "B")
    )
    assert [listing.match for listing in await newest_listings(log.shards, 5)] == codes[:5]
