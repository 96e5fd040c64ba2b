"""The floor: websockets and a dictionary, with no store and no limit on a slow reader."""

from collections import defaultdict

import uvloop
from msgspec.json import decode, encode
from websockets.asyncio.server import ServerConnection, broadcast, serve

from bench.peers.game import Match

matches: dict[str, Match] = {}
rooms: dict[str, set[ServerConnection]] = defaultdict(set)


async def play(socket: ServerConnection) -> None:
    asked = decode(await socket.recv())
    code, player = asked["code"], asked["player"]
    match = matches.setdefault(code, Match(code, asked["seats"], asked["high"]))
    room = rooms[code]
    room.add(socket)
    try:
        await socket.send("joined")
        for event in match.sit(player) if player else ():
            broadcast(room, encode(event).decode())
        async for frame in socket:
            clue, progress, after = match.guess(player, **decode(frame))
            broadcast([socket], encode(clue).decode())
            broadcast(room - {socket}, encode(progress).decode())
            for event in after:
                broadcast(room, encode(event).decode())
    finally:
        room.remove(socket)


async def main() -> None:
    async with serve(play, "127.0.0.1", 0, compression=None) as server:
        print(f"http://127.0.0.1:{next(iter(server.sockets)).getsockname()[1]}", flush=True)
        await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(main())
