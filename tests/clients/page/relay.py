"""A network between browser and node that a test can break. It serves the node under `/games/`."""

import asyncio
from contextlib import suppress

from tests.clients.page.site import HOST

PREFIX = b"/games/"


class Relay:
    def __init__(self, site):
        self._site, self._writers = site, set()
        self.down = False
        self.loses_requests = self.loses_replies = False

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        self.url = f"http://{HOST}:{port}{PREFIX.decode()}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()

    def cut(self):
        """Breaks every connection, and refuses new ones until `mend`."""
        self.down = True
        for writer in self._writers:
            writer.transport.abort()

    def mend(self):
        self.down = self.loses_requests = self.loses_replies = False

    async def _serve(self, reader, writer):
        self._writers.add(writer)
        with suppress(OSError, ValueError):
            if not self.down:
                replies, node = await asyncio.open_connection("127.0.0.1", self._site.port)
                self._writers.add(node)
                await asyncio.gather(self._pipe(reader, node), self._pipe(replies, writer, True))
        writer.close()

    async def _pipe(self, reader, writer, replies=False):
        with suppress(OSError):
            while data := await reader.read(65536):
                if not (self.loses_replies if replies else self.loses_requests):
                    writer.write(data.replace(b"GET " + PREFIX, b"GET /", 1))
        writer.close()
