"""Reads one of a server's HTTP routes."""

import asyncio
from http.client import HTTPException
from typing import TypeVar
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import msgspec

from hotcold_protocol.client.address import read_server
from hotcold_protocol.client.connection import Disconnected
from hotcold_protocol.client.network import is_this_machine, unreachable
from hotcold_protocol.client.unreadable import UPDATE
from hotcold_protocol.wire.codec import UNREADABLE, is_from_newer
from hotcold_protocol.wire.replies import relayed_refusal

_ANSWER_SECONDS = 30
_Report = TypeVar("_Report")


class _Problem(msgspec.Struct):
    code: str
    message: str


async def fetch_report(server: str, path: str, kind: type[_Report]) -> _Report:
    """The JSON at `path`, as one of the types in `wire.reports`."""
    body = await fetch(server, path)
    try:
        return msgspec.json.decode(body, type=kind)
    except UNREADABLE as error:
        if is_from_newer(body, kind):
            raise relayed_refusal("outdated", UPDATE) from None
        raise Disconnected(f"{server} did not answer as a hotcold server does: {error}.") from None


async def fetch(server: str, path: str) -> bytes:
    """The body at `path`, such as `/api/daily`. The server's own error raises `Refusal`, and
    any other failure `Disconnected`."""
    server = read_server(server)
    try:
        status, body = await asyncio.to_thread(_get, f"{server}/{path.lstrip('/')}")
    except (OSError, HTTPException, ValueError) as error:
        raise Disconnected(unreachable(server, error)) from None
    if status == 200:
        return body
    try:
        problem = msgspec.json.decode(body, type=_Problem)
    except UNREADABLE:
        raise Disconnected(
            f"Cannot reach a hotcold server at {server}: the answer was HTTP status {status}."
        ) from None
    raise relayed_refusal(problem.code, problem.message)


def _get(url: str) -> tuple[int, bytes]:
    opener = build_opener(ProxyHandler({} if is_this_machine(url) else None))
    try:
        response = opener.open(url, timeout=_ANSWER_SECONDS)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read()
