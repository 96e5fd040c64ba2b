"""What any HTTP client may expect of the port."""

import asyncio
import re
from email.utils import parsedate_to_datetime

import pytest

from hotcold_server import limits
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


async def test_endless_headers_are_refused(connection):
    reader, writer = connection
    writer.write(b"GET / HTTP/1.1\r\nX: " + b"a" * limits.REQUEST_BYTES)
    assert (await reader.readline()).split()[1] == b"400"


async def test_a_request_that_never_ends_is_dropped(rig, connection):
    reader, writer = connection
    writer.write(b"GET / HTTP/1.1\r\n")

    async def dropped():
        await rig.node.http.count_a_second()
        return reader.at_eof() or reader.exception()

    await eventually(dropped)
