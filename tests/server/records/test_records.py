import random

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.game.counting import counted_rounds
from hotcold_protocol.rules.identity.names import made_up_name
from hotcold_protocol.rules.state import Player
from hotcold_protocol.terminal.text.reports import leaderboard_text
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.reports import Rating
from hotcold_server.records.queries import MOST_BESTS, RecordQueries
from hotcold_server.records.writing import GENERATIONS, RecordKeys
from hotcold_server.redis import keys
from tests.support.games import START, table
from tests.support.seasons import all_records, played, season


@pytest.fixture
def records(store):
    return RecordQueries(store.shards, lambda: START)


async def leaders(records, period="all", bots=False):
    board = await records.leaderboard("classic", period, bots)
    return [(row.rank, row.name, row.rating, row.rounds) for row in board.leaders]


async def test_bests_are_kept_for_each_mode_and_range(store, records):
    await store.count(
        played(1, {"ana": [3, 7, 7]}),
        played(2, {"ana": [4, 0, 5]}),
        played(3, {"ana": [2]}, mode="hilo", low=-5, high=1000),
        played(4, {"bob": [2], "ana": [3]}, mode="expert"),
    )
    classic, expert, hilo = (await records.profile("ana", None)).bests
    assert (classic.rounds, classic.found, classic.best_score) == (6, 5, 870)
    assert (classic.fewest_guesses, classic.spread) == (3, ((3, 1), (4, 1), (5, 1), (7, 2)))
    assert (classic.streak, classic.best_streak) == (1, 4)
    assert (hilo.low, hilo.high, hilo.best_score, hilo.streak) == (-5, 1000, None, 1)
    assert (expert.best_score, expert.streak) == (855, 0), "second place breaks a streak"


async def test_a_loss_that_is_counted_late_splits_the_streak_around_it(store, records):
    await store.count(played(1, {"ana": [1, 1, 1]}), played(3, {"ana": [1, 1]}))
    await store.count(played(2, {"ana": [0]}))
    (bests,) = (await records.profile("ana", None)).bests
    assert (bests.streak, bests.best_streak) == (2, 3)


async def test_order_and_repetition_change_nothing(store, records):
    games = season(25)
    await store.count(*games)
    in_order = await all_records(records)
    await store.count(*random.Random(2).sample(games * 2, 50), generation=1)
    await store.shards.ask(keys.RECORDS, ("HSET", GENERATIONS, "live", 1))
    assert await all_records(records) == in_order
    assert in_order[0].matches == sum(bool(counted_rounds(game.state, "ana")) for game in games) > 5


async def test_steady_skill_outranks_one_lucky_guess(store, records):
    await store.count(
        played(1, {"lucky": [1]}),
        played(2, {"streaky": [1, 1, 0, 6, 7]}),
        played(3, {"steady": [4] * 15}),
        played(4, {Player("bot", "Bot", bot=True): [3] * 5}),
    )
    assert await leaders(records) == [(1, "Steady", 5.0, 15), (2, "Streaky", 7.0, 5)]
    assert await leaders(records, bots=True) == [(1, "Bot", 5.5, 5)]


async def test_only_comparable_rounds_are_ranked_and_today_is_today(store, records):
    await store.count(
        played(1, {"ana": [1] * 5}, assist=True),
        played(2, {"ana": [1] * 5}, format="sprint"),
        played(3, {"bob": [2] * 5}, now=START - DAY_MS),
        played(4, {"cat": [2] * 5}),
    )
    assert await leaders(records) == [(1, "Bob", 5.0, 5), (1, "Cat", 5.0, 5)]
    assert await leaders(records, "today") == [(1, "Cat", 5.0, 5)]


async def test_a_history_pages_and_shows_unlisted_codes_to_its_player_alone(store, records):
    games = [played(number, {"ana": [2]}, public=number == 24) for number in range(25)]
    await store.count(*games)
    first = await records.profile("ana", None, own=True)
    second = await records.profile("ana", first.more, own=True)
    codes = [game.code for game in reversed(games)]
    assert [line.match for line in first.history + second.history] == codes
    assert second.more is None
    shown = encode(await records.profile("ana", None)).decode()
    assert [code for code in codes if code in shown] == codes[:1]


