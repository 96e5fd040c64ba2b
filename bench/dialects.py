"""Each peer's wire format, as far as the game needs it. All carry hotcold's events."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from urllib.parse import urlsplit

from msgspec import Raw, Struct, json, msgpack
from websockets.frames import Opcode

from hotcold_clients.load.meter import Meter
from hotcold_clients.load.websocket import WebSocket
from hotcold_protocol.wire.codec import decode_event
from hotcold_protocol.wire.events import Event


class Entry(Struct):
    """Asks for a seat in a match, which is made if it is new. With no `player`, only to watch."""

    code: str
    seats: int
    high: int
    player: str | None


class Dialect(ABC):
    """One socket to a peer."""

    def __init__(self, entry: Entry, meter: Meter, on_event: Callable[[Event], None]) -> None:
        self.socket = WebSocket(self._read, meter.problem)
        self._entry, self._meter, self._on_event = entry, meter, on_event
        self._joined = asyncio.Event()

    async def join(self, url: str) -> None:
        async with asyncio.timeout(self._meter.patience):
            await self._connect(url.replace("http", "ws", 1))
            await self._joined.wait()

    @abstractmethod
    def guess(self, match: str, round: int, value: int) -> None: ...

    @abstractmethod
    async def _connect(self, url: str) -> None: ...

    @abstractmethod
    def _read(self, frame: bytes) -> None: ...

    def _unexpected(self, frame: bytes) -> None:
        self._meter.problem(f"A peer sent {frame[:100]!r}.")


class Floor(Dialect):
    def guess(self, match: str, round: int, value: int) -> None:
        self.socket.send(b'{"round":%d,"value":%d}' % (round, value))

    async def _connect(self, url: str) -> None:
        await self.socket.open(url)
        self.socket.send(json.encode(self._entry))

    def _read(self, frame: bytes) -> None:
        if frame == b"joined":
            self._joined.set()
        else:
            self._on_event(decode_event(frame))


_JOIN_ROOM, _ROOM_DATA = b"\x0a", b"\x0d"
_GUESS, _EVENT = (_ROOM_DATA + msgpack.encode(name) for name in ("guess", "event"))
# Not strict, because Colyseus packs a number above 32 bits, such as a time, as a float.
_unpack_event = msgpack.Decoder[Event](Event, strict=False).decode


class Colyseus(Dialect):
    """A seat is reserved over HTTP. A frame is a code byte, a name and MessagePack."""

    def guess(self, match: str, round: int, value: int) -> None:
        self.socket.send(_GUESS + msgpack.encode({"round": round, "value": value}), Opcode.BINARY)

    async def _connect(self, url: str) -> None:
        parts, body = urlsplit(url), json.encode(self._entry)
        reader, writer = await asyncio.open_connection(parts.hostname, parts.port)
        writer.write(
            f"POST /matchmake/joinOrCreate/hilo HTTP/1.1\r\nHost: {parts.netloc}\r\n"
            "Content-Type: application/json\r\nConnection: close\r\n"
            f"Content-Length: {len(body)}\r\n\r\n".encode()
            + body
        )
        seat = json.decode((await reader.read()).partition(b"\r\n\r\n")[2])
        writer.close()
        await self.socket.open(url + "/{processId}/{roomId}?sessionId={sessionId}".format(**seat))

    def _read(self, frame: bytes) -> None:
        if frame.startswith(_EVENT):
            self._on_event(_unpack_event(frame[len(_EVENT) :]))
        elif frame.startswith(_JOIN_ROOM):
            self.socket.send(_JOIN_ROOM, Opcode.BINARY)
            self._joined.set()
        else:
            self._unexpected(frame)


_ENGINE_OPEN, _ENGINE_PING, _ENGINE_PONG = b"0", b"2", b"3"
_CONNECT, _EMIT, _ACK = b"40", b"42", b"43"
_decode_emit = json.Decoder(list[Raw]).decode


class SocketIo(Dialect):
    """Socket.IO 5 on Engine.IO 4, with no polling."""

    namespace = b""

    def guess(self, match: str, round: int, value: int) -> None:
        self._emit("guess", {"round": round, "value": value})

    async def _connect(self, url: str) -> None:
        await self.socket.open(f"{url}/socket.io/?EIO=4&transport=websocket")

    def _emit(self, *message: object, ack: bytes = b"") -> None:
        self.socket.send(_EMIT + self.namespace + ack + json.encode(message))

    def _enter(self) -> None:
        self._emit("join", self._entry, ack=b"1")

    def _heard(self, message: list[Raw]) -> None:
        self._on_event(decode_event(message[1]))

    def _read(self, frame: bytes) -> None:
        if frame.startswith(_EMIT):
            self._heard(_decode_emit(frame[len(_EMIT + self.namespace) :]))
        elif frame == _ENGINE_PING:
            self.socket.send(_ENGINE_PONG)
        elif frame.startswith(_ENGINE_OPEN):
            self.socket.send(_CONNECT + self.namespace)
        elif frame.startswith(_CONNECT):
            self._enter()
        elif frame.startswith(_ACK):
            self._joined.set()
        else:
            self._unexpected(frame)


class _View(Struct):
    events: list[Event]


class _State(Struct):
    G: _View


class _Sync(Struct):
    state: _State


class BoardgameIo(SocketIo):
    """The game's name is the namespace, and each move is answered by the player's view."""

    namespace = b"/hilo,"

    def guess(self, match: str, round: int, value: int) -> None:
        player = self._entry.player
        move = {"type": "guess", "args": [round, value], "playerID": player}
        self._emit("update", {"type": "MAKE_MOVE", "payload": move}, 0, self._entry.code, player)

    def _enter(self) -> None:
        self._emit("sync", self._entry.code, self._entry.player, None, self._entry.seats)

    def _heard(self, message: list[Raw]) -> None:
        name = bytes(message[0])
        if name == b'"update"':
            state = json.decode(message[2], type=_State)
        elif name == b'"sync"':
            state = json.decode(message[2], type=_Sync).state
            self._joined.set()
        else:
            return
        for event in state.G.events:
            self._on_event(event)


DIALECTS: dict[str, type[Dialect]] = {
    "colyseus": Colyseus,
    "boardgame.io": BoardgameIo,
    "python-socketio": SocketIo,
    "websockets": Floor,
}
