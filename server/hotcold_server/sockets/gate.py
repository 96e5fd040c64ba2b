"""The listening port: who is let in, what they reach, and how they are sent away."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from http import HTTPStatus

from websockets.http11 import Request, Response

from hotcold_protocol.wire.replies import Close
from hotcold_server.metrics import Metrics
from hotcold_server.sockets.link import Link, Receiver
from hotcold_server.tasks import Tasks
from hotcold_server.web.responses import problem


class Gate:
    def __init__(
        self,
        session: Callable[[Link], Receiver],
        route: Callable[[Request], Awaitable[Response]],
        metrics: Metrics,
        tasks: Tasks,
        max_sockets: int,
        origins: Sequence[str],
    ) -> None:
        self.links: set[Link] = set()
        self.metrics = metrics
        self.second = 0
        """Counts calls of `inspect`, so a node that was frozen blames no client for the silence."""
        self._session, self._route, self._tasks = session, route, tasks
        self._max_sockets = max_sockets
        self._origins = {origin.lower().rstrip("/") for origin in origins}
        self._unflushed: list[Link] = []
        self._loop = asyncio.get_running_loop()
        self._stopping = False

    async def listen(self, host: str, port: int) -> int:
        """Starts to accept connections, and gives the port."""
        self._server = await self._loop.create_server(lambda: Link(self), host, port, backlog=4096)
        return int(self._server.sockets[0].getsockname()[1])

    @property
    def addresses(self) -> list[tuple[str, int]]:
        """The IP address and port of each socket that listens."""
        return [socket.getsockname()[:2] for socket in self._server.sockets]

    def requested(self, link: Link, request: Request) -> None:
        if request.path.partition("?")[0] != "/ws":
            self._tasks.start(self._answer(link, request))
        elif not self._origin_allowed(request):
            refusal = "Pages from another origin may connect only if --allow-origin names it."
            link.respond(problem(HTTPStatus.FORBIDDEN, "not_allowed", refusal))
        else:
            link.upgrade(request, self._session)
            if self._stopping:
                link.close(Close.RESTARTING)
            elif self.metrics.sockets > self._max_sockets:
                link.close(Close.NODE_FULL)

    def flush_soon(self, link: Link) -> None:
        if not self._unflushed:
            self._loop.call_soon(self.flush)
        self._unflushed.append(link)

    def flush(self) -> None:
        links, self._unflushed = self._unflushed, []
        for link in links:
            link.flush()

    async def inspect(self) -> None:
        self.second += 1
        for link in list(self.links):
            link.inspect(self.second)

    def stop_reading(self) -> None:
        """Takes no new connection or command."""
        self._stopping = True
        self._server.close()
        for link in self.links:
            link.transport.pause_reading()

    async def close(self) -> None:
        """Tells every client to reconnect, and gives them a second to take that in."""
        for link in list(self.links):
            link.close(Close.RESTARTING)
            link.transport.resume_reading()
        for _ in range(100):
            if not self.links:
                break
            await asyncio.sleep(0.01)
        for link in list(self.links):
            link.transport.abort()

    async def _answer(self, link: Link, request: Request) -> None:
        link.respond(await self._route(request))

    def _origin_allowed(self, request: Request) -> bool:
        """Only browsers send an origin. It must be this server's own, or one that was named."""
        hosts = [host.lower() for host in request.headers.get_all("Host")]
        for origin in map(str.lower, request.headers.get_all("Origin")):
            if not (self._origins & {origin, "*"} or origin.partition("://")[2] in hosts):
                return False
        return True
