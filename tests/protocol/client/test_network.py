"""The way to a server. Every proxy and server here is on loopback, and no name is looked up."""

import asyncio
import errno
import os
import socket
import ssl
import subprocess
from contextlib import suppress

import pytest

from hotcold_clients.load.run import load
from hotcold_protocol.client import Disconnected, connect
from hotcold_protocol.client.fetch import fetch
from hotcold_protocol.client.network import is_this_machine
from tests.support.processes import HOTCOLD, free_port, require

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


async def by_socket(server):
    async with connect(server):
        pass


async def by_http(server):
    await fetch(server, "/healthz")


async def by_load(server):
    await load([server], matches=1, seats=1, rate=1, seconds=1)


every_way = pytest.mark.parametrize("reach", [by_socket, by_http, by_load])


@every_way
async def test_an_untrusted_certificate_and_one_for_another_host_are_named(
    reach, tmp_path, monkeypatch
):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=game.test"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([require("openssl"), *request.split(), *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    listening = asyncio.start_server(lambda _, to: to.close(), "127.0.0.1", 0, ssl=context)
    async with await listening as server:
        url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        with pytest.raises(ConnectionError, match=r"certificate is not trusted \(self.signed"):
            await reach(url)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with pytest.raises(ConnectionError, match=r"not trusted \(IP address mismatch"):
            await reach(url)


@every_way
async def test_https_to_a_server_of_plain_http_is_named(reach):
    async def refuse(reader, writer):
        await reader.read(65536)
        writer.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(refuse, "127.0.0.1", 0) as server:
        with pytest.raises(ConnectionError, match="may serve http and not https"):
            await reach(f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}")


@every_way
@pytest.mark.parametrize(
    ("error", "says"),
    [
        (socket.gaierror(socket.EAI_NONAME, "Not known"), "host name could not be looked up"),
        (OSError(errno.ENETUNREACH, "Connect call failed"), "network is unreachable"),
        (TimeoutError(), "did not answer in time"),
        (UnicodeError("label empty or too long"), "label empty"),
    ],
)
async def test_what_the_network_said_is_named(reach, error, says, monkeypatch):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    with pytest.raises(ConnectionError, match=says):
        await reach(REMOTE)


@every_way
async def test_a_closed_port_is_where_nothing_answers(reach):
    with pytest.raises(ConnectionError, match=r"nothing answers there\.$"):
        await reach(f"http://localhost:{free_port()}")


@pytest.mark.parametrize("reach", [by_socket, by_http])
@pytest.mark.parametrize("scheme", ["http", "socks5h", "gopher"])
async def test_a_proxy_that_fails_is_mentioned_without_its_password(reach, scheme, monkeypatch):
    monkeypatch.setenv("http_proxy", f"{scheme}://ana:s3cret@127.0.0.1:{free_port()}")
    with pytest.raises(Disconnected, match=r"add game\.test to no_proxy") as raised:
        await reach(REMOTE)
    assert "s3cret" not in str(raised.value)
