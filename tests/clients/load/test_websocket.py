import asyncio

import pytest
from websockets.asyncio.server import serve

from hotcold_clients.load.websocket import WebSocket

SIZES = [0, 125, 126, 65_535, 65_536]


class Trickled(WebSocket):
    """Reads in pieces that cut the handshake, the headers and the payloads."""

    def data_received(self, data):
        for start in range(0, len(data), 3):
            super().data_received(data[start : start + 3])


def url_of(listener):
    return f"ws://127.0.0.1:{listener.sockets[0].getsockname()[1]}"


@pytest.mark.parametrize("kind", [WebSocket, Trickled])
async def test_messages_of_every_length_fragments_pings_and_a_close(kind):
    async def talk(client):
        for size in SIZES:
            await client.send("x" * size)
        await client.send(["in ", "three ", "parts"])
        await (await client.ping())
        await client.send(await client.recv())
        await client.close(4001)

    heard, lost = [], asyncio.get_running_loop().create_future()
    async with serve(talk, "127.0.0.1", 0) as listener:
        socket = kind(heard.append, lost.set_result)
        await socket.open(url_of(listener))
        socket.send(b"echo")
        assert await lost == "The server closed a socket with code 4001."
    assert heard == [*(b"x" * size for size in SIZES), b"in three parts", b"echo"]


async def test_a_refused_handshake_names_the_status():
    def refuse(client, _):
        return client.respond(404, "No.")

    async with serve(None, "127.0.0.1", 0, process_request=refuse) as listener:
        with pytest.raises(ConnectionError, match="404 Not Found"):
            await WebSocket(print, print).open(url_of(listener))