async def test_a_match_counts_once_wherever_its_node_died(store, records):
    never_counted, half_counted = played(1, {"ana": [2]}), played(2, {"ana": [3]})
    await store.add(never_counted, half_counted)
    await store.count(half_counted)
    await store.project()
    (bests,) = (await records.profile("ana", None)).bests
    assert bests.spread == ((2, 1), (3, 1))
    assert await store.indexes.due("outbox", 2**50) == []


async def test_only_rounds_played_alone_are_ranked(store, records):
    await store.count(played(1, {"ana": [5] * 5, "bob": [1] * 5}), played(2, {"ana": [4] * 5}))
    assert await leaders(records) == [(1, "Ana", 6.0, 5)]
    assert (await records.profile("bob", None)).bests[0].found == 5


async def test_a_game_that_a_second_tab_hosts_is_ranked_only_in_revision_2(store, records):
    hosted = table("tab", "bob", seat=False, rounds=5)
    for _ in range(5):
        hosted.guess("bob", 37)
    game = table("tab", "ana", seat=False, rounds=5, revision=2)
    for round in range(1, 6):
        game.guess("ana", 1)
        game.send("tab", c.EndRound(game.code, round))
    await store.count(hosted, game)
    assert await leaders(records) == [(1, "Ana", 11.5, 5)]


async def test_a_match_of_the_first_revision_counts_as_it_always_did(store, records):
    race = played(1, {"ana": [5] * 5, "bob": [1] * 5}, revision=1)
    stopped = table("cat", "dan", rounds=5, revision=1)
    for round in range(1, 6):
        stopped.send("cat", c.EndRound(stopped.code, round))
    await store.count(race, stopped, played(2, {"bob": [0]}, revision=1))
    assert await leaders(records) == [
        (1, "Bob", 60 / 11, 6),
        (2, "Ana", 6.5, 5),
        (3, "Cat", 11.5, 5),
    ]


@pytest.mark.parametrize(
    ("guesses", "shown"), [([3, 3, 3, 3, 4, 4], "5.45"), ([5] * 6 + [4] * 5, "5.63")]
)
async def test_a_rating_is_rounded_once_and_a_half_goes_up(store, records, guesses, shown):
    await store.count(played(1, {"ana": guesses}))
    board = await records.leaderboard("classic", "all", False)
    assert board.leaders[0].rating == (sum(guesses) + 40) / (len(guesses) + 5)
    assert f" {shown} " in leaderboard_text(board)


async def test_a_player_below_the_leaders_or_not_yet_listed_has_a_rating_too(store, records):
    ahead = [played(number, {f"p{number}": [2] * 5}) for number in range(22)]
    level = [played(30, {"ana": [3, 3, 3, 3, 4, 4]}), played(31, {"cat": [4, 4, 3, 3, 3, 3]})]
    await store.count(*ahead, *level, played(32, {"bob": [1, 1]}))
    board = await records.leaderboard("classic", "today", False, "ana")
    assert "ana" not in [row.player for row in board.leaders]
    assert board.own == Rating("classic", 60 / 11, 6, ranked=24, rank=23)
    assert "You: place 23 of 24, rating 5.45 over 6 rounds" in leaderboard_text(board)
    assert (await records.profile("cat", None)).ratings == (board.own,)
    assert (await records.profile("bob", None)).ratings == (Rating("classic", 6, 2, 24, None, 3),)
    assert (await records.leaderboard("hilo", "all", False, "ana")).own is None


@pytest.mark.parametrize("mode", ["classic", "reverse"])
@pytest.mark.parametrize("ending", ["walks away", "leaves", "resigns", "runs out of time"])
async def test_a_solo_game_with_no_counted_guess_counts_for_nothing(store, records, mode, ending):
    await store.count(played(-9, {"ana": [2] * 5}))
    before = await all_records(records)
    game = table(mode=mode, round_seconds=60 * (ending == "runs out of time"))
    assert game.refusal("ana", c.Guess, 1, 500)
    if ending == "leaves":
        game.do("ana", c.Leave)
    if ending == "resigns":
        game.do("ana", c.Resign, 1)
    game.wait(DAY_MS)
    await store.count(game)
    assert await all_records(records) == before


