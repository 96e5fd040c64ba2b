"""One bot's socket to a node: commands matched to their replies, and events passed on."""

import asyncio
from collections.abc import Callable
from itertools import count

from msgspec.structs import replace

from hotcold_clients.load.meter import Meter
from hotcold_clients.load.websocket import WebSocket
from hotcold_protocol.client.address import socket_url
from hotcold_protocol.client.network import cause
from hotcold_protocol.wire.codec import decode_message, encode
from hotcold_protocol.wire.commands import Command, Hello
from hotcold_protocol.wire.events import AnyEvent
from hotcold_protocol.wire.replies import Error, Ok, Reset, Welcome

Done = Callable[[Ok | Welcome], None]

_SEND_AGAIN = ("rate_limited", "unavailable")
_SEND_AGAIN_SECONDS = 0.1


class Unanswered(ConnectionError):
    """A command was refused, or its reply never came."""


class Line:
    def __init__(self, meter: Meter, on_event: Callable[[AnyEvent], None]) -> None:
        self.socket = WebSocket(self._read, self._lost)
        self._meter = meter
        self._on_event = on_event
        self._ids = count(1)
        self._unanswered: dict[int, tuple[bytes, Done]] = {}
        self._requests: set[asyncio.Future[Ok | Welcome]] = set()

    async def open(self, server: str) -> str:
        """Connects and says hello. Gives the player's id."""
        try:
            await asyncio.wait_for(self.socket.open(socket_url(server)), self._meter.patience)
        except (OSError, ValueError) as error:
            reason = cause(error)
            raise Unanswered(f"Cannot reach a hotcold server at {server}: {reason}.") from None
        welcome = await self.request(Hello(name="Load", bot=True))
        if not isinstance(welcome, Welcome):
            raise Unanswered("The server did not answer hello with welcome.")
        return welcome.player

    def send(self, command: Command, done: Done) -> None:
        """Sends a command, again if the server asks for that. A refusal is a problem."""
        id = next(self._ids)
        frame = encode(replace(command, id=id))
        self._unanswered[id] = frame, done
        self.socket.send(frame)

    async def request(self, command: Command) -> Ok | Welcome:
        if not self.socket.is_open:
            raise Unanswered("A socket broke.")
        reply: asyncio.Future[Ok | Welcome] = asyncio.get_running_loop().create_future()
        self._requests.add(reply)
        self.send(command, lambda answer: None if reply.done() else reply.set_result(answer))
        try:
            return await asyncio.wait_for(reply, self._meter.patience)
        except TimeoutError:
            name, patience = command.__struct_config__.tag, self._meter.patience
            raise Unanswered(f"The command {name} had no answer in {patience:g} s.") from None
        finally:
            self._requests.discard(reply)

    def _read(self, frame: bytes) -> None:
        message = decode_message(frame)
        if isinstance(message, (Ok, Welcome)):
            if asked := self._unanswered.pop(message.re or 0, None):
                asked[1](message)
            else:
                self._meter.problem("A reply came to no open command.")
        elif isinstance(message, Error):
            self._refused(message)
        elif isinstance(message, Reset):
            self._meter.problem("A match's log was rolled back.")
        elif isinstance(message, AnyEvent):
            self._on_event(message)

    def _refused(self, error: Error) -> None:
        if error.code in _SEND_AGAIN and (asked := self._unanswered.get(error.re or 0)):
            self._meter.resent += 1
            asyncio.get_running_loop().call_later(_SEND_AGAIN_SECONDS, self.socket.send, asked[0])
        else:
            self._lost(f"A command was refused with {error.code}: {error.message}")

    def _lost(self, reason: str) -> None:
        waiting = [reply for reply in self._requests if not reply.done()]
        for reply in waiting:
            reply.set_exception(Unanswered(reason))
        if not waiting:
            self._meter.problem(reason)
