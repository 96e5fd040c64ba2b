"""A server that uses a word unknown here, played by a script on loopback."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from websockets.asyncio.server import serve

from hotcold_protocol.client import Refusal, connect
from hotcold_protocol.wire import commands as c
from hotcold_protocol.wire.codec import encode
from tests.clients.bots.programs import finished, hotcold
from tests.support.games import CODE, table

PROFILE = {"player": "ana", "bot": False, "matches": 1, "history": []}
PROFILE |= {"daily_streak": 0, "best_daily_streak": 0}
PROFILE["bests"] = [{"mode": "turbo"}]


def log_with(known="", unknown=""):
    """A finished solo game, with one word replaced."""
    game = table("ana")
    game.guess("ana", 50, 37)
    text = b"\n".join(map(encode, game.seen_by("ana"))).decode()
    assert known in text
    return text.replace(known, unknown).splitlines()


@asynccontextmanager
async def newer_server(log, live=(), reply=None):
    """Sends `log` to a subscriber, `live` for a guess, and `reply` to `get_stats`."""
    asked = []

    async def handle(socket):
        async for frame in socket:
            command = json.loads(frame)
            asked.append(command["type"])
            answer = {"type": "ok", "match": CODE}
            if command["type"] == "hello":
                answer = {"type": "welcome", "player": "ana", "token": "t" * 16, "name": "Ana"}
                answer["protocol"] = 1
            elif command["type"] == "get_stats":
                answer = reply or {"type": "ok", "profile": PROFILE}
            for event in {"watch": log, "create": log, "guess": live}.get(command["type"], ()):
                await socket.send(event)
            await socket.send(json.dumps(answer | {"re": command.get("id")}))

    def route(connection, request):
        if request.path.endswith("/events"):
            return connection.respond(200, "\n".join(log))
        if request.path.startswith("/api/"):
            return connection.respond(200, json.dumps({"mode": "turbo", **PROFILE}))
        return None

    async with serve(handle, "127.0.0.1", 0, process_request=route) as server:
        yield f"127.0.0.1:{server.sockets[0].getsockname()[1]}", asked


@pytest.mark.parametrize(
    ("known", "unknown"),
    [
        ('"classic"', '"turbo"'),
        ('"duel"', '"relay"'),
        ('"progress"', '"hints"'),
        ('"version":1', '"version":1,"kind":"league"'),
        ('"name":"Ana"', '"name":"Ana","level":"master"'),
        ('"playing"', '"paused"'),
        ('"warm"', '"tepid"'),
        ('"completed"', '"voided"'),
    ],
)
async def test_a_log_with_an_unknown_word_fails_only_its_own_request(known, unknown):
    async with newer_server(log_with(known, unknown)) as (url, asked), connect(url) as client:
        for subscribing in (client.watch(CODE), client.create()):
            with pytest.raises(Refusal, match="update your client") as refused:
                await subscribing
            assert (refused.value.code, asked[-1]) == ("outdated", "unwatch")
        await client.request(c.Ping())


async def test_a_live_event_with_an_unknown_word_ends_every_wait():
    log = log_with('"playing"', '"paused"')
    async with newer_server(log[:3], log[3:]) as (url, _), connect(url) as client:
        game = await client.watch(CODE)
        waits = game.until(lambda state: state.ended), game.guess(50), game.resign()
        for outcome in await asyncio.gather(*waits, return_exceptions=True):
            assert "update your client" in str(outcome)
        assert len(game.events) == 3


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        (None, "update your client"),
        ({"type": "stats_page"}, "update your client"),
        ({"type": "ok", "profile": 7}, "cannot be read"),
    ],
)
async def test_a_reply_that_cannot_be_read_fails_its_request(reply, says):
    async with newer_server([], reply=reply) as (url, _), connect(url) as client:
        with pytest.raises(Refusal, match=says):
            await client.request(c.GetStats())


async def test_a_reply_larger_than_any_review_is_read():
    reply = {"type": "ok", "qr": ["0" * 2**25]}
    async with newer_server([], reply=reply) as (url, _), connect(url) as client:
        assert len((await client.request(c.GetStats())).qr[0]) == 2**25


async def test_each_command_says_so_in_one_line_and_takes_no_seat():
    by_code = [(verb, CODE) for verb in ("play", "watch", "replay", "bot", "verify", "review")]
    others = [("play", "--daily"), ("stats",), ("stats", "0" * 20), ("leaderboard",)]
    async with newer_server(log_with('"classic"', '"turbo"')) as (url, asked):
        for words in by_code + others:
            status, out, errors = await finished(await hotcold(*words, "--server", url))
            assert (status, out, errors.count("\n")) == (1, "", 1), (words, errors)
            assert "update your client" in errors
        assert "join" not in asked
