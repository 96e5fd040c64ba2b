"""python-socketio on uvicorn, with its Redis manager. A guess is appended before it is told."""

import asyncio
import socket
import sys
from typing import Any

import socketio  # type: ignore[import-not-found]
import uvicorn  # type: ignore[import-not-found]
from msgspec.json import encode
from redis.asyncio import Redis

from bench.peers.game import Match

# redis-py raises an error at 100 connections unless told otherwise.
POOL = 2000

store = Redis.from_url(sys.argv[1], max_connections=POOL)
manager = socketio.AsyncRedisManager(sys.argv[1], redis_options={"max_connections": POOL})
server = socketio.AsyncServer(async_mode="asgi", client_manager=manager)
matches: dict[str, tuple[Match, asyncio.Lock]] = {}
seats: dict[str, tuple[str, str]] = {}


async def join(sid: str, asked: dict[str, Any]) -> None:
    code, player = seats[sid] = asked["code"], asked["player"]
    fresh = Match(code, asked["seats"], asked["high"]), asyncio.Lock()
    match, _ = matches.setdefault(code, fresh)
    await server.enter_room(sid, code)
    for event in match.sit(player) if player else ():
        await server.emit("event", event, to=code)


async def guess(sid: str, asked: dict[str, int]) -> None:
    code, player = seats[sid]
    match, in_order = matches[code]
    async with in_order:
        clue, progress, after = match.guess(player, **asked)
        await store.xadd(f"log:{code}", {"events": encode([clue, *after])})
        # The guesser is on this node, so their clue need not go through Redis.
        await server.emit("event", clue, to=sid, ignore_queue=True)
        await server.emit("event", progress, to=code, skip_sid=sid)
        for event in after:
            await server.emit("event", event, to=code)


server.on("join", join)
server.on("guess", guess)
listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
config = uvicorn.Config(socketio.ASGIApp(server), log_level="warning", ws_per_message_deflate=False)
uvicorn.Server(config).run(sockets=[listener])