async def test_a_forgotten_game_is_a_loss_as_of_its_last_guess(store, records):
    forgotten = table(rounds=3)
    forgotten.guess("ana", 37)
    forgotten.now += 90_000
    forgotten.guess("ana", 50)
    forgotten.wait(DAY_MS)
    between, after = played(1, {"ana": [1]}), played(2, {"ana": [1, 1, 1]})
    await store.count(between, after, forgotten)
    (bests,) = (await records.profile("ana", None)).bests
    assert (bests.rounds, bests.streak, bests.best_streak) == (6, 3, 3)
    assert await leaders(records, "today") == [(1, "Ana", 60 / 11, 6)]


async def test_a_name_that_a_host_gave_stays_in_that_match(store, records):
    game = table("eve", "ana", "bob", round_seconds=0)
    game.now += DAY_MS // 2
    for player in ("ana", "bob"):
        game.send("eve", c.Rename(game.code, "I am a loser", player))
    game.send("eve", c.EndRound(game.code, 1))
    await store.count(game, played(1, {"ana": [3]}))
    assert (await records.profile("ana", None)).name == "Ana"
    assert (await records.profile("bob", None)).name == made_up_name("bob")


async def test_a_host_who_did_not_play_finds_the_match_in_their_history(store, records):
    game = table("teacher", "ana", seat=False)
    game.guess("ana", 37)
    await store.count(game)
    profile = await records.profile("teacher", None, own=True)
    assert [(line.match, line.hosted) for line in profile.history] == [(game.code, True)]
    assert profile.bests == ()


async def test_today_counts_each_match_and_each_player_once_and_no_host(store, records):
    hosted = table("teacher", "ana", seat=False)
    hosted.guess("ana", 37)
    duel, old = played(1, {"ana": [2], "bob": [3]}), played(2, {"bob": [2]}, now=START - DAY_MS)
    await store.count(hosted, duel, old, duel)
    assert await records.today() == (2, 2)


async def test_a_round_that_a_rival_cut_short_is_no_failure_and_leaving_ends_a_streak(
    store, records
):
    game = table("ana", "bob", format="sprint", first_to=5, countdown_seconds=1)
    for finder, loser in [("ana", "bob"), ("bob", "ana"), ("bob", "ana")]:
        game.wait(1000)
        game.guess(loser, 50)
        game.guess(finder, 37)
    game.do("bob", c.Leave)
    await store.count(game)
    ana, bob = [await records.profile(player, None) for player in ("ana", "bob")]
    assert [(it.rounds, it.found, it.streak) for it in (*ana.bests, *bob.bests)] == [
        (1, 1, 1),
        (2, 2, 0),
    ]
    assert [(line.won, line.rank) for line in (*ana.history, *bob.history)] == [
        (True, 1),
        (False, 2),
    ]


@pytest.mark.parametrize("stored_by", ["0.2", "today"])
async def test_the_most_played_ranges_and_every_rating_are_shown(store, records, stored_by):
    rare = [played(n, {"ana": [2, 2]}, mode="both", high=1000 + n) for n in range(MOST_BESTS)]
    await store.count(*rare, played(200, {"ana": [3] * 5}, mode="hilo"), played(201, {"ana": [4]}))
    if stored_by == "0.2":
        ranges, boards = (RecordKeys(0).of_player("ana", part) for part in ("ranges", "boards"))
        listed = await store.shards.ask(keys.RECORDS, ("ZRANGE", ranges, 0, -1))
        await store.shards.ask(keys.RECORDS, ("SADD", boards, *listed))
        await store.shards.ask(keys.RECORDS, ("DEL", ranges))
    profile = await records.profile("ana", None)
    assert [bests.rounds for bests in profile.bests] == [5] + [2] * (MOST_BESTS - 1)
    assert [rating.mode for rating in profile.ratings] == ["hilo", "classic"]
