import asyncio
import json

import pytest
from websockets.asyncio.server import serve

from hotcold_protocol.client import Disconnected, Refusal, connect
from hotcold_protocol.client.session import SUBSCRIPTIONS
from hotcold_protocol.rules.game.ranges import middle
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.events import UnknownEvent
from hotcold_server import limits
from tests.support.games import CODE, table
from tests.support.processes import free_port


async def halve(game):
    async for turn in game.turns():
        await game.guess(middle(turn.possible))


def cut_every_socket(rig):
    for link in list(rig.node.connections.open):
        link.transport.abort()


async def test_a_race_is_played_and_a_rivals_clues_come_whole_afterwards(rig):
    async with connect(rig.url, name="Ana") as ana, connect(rig.url) as bob:
        hosted = await ana.create(seats=2, rounds=2, countdown_seconds=0)
        joined = await bob.join(hosted.link)
        await asyncio.gather(halve(hosted), halve(joined))
        await hosted.until(lambda state: None not in state.round.hunts[bob.player].values)
        assert [json.loads(encode(event)) for event in hosted.events] == await rig.export(
            hosted.code
        )
        assert [event.seq async for event in hosted] == list(range(1, 21))


async def test_a_refusal_is_raised_and_a_repeat_gives_the_earlier_clue(rig):
    async with connect(rig.url) as ana:
        game = await ana.create()
        assert await game.guess(50) == await game.guess(50)
        with pytest.raises(Refusal, match="outside the range") as refused:
            await game.guess(0)
        assert refused.value.code == "out_of_range"


async def test_a_guess_for_a_turn_that_has_passed_is_not_spent_in_the_next_round(rig):
    async with connect(rig.url) as ana, connect(rig.url) as bob:
        slow = await ana.create(seats=2, rounds=2, format="sprint", countdown_seconds=0)
        quick = await bob.join(slow.code)
        async for _ in slow.turns():
            await quick.guess(37)
            assert await slow.guess(50) is None
        assert all(not round.hunts[ana.player].clues for round in slow.state.rounds)


async def test_reverse_is_answered_to_its_end(rig):
    async with connect(rig.url) as ana:
        game = await ana.create(mode="reverse")
        for direction in ("too_high", "too_low", "correct"):
            await game.answer(direction)
        assert [question.value for question in game.state.round.questions] == [50, 25, 37]


async def test_a_guess_across_a_broken_socket_counts_once(rig):
    async with connect(rig.url) as ana:
        game = await ana.create()
        cut_every_socket(rig)
        assert (await game.guess(50)).guesses == 1
        cut_every_socket(rig)
        await halve(game)
        assert game.state.round.hunts[ana.player].values == (50, 25, 37)


async def test_no_server_and_a_server_that_stays_away_are_disconnected(rig):
    with pytest.raises(Disconnected, match="Cannot reach"):
        async with connect(f"127.0.0.1:{free_port()}"):
            pass
    async with connect(rig.url, patience=1) as ana:
        game = await ana.create()
        await rig.node.stop()
        with pytest.raises(Disconnected, match=r"has not come back.*nothing answers there"):
            await game.until(lambda state: state.ended)


async def test_the_library_carries_on_past_what_a_newer_server_sends():
    game = table()
    game.guess("ana", 37)
    log = [json.loads(encode(event)) | {"mood": "fine"} for event in game.seen_by(None)]
    log.insert(3, {"type": "confetti_thrown", "match": CODE, "at": log[0]["at"]})

    async def newer_server(socket):
        await socket.recv()
        await socket.send('{"type":"motd"}')
        await socket.send('{"type":"welcome","player":"p","token":"t","name":"n","protocol":1}')
        asked = json.loads(await socket.recv())
        for seq, event in enumerate(log, start=1):
            await socket.send(json.dumps(event | {"seq": seq}))
        await socket.send(json.dumps({"type": "ok", "re": asked["id"], "match": CODE}))
        asked = json.loads(await socket.recv())
        error = {"type": "error", "re": asked["id"], "code": "too_sunny", "message": "Not today."}
        await socket.send(json.dumps(error))
        await socket.wait_closed()

    async with (
        serve(newer_server, "127.0.0.1", 0) as server,
        connect(f"127.0.0.1:{server.sockets[0].getsockname()[1]}") as client,
    ):
        watched = await client.watch(CODE)
        assert isinstance(watched.events[3], UnknownEvent)
        assert (watched.state.seq, watched.state.ended.winners) == (7, ("ana",))
        with pytest.raises(Refusal, match="Not today"):
            await watched.leave()


async def finished(client):
    game = await client.create()
    await game.guess(37)
    await game.until(lambda state: state.ended)
    return game


async def test_matches_are_played_and_watched_one_after_another_without_end(rig):
    assert SUBSCRIPTIONS == limits.SUBSCRIPTIONS
    async with connect(rig.url) as ana, connect(rig.url) as fan:
        games = [await finished(ana) for _ in range(SUBSCRIPTIONS + 3)]
        for game in games:
            assert (await fan.watch(game.code)).state.ended
        for way in (ana.daily(), ana.quick("easy"), ana.rematch(games[0])):
            assert not (await way).state.ended
        assert [event.seq async for event in games[1]][-1] == games[1].state.ended.seq
        with pytest.raises(Refusal, match="gave up its subscription"):
            await games[1].until(lambda state: state.next)


async def test_many_matches_opened_at_once_take_the_places_of_finished_ones(rig):
    async with connect(rig.url) as ana:
        for _ in range(3):
            await asyncio.gather(*(finished(ana) for _ in range(SUBSCRIPTIONS)))


async def test_the_rematch_of_the_latest_finished_match_is_still_heard(rig):
    async with connect(rig.url) as ana, connect(rig.url) as bob:
        race = await ana.create(seats=2, countdown_seconds=0)
        for _ in range(SUBSCRIPTIONS - 1):
            await finished(ana)
        rig.ahead_ms += 1000
        joined = await bob.join(race.code)
        await asyncio.gather(halve(race), halve(joined))
        for _ in range(SUBSCRIPTIONS - 1):
            await ana.create()
        rematch = await bob.rematch(joined)
        assert (await race.until(lambda state: state.next)).next == rematch.code


async def test_unfinished_matches_keep_their_subscriptions(rig):
    async with connect(rig.url) as ana:
        games = [await ana.create() for _ in range(SUBSCRIPTIONS)]
        with pytest.raises(Refusal, match="Unwatch one first"):
            await ana.create()
        assert (await games[0].guess(37)).status == "found"
