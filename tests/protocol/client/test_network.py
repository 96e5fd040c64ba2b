"""The way to a server. Every proxy and server here is on loopback, and no name is looked up."""

import asyncio
import os
from contextlib import suppress

import pytest

from hotcold_protocol.client import connect
from hotcold_protocol.client.fetch import fetch
from hotcold_protocol.client.network import is_this_machine
from tests.support.processes import HOTCOLD

REMOTE = "http://game.test:8765"


@pytest.fixture(autouse=True)
def no_proxy_settings(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
async def proxied(rig, monkeypatch):
    """What an HTTP proxy was asked for. It takes everything to the rig's node."""
    asked = []

    async def copy(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        asked.append(head.decode().partition(" HTTP/")[0])
        from_node, to_node = await asyncio.open_connection("127.0.0.1", rig.node.port)
        if head.startswith(b"CONNECT"):
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            to_node.write(head.replace(REMOTE.encode(), b""))
        await asyncio.gather(copy(reader, to_node), copy(from_node, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as proxy:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
        yield asked


async def hotcold(*words):
    """The program's exit status, and all that it wrote."""
    process = await asyncio.create_subprocess_exec(
        HOTCOLD,
        *words,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    said, _ = await process.communicate()
    return process.returncode, said.decode()


def test_this_machine_is_known_in_every_spelling():
    here = "localhost LOCALHOST. a.localhost 127.0.0.1 127.8.9.1 127.1 0.0.0.0 [::1] [::]"
    for host in (*here.split(), "[0:0:0:0:0:0:0:1]", "[::ffff:127.0.0.1]"):
        assert is_this_machine(f"https://{host}:8765/games"), host
    for host in ("localhost.test", "127.0.0.1.test", "notlocalhost", "192.0.2.1", "[2001:db8::1]"):
        assert not is_this_machine(f"http://{host}"), host


async def test_no_command_takes_loopback_to_a_proxy(rig, proxied):
    async with connect(f"localhost:{rig.node.port}") as host:
        game = await host.create(seat=False, countdown_seconds=0)
    for command in (f"bot {game.code} --fast", f"export {game.code}", "play", "stats"):
        status, said = await hotcold(*command.split(), "--server", rig.url)
        assert status == 0, said
    status, said = await hotcold("load", "--matches", "1", "--seconds", "0.1", "--server", rig.url)
    assert status == 0, said
    assert proxied == []


async def test_another_machine_is_reached_through_the_proxy(proxied):
    async with connect(REMOTE) as ana:
        await ana.create()
    assert await fetch(REMOTE, "/healthz") == b"ok\n"
    assert proxied == ["CONNECT game.test:8765", f"GET {REMOTE}/healthz"]
    assert (await hotcold("play", "--server", REMOTE))[0] == 0
    assert proxied[2] == "CONNECT game.test:8765"
