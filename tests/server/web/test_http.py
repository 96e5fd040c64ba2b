"""What any HTTP client may expect of the port."""

import asyncio
import json
import re
from email.utils import parsedate_to_datetime

import pytest

from hotcold_server import limits
from tests.support import api
from tests.support.nodes import eventually


@pytest.fixture
async def connection(rig):
    reader, writer = await asyncio.open_connection("127.0.0.1", rig.node.port)
    yield reader, writer
    writer.close()


async def test_a_response_has_a_date(rig):
    assert parsedate_to_datetime((await rig.get("/healthz"))[1]["Date"]).year >= 2026


@pytest.mark.parametrize("accepted", ["gzip;q=0", "identity", "br, gzip; q=0.0"])
async def test_a_client_that_declines_gzip_gets_none(rig, accepted):
    _, headers, _ = await rig.get("/static/main.js", headers={"Accept-Encoding": accepted})
    assert "Content-Encoding" not in headers


async def test_one_connection_serves_many_requests(connection):
    reader, writer = connection
    for path in (b"/", b"/static/main.js", b"/api/daily"):
        writer.write(b"GET " + path + b" HTTP/1.1\r\nHost: x\r\n\r\n")
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.split()[1] == b"200"
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("cut_at", [0, 30, -9])
async def test_a_post_that_offers_http_2_keeps_its_body(rig, connection, chunked, cut_at):
    reader, writer = connection
    body = b'{"players":["Ana","Bob"]}'
    request = (
        b"POST /api/matches HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer %s\r\n" % (b"t" * 16)
        + b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
        + (
            b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n"
            if chunked
            else b"Content-Length: %d\r\n\r\n%s"
        )
        % (len(body), body)
    )
    for _ in range(2):
        writer.write(request[:cut_at])
        await rig.get("/ws")
        writer.write(request[cut_at:])
        await reader.readuntil(b"\r\n\r\n")
        assert len(json.loads(await reader.readline())["seats"]) == 2


@pytest.mark.parametrize("behind_it", [b"", b"GET /ws HTTP/1.1\r\n\r\n"])
async def test_a_wait_ends_when_its_caller_hangs_up(rig, connection, behind_it):
    _, writer = connection
    code, routes = (await api.opened(rig.url, seats=2))["match"], rig.node._match_routes
    writer.write(f"GET /api/matches/{code}?wait=300 HTTP/1.1\r\n\r\n".encode())
    await eventually(lambda: routes._waiting)
    writer.write(behind_it)
    writer.close()
    await eventually(lambda: not routes._waiting)


@pytest.mark.parametrize(
    "sent",
    [
        b"GET / HTTP/1.1\r\nX: " + b"a" * limits.REQUEST_BYTES,
        b"GET / HTTP/1.1\r\nX: " + b"a" * limits.REQUEST_BYTES + b"\r\n\r\n",
        b"GET / HTTP/1.1\r\n" + b"X: a\r\n" * 101 + b"\r\n",
        b"GET /" + b"a" * limits.URL_BYTES + b" HTTP/1.1\r\n\r\n",
        b"GET / HTTP/1.1\r\n\r\n" * 100,
    ],
    ids=["endless header", "long header", "many headers", "long address", "many requests"],
)
async def test_too_much_is_refused_before_any_route_sees_it(connection, sent):
    reader, writer = connection
    writer.write(sent)
    assert (await reader.readline()).split()[1] == b"400"


async def test_a_request_that_never_ends_is_dropped(rig, connection):
    reader, writer = connection
    writer.write(b"GET / HTTP/1.1\r\n")

    async def dropped():
        await rig.node.http.count_a_second()
        return reader.at_eof() or reader.exception()

    await eventually(dropped)
