import random

import pytest

from hotcold_protocol.rules.clock import DAY_MS
from hotcold_protocol.rules.names import made_up_name
from hotcold_protocol.rules.state import Player
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from hotcold_server.records.entries import GENERATIONS
from hotcold_server.records.projector import Projector, count
from hotcold_server.records.queries import Records
from hotcold_server.store import keys
from hotcold_server.tasks import Tasks
from tests.support.games import START, table
from tests.support.nodes import store_game
from tests.support.seasons import all_records, played, season


@pytest.fixture
def records(log):
    return Records(log.shards, lambda: START)


async def count_games(log, *games, generation=0):
    await count(log.shards, [game.state for game in games], [generation])


async def leaders(records, period="all", bots=False):
    board = await records.leaderboard("classic", period, bots)
    return [(row.rank, row.name, row.rating, row.rounds) for row in board.leaders]


async def test_bests_are_kept_for_each_mode_and_range(log, records):
    await count_games(
        log,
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


async def test_a_loss_that_is_counted_late_splits_the_streak_around_it(log, records):
    await count_games(log, played(1, {"ana": [1, 1, 1]}), played(3, {"ana": [1, 1]}))
    await count_games(log, played(2, {"ana": [0]}))
    (bests,) = (await records.profile("ana", None)).bests
    assert (bests.streak, bests.best_streak) == (2, 3)


async def test_order_and_repetition_change_nothing(log, records):
    games = season(25)
    await count_games(log, *games)
    in_order = await all_records(records)
    await count_games(log, *random.Random(2).sample(games * 2, 50), generation=1)
    await log.shards.ask(keys.RECORDS, ("HSET", GENERATIONS, "live", 1))
    assert await all_records(records) == in_order
    assert in_order[0].matches == sum("ana" in game.state.seats for game in games)


async def test_steady_skill_outranks_one_lucky_guess(log, records):
    await count_games(
        log,
        played(1, {"lucky": [1]}),
        played(2, {"streaky": [1, 1, 0, 6, 7]}),
        played(3, {"steady": [4] * 15}),
        played(4, {Player("bot", "Bot", bot=True): [3] * 5}),
    )
    assert await leaders(records) == [(1, "Steady", 5.0, 15), (2, "Streaky", 7.0, 5)]
    assert await leaders(records, bots=True) == [(1, "Bot", 5.5, 5)]


async def test_only_comparable_rounds_are_ranked_and_today_is_today(log, records):
    await count_games(
        log,
        played(1, {"ana": [1] * 5}, assist=True),
        played(2, {"ana": [1] * 5}, format="sprint"),
        played(3, {"bob": [2] * 5}, now=START - DAY_MS),
        played(4, {"cat": [2] * 5}),
    )
    assert await leaders(records) == [(1, "Bob", 5.0, 5), (1, "Cat", 5.0, 5)]
    assert await leaders(records, "today") == [(1, "Cat", 5.0, 5)]


async def test_a_history_pages_and_shows_unlisted_codes_to_its_player_alone(log, records):
    games = [played(number, {"ana": [2]}, public=number == 24) for number in range(25)]
    await count_games(log, *games)
    first = await records.profile("ana", None, own=True)
    second = await records.profile("ana", first.more, own=True)
    codes = [game.code for game in reversed(games)]
    assert [line.match for line in first.history + second.history] == codes
    assert second.more is None
    shown = encode(await records.profile("ana", None)).decode()
    assert [code for code in codes if code in shown] == codes[:1]


async def test_a_match_counts_once_wherever_its_node_died(log, records):
    never_counted, half_counted = played(1, {"ana": [2]}), played(2, {"ana": [3]})
    for game in (never_counted, half_counted):
        await store_game(log, game)
    await count_games(log, half_counted)
    await Projector(log, lambda: START + DAY_MS, Tasks()).sweep()
    (bests,) = (await records.profile("ana", None)).bests
    assert bests.spread == ((2, 1), (3, 1))
    assert await log.due("outbox", 2**50) == []


async def test_a_round_that_was_stopped_counts_against_its_host_alone(log, records):
    game = table("ana", "bob", rounds=5)
    for round in range(1, 6):
        game.send("ana", c.EndRound(game.code, round))
    await count_games(log, game)
    assert await leaders(records) == [(1, "Ana", 11.5, 5)]


async def test_a_name_that_a_host_gave_stays_in_that_match(log, records):
    game = table("eve", "ana", "bob", round_seconds=0)
    game.now += DAY_MS // 2
    for player in ("ana", "bob"):
        game.send("eve", c.Rename(game.code, "I am a loser", player))
    game.send("eve", c.EndRound(game.code, 1))
    await count_games(log, game, played(1, {"ana": [3]}))
    assert (await records.profile("ana", None)).name == "Ana"
    assert (await records.profile("bob", None)).name == made_up_name("bob")


async def test_a_host_who_did_not_play_finds_the_match_in_their_history(log, records):
    game = table("teacher", "ana", seat=False)
    game.guess("ana", 37)
    await count_games(log, game)
    profile = await records.profile("teacher", None, own=True)
    assert [(line.match, line.hosted) for line in profile.history] == [(game.code, True)]
    assert profile.bests == ()
