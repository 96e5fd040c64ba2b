"""One WebSocket: bytes to messages, and frames to bytes.

websockets does the handshake and the framing, through its sans-I/O layer. A socket has no task,
queue or timer of its own, and all that it is sent in one turn of the loop leaves in one write.
"""

import asyncio
from collections.abc import Callable
from typing import Protocol, cast

from websockets.frames import Frame, Opcode
from websockets.http11 import Request, Response
from websockets.protocol import State
from websockets.server import ServerProtocol

from hotcold_protocol.wire.replies import CLOSE_MEANINGS, Close
from hotcold_server import limits
from hotcold_server.frames import lone_text, ping_frame, size_as_sent
from hotcold_server.metrics import Metrics
from hotcold_server.sockets.round_trip import RoundTrip


class Receiver(Protocol):
    """What a socket's messages go to."""

    @property
    def greeted(self) -> bool: ...
    def receive(self, message: bytes, text: bool) -> None: ...
    def on_round_trip(self, milliseconds: int) -> None: ...
    def end(self) -> None: ...


class Listener(Protocol):
    """What a connection reports to."""

    def on_request(self, connection: "Connection", request: Request) -> None: ...
    def on_lost(self, connection: "Connection") -> None: ...
    def flush_soon(self, connection: "Connection") -> None: ...


