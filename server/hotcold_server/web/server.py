"""The listening port. uvicorn speaks HTTP on it, and hands over a transport at an upgrade.

This uses parts of uvicorn that are not its public interface, so pyproject.toml caps its version.
"""

import asyncio
from collections.abc import Callable
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from hotcold_server import limits

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'self'; form-action 'none'; frame-ancestors 'self'"
)
_HEADERS = [
    ("Content-Security-Policy", POLICY),
    ("X-Content-Type-Options", "nosniff"),
    # A page's address holds its match's code.
    ("Referrer-Policy", "same-origin"),
]


class _Http(HttpToolsProtocol):
    """Adds the limits that uvicorn leaves to a proxy, since a node often runs without one."""

    _request_bytes = 0
    _idle_seconds = 0
    _unsent_before = 0

    @property
    def _answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def data_received(self, data: bytes) -> None:
        self._request_bytes += len(data)
        super().data_received(data)
        if self._request_bytes > limits.REQUEST_BYTES and not self.transport.is_closing():
            self.send_400_response(f"A request has at most {limits.REQUEST_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._request_bytes = self._idle_seconds = 0
        super().on_headers_complete()

    def eof_received(self) -> bool:  # type: ignore[override]
        """Stays open for a client that has sent all it will, and waits for its response."""
        if self._answering:
            self.cycle.keep_alive = False
        return self._answering

    def handle_websocket_upgrade(self) -> None:
        super().handle_websocket_upgrade()
        # The parser refers back to this object, which only a collection would then free.
        self.parser = None  # type: ignore[assignment]

    def count_a_second(self) -> None:
        """Drops a client that sends no whole request, or reads none of its response."""
        unsent = self.transport.get_write_buffer_size()
        waits_for_us = self._answering and not self.cycle.more_body and not unsent
        progressed = unsent != self._unsent_before
        self._idle_seconds = 0 if waits_for_us or progressed else self._idle_seconds + 1
        self._unsent_before = unsent
        if self._idle_seconds > (limits.SILENCE_SECONDS if unsent else limits.HELLO_SECONDS):
            self.transport.abort()


class HttpServer:
    def __init__(
        self, app: ASGIApp, new_socket: Callable[[], asyncio.Protocol], host: str, port: int
    ) -> None:
        config = uvicorn.Config(
            app,
            host,
            port,
            http=_Http,
            ws=cast(Any, lambda **_: new_socket()),
            lifespan="off",
            backlog=4096,
            headers=_HEADERS,
            server_header=False,
            proxy_headers=False,
            # The routes log their own failures, and no address: those hold matches' codes.
            log_config=None,
            log_level="critical",
            access_log=False,
        )
        config.load()
        self._server = uvicorn.Server(config)
        self._server.lifespan = config.lifespan_class(config)

    async def listen(self) -> list[tuple[str, int]]:
        """Starts to accept connections. Gives the IP address and port of each listening socket."""
        await self.count_a_second()
        try:
            await self._server.startup()
        except SystemExit as exit:
            # uvicorn ends the program when it cannot listen, and the caller wants to say why.
            raise cast(OSError, exit.__context__) from None
        return [socket.getsockname()[:2] for socket in self._server.servers[0].sockets]

    async def count_a_second(self) -> None:
        # This keeps the Date header current.
        await self._server.on_tick(0)
        for connection in self._connections():
            connection.count_a_second()

    def stop_listening(self) -> None:
        """Responses that are under way go on."""
        self._server.servers[0].close()
        for connection in self._connections():
            connection.shutdown()

    @property
    def idle(self) -> bool:
        return not self._server.server_state.tasks

    def close(self) -> None:
        for connection in self._connections():
            connection.transport.abort()
        for task in self._server.server_state.tasks:
            task.cancel()

    def _connections(self) -> list[_Http]:
        return cast(list[_Http], list(self._server.server_state.connections))
