"""One TCP connection: an HTTP request, and if that asks for it, a WebSocket.

websockets does the handshake and reads all but the plainest frames, through its sans-I/O layer.
There is no task, queue or timer for a socket: what it is sent in one turn leaves in one write.
"""

import asyncio
from collections.abc import Callable
from http import HTTPStatus
from typing import TYPE_CHECKING, Protocol, cast

from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import SEND_EOF, State
from websockets.server import ServerProtocol

from hotcold_protocol.wire.replies import CLOSE_MEANINGS, Close
from hotcold_server import limits
from hotcold_server.sockets.frames import lone_text, size_as_sent
from hotcold_server.web.responses import problem

if TYPE_CHECKING:
    from hotcold_server.sockets.gate import Gate

_NO_REQUEST = problem(
    HTTPStatus.BAD_REQUEST, "bad_message", "Send GET or HEAD, with no body."
).serialize()


class Receiver(Protocol):
    """What a WebSocket's messages go to."""

    @property
    def greeted(self) -> bool: ...
    def receive(self, message: bytes, text: bool) -> None: ...
    def end(self) -> None: ...


class Link(asyncio.Protocol):
    __slots__ = (
        "_closing_since",
        "_congested",
        "_drained",
        "_fragments",
        "_gate",
        "_heard",
        "_opened",
        "_receiver",
        "_unparsed",
        "_unsent",
        "_websocket",
        "transport",
    )

    def __init__(self, gate: "Gate") -> None:
        self._gate = gate
        self._websocket = ServerProtocol(max_size=limits.MESSAGE_BYTES)
        self._receiver: Receiver | None = None
        self._unsent: list[bytes] = []
        self._fragments: list[Frame] = []
        self._drained: list[Callable[[], None]] = []
        # Bytes that websockets has been given and that are in no finished message yet.
        self._unparsed = 0
        self._congested = False
        self._opened = self._heard = gate.second
        self._closing_since: int | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._gate.links.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self._gate.links.discard(self)
        self._end()
        # The parser and its protocol refer to each other, which only a collection would free.
        self._websocket.parser.close()

    def data_received(self, data: bytes) -> None:
        self._heard = self._gate.second
        if self._receiver and not self._unparsed and (text := lone_text(data)):
            self._receiver.receive(text, True)
            return
        websocket = self._websocket
        websocket.receive_data(data)
        self._unparsed += len(data)
        for event in websocket.events_received():
            if isinstance(event, Request):
                self._unparsed = 0
                self._gate.requested(self, event)
            elif isinstance(event, Frame):
                self._frame_received(event)
        if websocket.writes:
            if websocket.writes == [SEND_EOF] and websocket.state is State.CONNECTING:
                self.send(_NO_REQUEST)
            self._write_protocol_data()

    def eof_received(self) -> bool:
        """Stays open for an HTTP client that has said all it will, and awaits its response."""
        return self._websocket.state is State.CONNECTING and self._closing_since is None

    def pause_writing(self) -> None:
        self._congested = True

    def resume_writing(self) -> None:
        self._congested = False
        asyncio.get_running_loop().call_soon(self._call_drained)

    def upgrade(self, request: Request, receiver: Callable[["Link"], Receiver]) -> None:
        self.respond(self._websocket.accept(request))
        if self._websocket.state is State.OPEN:
            self._receiver = receiver(self)
            self._gate.metrics.sockets += 1

    def respond(self, response: Response) -> None:
        if not self._websocket.eof_sent and not self.transport.is_closing():
            self._websocket.send_response(response)
            self._write_protocol_data()

    def send(self, frames: bytes) -> None:
        if not self._unsent:
            self._gate.flush_soon(self)
        self._unsent.append(frames)

    def flush(self) -> None:
        unsent = self._unsent
        if unsent and self._closing_since is None and not self.transport.is_closing():
            self.transport.write(b"".join(unsent))
        unsent.clear()
        if self._congested:
            self._check_backlog()

    def when_drained(self, callback: Callable[[], None]) -> None:
        """Calls back on a later turn of the loop, once the reader has taken what it was sent."""
        self._drained.append(callback)
        asyncio.get_running_loop().call_soon(self._call_drained)

    def close(self, code: Close) -> None:
        if self._websocket.state is State.OPEN:
            self._websocket.send_close(code, CLOSE_MEANINGS[code][1])
            self._write_protocol_data()
        self._end()

    def inspect(self, second: int) -> None:
        """Called every second, in place of timers."""
        silent = second - self._heard
        if self._closing_since is not None:
            # A reader that has stalled never takes its close frame.
            unread = self.transport.get_write_buffer_size() and self._websocket.close_sent is None
            wait = limits.SILENCE_SECONDS if unread else limits.CLOSING_SECONDS
            if second - self._closing_since > wait:
                self.transport.abort()
        elif not (self._receiver and self._receiver.greeted):
            if second - self._opened > limits.HELLO_SECONDS:
                self.close(Close.NO_HELLO)
                self.transport.close()
        elif silent > limits.SILENCE_SECONDS:
            self.close(Close.SILENT)
        elif silent and silent % limits.PING_AFTER_SECONDS == 0:
            self._websocket.send_ping(b"")
            self._write_protocol_data()

    def _frame_received(self, frame: Frame) -> None:
        if frame.opcode not in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT):
            self._unparsed -= size_as_sent(frame)
            return
        if frame.data or not self._fragments:
            self._fragments.append(frame)
        else:
            self._unparsed -= size_as_sent(frame)
        if frame.fin:
            fragments, self._fragments = self._fragments, []
            self._unparsed -= sum(map(size_as_sent, fragments))
            message = b"".join(fragment.data for fragment in fragments)
            if self._receiver:
                self._receiver.receive(message, fragments[0].opcode is Opcode.TEXT)

    def _write_protocol_data(self) -> None:
        """Writes what websockets itself has to say: a response, a pong, a close, the end."""
        writes = self._websocket.data_to_send()
        self.flush()
        for data in writes:
            if self.transport.is_closing():
                break
            if data:
                self.transport.write(data)
            else:
                # Only half: closing with input unread could reset the connection, and the peer
                # would lose what it was last sent.
                self.transport.write_eof()
        if self._websocket.close_expected():
            self._end()
        elif self._congested:
            self._check_backlog()

    def _check_backlog(self) -> None:
        if self._receiver and self.transport.get_write_buffer_size() > limits.UNSENT_BYTES:
            self._gate.metrics.slow_readers += 1
            self._end()
            self.close(Close.TOO_SLOW)

    def _call_drained(self) -> None:
        self.flush()
        if not self._congested:
            callbacks, self._drained = self._drained, []
            for callback in callbacks:
                callback()

    def _end(self) -> None:
        if self._closing_since is None:
            self._closing_since = self._gate.second
        self._drained.clear()
        receiver, self._receiver = self._receiver, None
        if receiver:
            self._gate.metrics.sockets -= 1
            receiver.end()
