"""The listening port. uvicorn speaks HTTP on it, and hands over a transport at an upgrade.

This uses parts of uvicorn that are not its public interface, so pyproject.toml caps its version.
"""

import asyncio
from collections.abc import Callable
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp

from hotcold_server.web.connection import HttpConnection

_HEADERS = [
    ("X-Content-Type-Options", "nosniff"),
    # A page's address holds its match's code, so other sites must not be told it.
    ("Referrer-Policy", "same-origin"),
]


class HttpServer:
    def __init__(
        self, app: ASGIApp, new_socket: Callable[[], asyncio.Protocol], host: str, port: int
    ) -> None:
        config = uvicorn.Config(
            app,
            host,
            port,
            http=HttpConnection,
            ws=cast(Any, lambda **_: new_socket()),
            lifespan="off",
            backlog=4096,
            headers=_HEADERS,
            server_header=False,
            proxy_headers=False,
            # uvicorn would log addresses, which hold matches' codes. The routes log their failures.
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

    def _connections(self) -> list[HttpConnection]:
        return cast(list[HttpConnection], list(self._server.server_state.connections))
