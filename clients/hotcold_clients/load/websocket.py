"""The client's half of a WebSocket, with no task and no queue.

The generator often shares its cores with the server, so a frame costs one slice and one call.
"""

import asyncio
from collections.abc import Callable
from typing import cast
from urllib.parse import urlsplit

from websockets.frames import CloseCode, Frame, Opcode
from websockets.utils import accept_key, generate_key

_FINAL = 0x80
_WHOLE_MESSAGES = (_FINAL | Opcode.TEXT, _FINAL | Opcode.BINARY)


class WebSocket(asyncio.Protocol):
    """Calls `on_message` for each message, and `on_lost` if the other side ends the socket."""

    transport: asyncio.Transport

    def __init__(self, on_message: Callable[[bytes], None], on_lost: Callable[[str], None]) -> None:
        self.is_open = False
        self._on_message = on_message
        self._on_lost = on_lost
        self._unread = b""
        self._fragments = b""
        self._key = generate_key()
        self._upgraded: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def open(self, url: str) -> None:
        parts = urlsplit(url)
        secure = parts.scheme == "wss"
        port = parts.port or (443 if secure else 80)
        loop = asyncio.get_running_loop()
        await loop.create_connection(lambda: self, parts.hostname or "", port, ssl=secure or None)
        await self.upgrade(url)

    async def upgrade(self, url: str) -> None:
        """The handshake, on a connection that is already made."""
        parts = urlsplit(url)
        target = parts.path + (f"?{parts.query}" if parts.query else "")
        self.transport.write(
            f"GET {target or '/'} HTTP/1.1\r\nHost: {parts.netloc}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Key: {self._key}\r\nSec-WebSocket-Version: 13\r\n\r\n".encode()
        )
        try:
            await self._upgraded
        except BaseException:
            self.transport.abort()
            raise

    def send(self, payload: bytes, opcode: Opcode = Opcode.TEXT) -> None:
        if self.is_open and not self.transport.is_closing():
            self.transport.write(Frame(opcode, payload).serialize(mask=True))

    def close(self) -> None:
        if self.is_open:
            self.send(CloseCode.NORMAL_CLOSURE.to_bytes(2), Opcode.CLOSE)
            self.is_open = False
            self.transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        if not self._upgraded.done():
            self._upgraded.set_exception(ConnectionError("it closed the connection"))
        elif self.is_open:
            self.is_open = False
            self._on_lost("A socket broke.")

    def data_received(self, data: bytes) -> None:
        data = self._unread + data
        at = 0 if self._upgraded.done() else self._read_response(data)
        size = len(data)
        while self.is_open and size - at >= 2:
            start, length = at + 2, data[at + 1]
            if length >= 126:
                start += 2 if length == 126 else 8
                length = int.from_bytes(data[at + 2 : start])
            if start + length > size:
                break
            head, at = data[at], start + length
            if head in _WHOLE_MESSAGES:
                self._on_message(data[start:at])
            else:
                self._rare_frame(head, data[start:at])
        self._unread = data[at:]

    def _read_response(self, data: bytes) -> int:
        """Where the frames begin, once the handshake's answer is whole."""
        response, ended, _ = data.partition(b"\r\n\r\n")
        if not ended:
            return 0
        if accept_key(self._key).encode() in response:
            self.is_open = True
            self._upgraded.set_result(None)
        else:
            status = response.partition(b"\r\n")[0][:80].decode(errors="replace")
            self._upgraded.set_exception(ConnectionError(f"it answered {status}"))
        return len(response) + len(ended)

    def _rare_frame(self, head: int, payload: bytes) -> None:
        opcode = head & 0x0F
        if opcode == Opcode.PING:
            self.send(payload, Opcode.PONG)
        elif opcode == Opcode.CLOSE:
            self.close()
            self._on_lost(f"The server closed a socket with code {int.from_bytes(payload[:2])}.")
        elif opcode != Opcode.PONG:
            self._fragments += payload
            if head & _FINAL:
                message, self._fragments = self._fragments, b""
                self._on_message(message)
