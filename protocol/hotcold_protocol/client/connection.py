"""A socket that reconnects when it breaks, and sends again each command that had no reply."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from msgspec.structs import replace
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from hotcold_protocol.client.address import socket_url
from hotcold_protocol.client.network import cause, is_this_machine, unreachable
from hotcold_protocol.client.unreadable import KNOWN_EVENTS, refusal_for, request_id
from hotcold_protocol.uptime import uptime_ms
from hotcold_protocol.wire.calls import Calls
from hotcold_protocol.wire.codec import decode_message, encode
from hotcold_protocol.wire.commands import Command, Hello, SetName
from hotcold_protocol.wire.events import AnyEvent, UnknownEvent
from hotcold_protocol.wire.replies import (
    CLOSE_MEANINGS,
    Error,
    Named,
    Ok,
    Refusal,
    Reset,
    Welcome,
    relayed_refusal,
)
from hotcold_protocol.wire.rooms import Room
from hotcold_protocol.wire.stage import Crowd, Stage
from hotcold_protocol.wire.tournaments.reports import TournamentBoard, TournamentPlace

_FINAL_CLOSES = {code for code, (again, _) in CLOSE_MEANINGS.items() if not again}
_TRY_AGAIN = {"unavailable", "rate_limited"}
_BROKEN = (OSError, TimeoutError, WebSocketException)
_ANSWER_SECONDS = 5
# The review of a full room's longest round is the largest reply, at about 14 MB.
_LARGEST_MESSAGE = 2**26

Pushed = AnyEvent | Reset | Room | Crowd | Stage | TournamentBoard | TournamentPlace | Calls
"""What a server sends without being asked each time."""


class Disconnected(ConnectionError):
    """The server cannot be reached, or the client was closed."""


def _backoff(attempt: int) -> float:
    """Seconds to wait, at random so that a node's clients do not all come back at once."""
    return random.uniform(0.5, 1) * min(0.1 * 2.0 ** min(attempt, 5), 2)


