"""One player's way to the nodes: a load balancer that writes down what crosses it.

It passes bytes on unchanged, so the real client library is on one side and a real node on the
other, and the history owes nothing to either.
"""

import asyncio
import json
from contextlib import suppress
from itertools import cycle
from typing import NamedTuple

_TEXT = 0x81


class Crossing(NamedTuple):
    socket: int
    """Counts this player's connections."""
    sent: bool
    """Whether the player sent it, rather than got it."""
    message: dict


async def _read_frame(reader):
    """A WebSocket frame's bytes, and its message if it is text (RFC 6455, 5.2)."""
    head = await reader.readexactly(2)
    extended = await reader.readexactly({126: 2, 127: 8}.get(head[1] & 127, 0))
    mask = await reader.readexactly(4 if head[1] & 128 else 0)
    body = await reader.readexactly(int.from_bytes(extended) if extended else head[1] & 127)
    text = bytes(byte ^ key for byte, key in zip(body, cycle(mask))) if mask else body
    return head + extended + mask + body, json.loads(text) if head[0] == _TEXT else None


class Tap:
    """The first connection goes to the first of `nodes` that is up, and each later to the next."""

    def __init__(self, nodes):
        self.history = []
        self.acknowledged = 0
        """How many guesses have had an `ok`."""
        self.closed = False
        """While true, no new connection gets through."""
        self._nodes = list(nodes)
        self._sockets = 0
        self._cut = None
        self._relays = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.hang_up()
        await asyncio.gather(*self._relays, return_exceptions=True)

    def hang_up(self):
        for relay in self._relays:
            relay.cancel()

    def cut_next_guess(self, done, share):
        """Unless `done` is set by then, hangs up after this share of the next guess's bytes."""
        self._cut = done, share

    def got(self, type):
        return [one.message for one in self.history if one.message["type"] == type]

    def _accept(self, reader, writer):
        relay = asyncio.create_task(self._relay(reader, writer))
        self._relays.add(relay)
        relay.add_done_callback(self._relays.discard)

    async def _relay(self, from_player, to_player):
        writers, directions = [to_player], []
        try:
            node = next((node for node in self._nodes if node.up), None)
            if self.closed or node is None:
                return
            self._nodes.remove(node)
            self._nodes.append(node)
            with suppress(OSError):
                from_node, to_node = await asyncio.open_connection("127.0.0.1", node.port)
                writers.append(to_node)
                self._sockets += 1
                guesses = set()
                for way in ((from_player, to_node, True), (from_node, to_player, False)):
                    directions.append(asyncio.create_task(self._pass(*way, self._sockets, guesses)))
                await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for direction in directions:
                direction.cancel()
            for writer in writers:
                writer.close()

    async def _pass(self, reader, writer, sent, socket, guesses):
        with suppress(OSError, asyncio.IncompleteReadError):
            writer.write(await reader.readuntil(b"\r\n\r\n"))
            while True:
                frame, message = await _read_frame(reader)
                if writer.is_closing():
                    return
                if message:
                    self.history.append(Crossing(socket, sent, message))
                    self.acknowledged += message["type"] == "ok" and message["re"] in guesses
                if message and message["type"] == "guess":
                    guesses.add(message["id"])
                    if self._cut and not self._cut[0].is_set():
                        done, share = self._cut
                        done.set()
                        writer.write(frame[: round(len(frame) * share)])
                        return
                writer.write(frame)
