"""What other players feel of a reader that never reads, and of sockets that come and go."""

import asyncio
import socket
import time
from collections.abc import Awaitable, Sequence
from urllib.parse import urlsplit

from bench.install import BenchError
from bench.rig import PATIENCE, Figures, Rig, Run, check, playing, row, wait
from bench.servers import Server, running
from bench.works.guessing import rival_latency
from hotcold_clients.load.line import Line
from hotcold_clients.load.meter import Meter
from hotcold_clients.load.pace import FixedRate, Pace
from hotcold_clients.load.player import Shape
from hotcold_clients.load.run import present
from hotcold_clients.load.table import Table
from hotcold_clients.load.websocket import WebSocket
from hotcold_protocol.client.address import socket_url
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.commands import Hello, Unwatch, Watch

MATCHES, RATE = 32, 2000
VISITORS, VISITORS_A_SECOND, VISITORS_AT_ONCE = 10_000, 500, 50
STALL_SECONDS = 15
MATCH_SECONDS = 8
"""About how long a match lasts at this rate, and so how long memory takes to level off."""


async def bear(rig: Rig) -> Run:
    return {
        row(build, phase): figures
        for build in rig.servers("release")
        for phase, figures in (await _phases(build)).items()
    }


async def _phases(build: str) -> Run:
    with running(build) as server:
        meter, pace, urls = Meter(PATIENCE), FixedRate(RATE), [server.node.url]
        duels = [Table(urls, Shape(), pace, meter, number) for number in range(MATCHES)]
        still = Table(urls, Shape(), Pace(), meter)

        async def during(phase: Awaitable[Figures | None]) -> Figures:
            meter.restart()
            began, cpu = time.perf_counter(), server.node.cpu_seconds()
            sizes = [server.node.mebibytes()]
            task = asyncio.ensure_future(phase)
            while not task.done():
                await asyncio.wait([task], timeout=0.25)
                sizes.append(server.node.mebibytes())
            check(meter)
            return {
                **rival_latency(meter),
                "node busy %": (server.node.cpu_seconds() - cpu)
                * 100
                / (time.perf_counter() - began),
                "node MiB": max(sizes),
                "grown MiB": max(sizes) - sizes[0],
                **(task.result() or {}),
            }

        async with present([*duels, still]), playing(meter, pace):
            await wait(meter, MATCH_SECONDS)
            return {
                "undisturbed": await during(wait(meter, MATCH_SECONDS)),
                "a reader that never reads": await during(_never_read(server, duels, meter)),
                "10,000 come and go": await during(_come_and_go(server, still, meter)),
            }


async def _never_read(server: Server, duels: Sequence[Table], meter: Meter) -> Figures:
    """One socket watches every match. It reads only at the end, to learn if it was cut off."""
    reader = WebSocket(lambda _: None, lambda _: None)
    wire, address = socket.socket(), urlsplit(server.node.url)
    # With loopback's huge segments the kernel would hold megabytes, and the node see no stall.
    wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
    wire.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    wire.connect((address.hostname, address.port))
    await asyncio.get_running_loop().create_connection(lambda: reader, sock=wire)
    await reader.upgrade(socket_url(server.node.url))
    reader.transport.pause_reading()
    reader.send(encode(Hello(bot=True)))

    async def follow(last: str | None, code: str) -> None:
        if last:
            reader.send(encode(Unwatch(match=last)))
        reader.send(encode(Watch(match=code)))

    try:
        for duel in duels:
            await follow(None, duel.match or "")
            duel.followers.append(follow)
        await wait(meter, STALL_SECONDS)
        if reader.is_open:
            reader.transport.resume_reading()
        cut_off = await meter.until(lambda: not reader.is_open, seconds=1)
    finally:
        reader.close()
    return {"cut off": int(cut_off)}


async def _come_and_go(server: Server, still: Table, meter: Meter) -> None:
    """Each says hello, watches a match and goes: every other one without a word."""

    async def visit(number: int) -> None:
        line = Line(meter, lambda _: None)
        await line.open(server.node.url)
        await line.request(Watch(match=still.match or ""))
        if number % 2:
            line.socket.close()
        else:
            line.socket.is_open = False
            line.socket.transport.abort()

    began, room = time.perf_counter(), asyncio.Semaphore(VISITORS_AT_ONCE)
    try:
        async with asyncio.TaskGroup() as visits:
            for number in range(VISITORS):
                if (early := began + number / VISITORS_A_SECOND - time.perf_counter()) > 0:
                    await asyncio.sleep(early)
                await room.acquire()
                visits.create_task(visit(number)).add_done_callback(lambda _: room.release())
    except* OSError as failures:
        raise BenchError(str(failures.exceptions[0])) from None