class Connection:
    """Commands in and replies out. `on_message` gets all that is `Pushed`, and `on_status` is
    called when `online` changes. `on_unreadable` gets a match whose event cannot be read."""

    welcome: Welcome

    def __init__(
        self,
        server: str,
        hello: Hello,
        patience: float,
        on_message: Callable[[Pushed], None],
        on_unreadable: Callable[[str, Refusal], None],
        on_status: Callable[[], None],
    ) -> None:
        self.server = server
        self.failure: Disconnected | None = None
        self.delayed_by: str | None = None
        self._hello = hello
        self._patience = patience
        self._on_message = on_message
        self._on_unreadable = on_unreadable
        self._on_status = on_status
        self._socket: ClientConnection | None = None
        self._ids = count(1)
        self._unanswered: dict[int, tuple[bytes, asyncio.Future[Ok | Error]]] = {}
        self._clock_offset = 0

    @property
    def online(self) -> bool:
        return self._socket is not None

    def now(self) -> int:
        return uptime_ms() + self._clock_offset

    async def open(self) -> None:
        try:
            socket = await self._connect()
        # A host name that cannot be encoded is a ValueError, and a SOCKS proxy needs a package.
        except (*_BROKEN, ValueError, ImportError) as error:
            raise Disconnected(unreachable(self.server, error)) from None
        self._socket = socket
        self._task = asyncio.create_task(self._run(socket))

    async def close(self) -> None:
        socket = self._socket
        self._task.cancel()
        await asyncio.wait([self._task])
        if socket:
            await socket.close()

    async def request(self, command: Command) -> Ok:
        """Sends a command until it has an answer. Sending twice is safe by the protocol."""
        give_up = time.monotonic() + self._patience
        attempt = 0
        try:
            while isinstance(reply := await self._exchange(command), Error):
                if reply.code not in _TRY_AGAIN or time.monotonic() > give_up:
                    raise relayed_refusal(reply.code, reply.message)
                self.delayed_by = reply.message
                await asyncio.sleep(_backoff(attempt))
                attempt += 1
            if isinstance(command, SetName) and reply.name:
                self.welcome = replace(
                    self.welcome, name=reply.name, name_refused=reply.name_refused
                )
                if not command.if_unnamed:
                    self._hello = replace(self._hello, name=None)
            return reply
        finally:
            self.delayed_by = None

    async def _exchange(self, command: Command) -> Ok | Error:
        if self.failure:
            raise self.failure
        id = next(self._ids)
        frame, reply = encode(replace(command, id=id)), asyncio.get_running_loop().create_future()
        self._unanswered[id] = frame, reply
        try:
            await self._send(frame)
            answer: Ok | Error = await reply
            return answer
        finally:
            del self._unanswered[id]

    async def _send(self, frame: bytes) -> None:
        # A frame that a broken socket drops stays in `_unanswered`, and is sent on reconnecting.
        with suppress(ConnectionClosed):
            if self._socket:
                await self._socket.send(frame, text=True)

    async def _connect(self) -> ClientConnection:
        socket = await connect(
            socket_url(self.server),
            proxy=None if is_this_machine(self.server) else True,
            compression=None,
            open_timeout=_ANSWER_SECONDS,
            ping_interval=_ANSWER_SECONDS,
            ping_timeout=_ANSWER_SECONDS,
            close_timeout=1,
            max_size=_LARGEST_MESSAGE,
        )
        try:
            await socket.send(encode(self._hello), text=True)
            async with asyncio.timeout(_ANSWER_SECONDS):
                while not isinstance(reply := decode_message(await socket.recv()), Welcome):
                    if isinstance(reply, Error):
                        raise relayed_refusal(reply.code, reply.message)
        except BaseException:
            socket.transport.abort()
            raise
        self.welcome = reply
        self._hello = replace(self._hello, token=reply.token)
        self._clock_offset = (reply.now or round(time.time() * 1000)) - uptime_ms()
        return socket

    async def _run(self, socket: ClientConnection) -> None:
        failure = Disconnected("The client is closed.")
        try:
            while True:
                await self._read(socket)
                self._socket = None
                if socket.close_code in _FINAL_CLOSES:
                    raise Disconnected(f"The server closed the connection: {socket.close_reason}")
                self._on_status()
                self._socket = socket = await self._reconnect()
                self._on_status()
                for frame, _ in list(self._unanswered.values()):
                    await self._send(frame)
        except Exception as error:
            failure = Disconnected(str(error))
            failure.__cause__ = error
        finally:
            self._socket, self.failure = None, failure
            for _, reply in self._unanswered.values():
                if not reply.done():
                    reply.set_exception(failure)
            self._on_status()

    async def _reconnect(self) -> ClientConnection:
        give_up = time.monotonic() + self._patience
        attempt, why = 0, ""
        while time.monotonic() < give_up:
            await asyncio.sleep(_backoff(attempt))
            try:
                return await self._connect()
            except _BROKEN as error:
                why = f" At the last try, {cause(error)}."
            attempt += 1
        raise Disconnected(f"Lost the server at {self.server}, and it has not come back.{why}")

    async def _read(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            while True:
                self._dispatch(await socket.recv(decode=False))

    def _dispatch(self, frame: bytes) -> None:
        match message := decode_message(frame):
            case Ok() | Error():
                self._answer(message.re, message)
            case None:
                refusal = refusal_for(frame)
                self._answer(request_id(frame), Error(refusal.code, refusal.message))
            case UnknownEvent() if message.type in KNOWN_EVENTS:
                self._on_unreadable(message.match, refusal_for(frame))
            case Named():
                self.welcome = replace(self.welcome, name=message.name, name_refused=False)
            case Welcome():
                pass
            case _:
                self._on_message(message)

    def _answer(self, id: int | None, reply: Ok | Error) -> None:
        waiting = self._unanswered.get(id or 0)
        if waiting and not waiting[1].done():
            waiting[1].set_result(reply)
