"""All of a node's WebSockets: who is let in, and how they are sent away."""

import asyncio
from collections.abc import Callable
from email.utils import formatdate
from http import HTTPStatus

from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.replies import Close
from hotcold_server.config import Config
from hotcold_server.metrics import Metrics
from hotcold_server.sockets.connection import Connection, Receiver


class Connections:
    def __init__(
        self, new_session: Callable[[Connection], Receiver], config: Config, metrics: Metrics
    ) -> None:
        self.open: set[Connection] = set()
        self._new_session, self._metrics = new_session, metrics
        self._max_sockets = config.max_sockets
        self._origins = config.origins
        self._unflushed: list[Connection] = []
        self._loop = asyncio.get_running_loop()
        self._stopping = False

    def new(self) -> Connection:
        """Takes over a transport whose HTTP request has asked for a WebSocket."""
        connection = Connection(self, self._metrics)
        self.open.add(connection)
        return connection

    def on_request(self, connection: Connection, request: Request) -> None:
        if request.path.partition("?")[0] != "/ws":
            connection.respond(_refusal(HTTPStatus.NOT_FOUND, "not_found", "The socket is at /ws."))
        elif not self._origin_allowed(request):
            why = "Pages from another origin may connect only if --allow-origin names it."
            connection.respond(_refusal(HTTPStatus.FORBIDDEN, "not_allowed", why))
        else:
            connection.accept(request, self._new_session)
            if self._stopping:
                connection.close(Close.RESTARTING)
            elif self._metrics.sockets > self._max_sockets:
                connection.close(Close.NODE_FULL)

    def on_lost(self, connection: Connection) -> None:
        self.open.discard(connection)

    def flush_soon(self, connection: Connection) -> None:
        if not self._unflushed:
            self._loop.call_soon(self._flush)
        self._unflushed.append(connection)

    async def count_a_second(self) -> None:
        for connection in list(self.open):
            connection.count_a_second()

    def stop_reading(self) -> None:
        """Takes no new socket or command."""
        self._stopping = True
        for connection in self.open:
            connection.pause_reading()

    async def close(self) -> None:
        """Tells every client to reconnect, and gives them a second to take that in."""
        for connection in list(self.open):
            connection.close(Close.RESTARTING)
            connection.resume_reading()
        for _ in range(100):
            if not self.open:
                break
            await asyncio.sleep(0.01)
        for connection in list(self.open):
            connection.transport.abort()

    def _flush(self) -> None:
        connections, self._unflushed = self._unflushed, []
        for connection in connections:
            connection.flush()

    def _origin_allowed(self, request: Request) -> bool:
        """Only browsers send an origin. It must be this server's, or one of --allow-origin."""
        hosts = [host.lower() for host in request.headers.get_all("Host")]
        for origin in map(str.lower, request.headers.get_all("Origin")):
            if not (self._origins & {origin, "*"} or origin.partition("://")[2] in hosts):
                return False
        return True


def _refusal(status: HTTPStatus, code: str, message: str) -> Response:
    body = encode({"code": code, "message": message}) + b"\n"
    headers = {
        "Date": formatdate(usegmt=True),
        "Content-Type": "application/json",
        "Content-Length": str(len(body)),
        "Connection": "close",
    }
    return Response(status.value, status.phrase, Headers(headers), body)
