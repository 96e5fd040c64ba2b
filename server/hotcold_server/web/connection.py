"""One HTTP connection: uvicorn's protocol, with the limits that it leaves to a proxy, since a node
often runs without one.

This uses parts of uvicorn that are not its public interface, so pyproject.toml caps its version.
"""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

import httptools
from starlette.requests import Request
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from hotcold_protocol.wire.replies import Refusal
from hotcold_server import limits

GRACE_SECONDS = 5

_T = TypeVar("_T")


def hang_up(request: Request) -> asyncio.Future[None]:
    """Done once the caller may have gone. A client that has closed only its sending half, and still
    waits for the response, looks just the same from here."""
    hung_up: asyncio.Future[None] = request.state.hung_up
    return hung_up


async def while_wanted(request: Request, work: Awaitable[_T]) -> _T:
    """Gives up slow work a moment after its caller has hung up, so that it holds no worker."""
    task = asyncio.ensure_future(work)
    try:
        either: list[asyncio.Future[Any]] = [task, hang_up(request)]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return await asyncio.wait_for(task, GRACE_SECONDS)
    except TimeoutError:
        raise Refusal("unavailable", "That takes longer. Keep the connection open.") from None
    finally:
        task.cancel()


class _OverLimit(Exception):
    """Stops the parser in the middle of what it was fed."""


class HttpConnection(HttpToolsProtocol):
    _request_bytes = 0
    """Received since the last request's headers ended."""
    _idle_seconds = 0
    _unsent_before = 0
    _hung_up: asyncio.Future[None] | None = None

    @property
    def _answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    @property
    def _offers_another_protocol(self) -> bool:
        """Java's client and `curl --http2` offer `Upgrade: h2c`, and then go on without it."""
        offered = self.parser.should_upgrade() and not self._should_upgrade()
        return offered and any(name == b"upgrade" for name, _ in self.headers)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._request_bytes += len(data)
        try:
            while data:
                data = self._parse(data)
        except httptools.HttpParserError as error:
            over = isinstance(error.__context__, _OverLimit)
            self.send_400_response(str(error.__context__) if over else "That is not HTTP.")
        if self._request_bytes > limits.REQUEST_BYTES and not self.transport.is_closing():
            self.send_400_response(f"A request has at most {limits.REQUEST_BYTES:,} bytes.")

    def _parse(self, data: bytes) -> bytes:
        """Gives what is still to be parsed."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if self._should_upgrade():
                self.handle_websocket_upgrade()
                # The parser refers back to this object, which only a collection would then free.
                self.parser = None  # type: ignore[assignment]
            elif self._offers_another_protocol:
                return self._begin_again_without_upgrade() + data[upgrade.args[0] :]
        return b""

    def _begin_again_without_upgrade(self) -> bytes:
        """The parser skips the body of any request that offers an upgrade. So a new parser is to be
        fed the same request without the offer, and this gives its head."""
        version = self.parser.get_http_version().encode()
        lines = [b"%s %s HTTP/%s" % (self.parser.get_method(), self.url, version)]
        lines += [b"%s: %s" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
        return b"\r\n".join([*lines, b"", b""])

    def on_url(self, url: bytes) -> None:
        super().on_url(url)
        if len(self.url) > limits.URL_BYTES:
            raise _OverLimit(f"An address has at most {limits.URL_BYTES:,} bytes.")

    def on_header(self, name: bytes, value: bytes) -> None:
        super().on_header(name, value)
        if len(self.headers) > limits.HEADERS:
            raise _OverLimit(f"A request has at most {limits.HEADERS} headers.")

    def on_headers_complete(self) -> None:
        if sum(len(name) + len(value) for name, value in self.headers) > limits.REQUEST_BYTES:
            raise _OverLimit(f"A request has at most {limits.REQUEST_BYTES:,} bytes.")
        if len(self.pipeline) >= limits.PIPELINED_REQUESTS:
            raise _OverLimit(f"At most {limits.PIPELINED_REQUESTS} requests may wait their turn.")
        self._request_bytes = self._idle_seconds = 0
        if not self._offers_another_protocol:
            # uvicorn stops reading while a request waits its turn, and would miss a hang-up.
            self._note_hang_up()
            self._hung_up = self.scope["state"]["hung_up"] = self.loop.create_future()
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self._offers_another_protocol:
            super().on_message_complete()

    def eof_received(self) -> bool:  # type: ignore[override]
        """Stays open for a client that has sent all it will, and waits for its response."""
        self._note_hang_up()
        if self._answering:
            self.cycle.keep_alive = False
        return self._answering

    def connection_lost(self, exc: Exception | None) -> None:
        self._note_hang_up()
        super().connection_lost(exc)

    def count_a_second(self) -> None:
        """Drops a client that sends no whole request, or reads none of its response."""
        unsent = self.transport.get_write_buffer_size()
        waits_for_us = self._answering and not self.cycle.more_body and not unsent
        progressed = unsent != self._unsent_before
        self._idle_seconds = 0 if waits_for_us or progressed else self._idle_seconds + 1
        self._unsent_before = unsent
        if self._idle_seconds > (limits.SILENCE_SECONDS if unsent else limits.HELLO_SECONDS):
            self.transport.abort()

    def _note_hang_up(self) -> None:
        if self._hung_up and not self._hung_up.done():
            self._hung_up.set_result(None)