class Connection(asyncio.Protocol):
    __slots__ = (
        "_drained",
        "_fragments",
        "_large_reply_bytes",
        "_listener",
        "_metrics",
        "_pauses",
        "_receiver",
        "_round_trip",
        "_seconds",
        "_silent_seconds",
        "_unparsed",
        "_unsent",
        "_websocket",
        "transport",
    )

    def __init__(self, listener: Listener, metrics: Metrics) -> None:
        self._listener, self._metrics = listener, metrics
        self._websocket = ServerProtocol(max_size=limits.MESSAGE_BYTES)
        self._receiver: Receiver | None = None
        """None before the handshake, and again once the socket is closing."""
        self._fragments: list[Frame] = []
        self._unparsed = 0
        """Bytes that websockets has been given and that are in no finished message yet."""
        self._pauses = 0
        self._unsent: list[bytes] = []
        self._drained: asyncio.Event | None = None
        """There while the reader is behind, and set when it has caught up."""
        self._large_reply_bytes = 0
        """The size of a large reply on its way out. It does not count as the reader lagging."""
        self._seconds = 0
        """Since the socket opened, or since it began to close."""
        self._silent_seconds = 0
        self._round_trip: RoundTrip | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._listener.on_lost(self)
        self._end()
        # The parser and its protocol refer to each other, which only a collection would free.
        self._websocket.parser.close()

    def data_received(self, data: bytes) -> None:
        self._silent_seconds = 0
        # Nearly every command comes as one short frame, and skipping the parser for those saves
        # about a tenth of a guess's cost.
        if self._receiver and not self._unparsed and (text := lone_text(data)):
            self._receiver.receive(text, True)
            return
        # One read can hold tens of thousands of tiny frames, and others must not wait for them all.
        data, rest = data[: limits.BYTES_PER_TURN], data[limits.BYTES_PER_TURN :]
        if rest:
            self.pause_reading()
            asyncio.get_running_loop().call_soon(self._read_on, rest)
        websocket = self._websocket
        websocket.receive_data(data)
        self._unparsed += len(data)
        for event in websocket.events_received():
            if isinstance(event, Frame):
                self._frame_received(event)
            elif isinstance(event, Request):
                self._unparsed = 0
                self._listener.on_request(self, event)
        if websocket.writes:
            self._write_protocol_data()

    def _read_on(self, rest: bytes) -> None:
        if not self.transport.is_closing():
            self.data_received(rest)
            self.resume_reading()

    def pause_reading(self) -> None:
        """Reading goes on once each pause has had its `resume_reading`."""
        self._pauses += 1
        self.transport.pause_reading()

    def resume_reading(self) -> None:
        self._pauses -= 1
        if not self._pauses:
            self.transport.resume_reading()

    def pause_writing(self) -> None:
        self._drained = asyncio.Event()

    def resume_writing(self) -> None:
        if self._drained:
            self._drained.set()
        self._drained, self._large_reply_bytes = None, 0

    def accept(self, request: Request, receiver: Callable[["Connection"], Receiver]) -> None:
        self.respond(self._websocket.accept(request))
        if self._websocket.state is State.OPEN:
            self._receiver = receiver(self)
            self._metrics.sockets += 1

    def respond(self, response: Response) -> None:
        self._websocket.send_response(response)
        self._write_protocol_data()

    def send(self, frames: bytes) -> None:
        if not self._unsent:
            self._listener.flush_soon(self)
        self._unsent.append(frames)

    async def send_large(self, frame: bytes) -> None:
        """Sends a reply that may be larger than a reader is allowed to lag, one at a time."""
        await self.drained()
        self._large_reply_bytes = len(frame)
        self.send(frame)
        self.flush()

    def flush(self) -> None:
        unsent = self._unsent
        if unsent and self._receiver and not self.transport.is_closing():
            self.transport.write(b"".join(unsent))
        unsent.clear()
        if self._drained:
            self._close_if_too_slow()

    async def drained(self) -> None:
        """Lets other work run, and returns when the reader has caught up or has gone."""
        self.flush()
        await asyncio.sleep(0)
        while self._drained and self._receiver:
            await self._drained.wait()

    def close(self, code: Close) -> None:
        if self._websocket.state is State.OPEN:
            self._websocket.send_close(code, CLOSE_MEANINGS[code][1])
            self._write_protocol_data()
        self._end()

    def count_a_second(self) -> None:
        """Counts seconds in place of timers, so that time for which the node itself was frozen is
        not taken for its clients' silence."""
        self._seconds += 1
        self._silent_seconds += 1
        if self._receiver is None:
            # A reader that has stalled never takes its close frame.
            if self._seconds > limits.CLOSING_SECONDS:
                self.transport.abort()
        elif not self._receiver.greeted:
            if self._seconds > limits.HELLO_SECONDS:
                self.close(Close.NO_HELLO)
                self.transport.close()
        elif self._silent_seconds > limits.SILENCE_SECONDS:
            self.close(Close.SILENT)
        elif self._silent_seconds % limits.PING_AFTER_SECONDS == 0 or (
            self._round_trip and self._round_trip.count_a_second(self._silent_seconds)
        ):
            self._ping()

    def measure_round_trip(self) -> None:
        """From now on, tells the receiver the round trip after each pong."""
        self._round_trip = RoundTrip()
        self._ping()

    def _ping(self) -> None:
        self.send(ping_frame(self._round_trip.ping() if self._round_trip else b""))

    def _frame_received(self, frame: Frame) -> None:
        if frame.opcode is Opcode.PONG and self._round_trip and self._receiver:
            self._round_trip.pong(bytes(frame.data))
            self._receiver.on_round_trip(self._round_trip.ms)
        control = frame.opcode not in (Opcode.TEXT, Opcode.BINARY, Opcode.CONT)
        # Empty fragments are not kept: the size limit would never stop a stream of them.
        if control or (self._fragments and not frame.data):
            self._unparsed -= size_as_sent(frame)
        else:
            self._fragments.append(frame)
        if frame.fin and not control:
            fragments, self._fragments = self._fragments, []
            self._unparsed -= sum(map(size_as_sent, fragments))
            message = b"".join(fragment.data for fragment in fragments)
            text = fragments[0].opcode is Opcode.TEXT
            if text and not _is_utf8(message):
                self.close(Close.NOT_TEXT)
            elif self._receiver:
                self._receiver.receive(message, text)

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
        elif self._drained:
            self._close_if_too_slow()

    def _close_if_too_slow(self) -> None:
        most = limits.UNSENT_BYTES + self._large_reply_bytes
        if self._receiver and self.transport.get_write_buffer_size() > most:
            self._metrics.slow_readers += 1
            self._end()
            self.close(Close.TOO_SLOW)

    def _end(self) -> None:
        receiver, self._receiver = self._receiver, None
        if receiver:
            self._seconds = 0
            self._metrics.sockets -= 1
            self.resume_writing()
            receiver.end()


def _is_utf8(message: bytes) -> bool:
    try:
        message.decode()
    except UnicodeDecodeError:
        return False
    return True
