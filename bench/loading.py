"""`python -m bench.loading`: how long an invitation takes to show its Join button, from far away.

Chromium opens a link to a two-seat match through a proxy on loopback that delays every byte, and
charges each new connection one more round trip, as TCP's handshake does. Bandwidth is not limited,
and there is no TLS. A cold visit has an empty cache; the second is a new tab of the same browser.
Today's code and the release take turns.
"""

import argparse
import asyncio
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from statistics import median
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, async_playwright

from bench.install import CHROMIUMS, BenchError
from bench.servers import BUILDS, running
from hotcold_protocol.client import connect

_NOTE_THE_BUTTON = """window.joinAt = new Promise((resolve) => {
    new MutationObserver(() => {
        const buttons = [...document.querySelectorAll("button")];
        const join = buttons.some((one) => one.textContent.includes("Join the match"));
        if (join) resolve(performance.now());
    }).observe(document, { childList: true, subtree: true });
})"""


@dataclass
class Visit:
    ms: float = 0
    requests: int = 0
    """Over HTTP, without the socket."""
    received: int = 0


class Way:
    """A way to a node with a fixed round trip. It counts what passes in `visit`."""

    def __init__(self, node: str, round_trip_ms: int) -> None:
        self._node, self._one_way = urlsplit(node), round_trip_ms / 2000
        self._browsers: list[asyncio.StreamWriter] = []
        self.visit = Visit()

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[str]:
        async with await asyncio.start_server(self._serve, "127.0.0.1", 0) as server:
            yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"

    def cut(self) -> None:
        """Closes every connection, as the time between two visits would."""
        while self._browsers:
            self._browsers.pop().close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._browsers.append(writer)
        connected = asyncio.get_running_loop().time() + 2 * self._one_way
        from_node, to_node = await asyncio.open_connection(self._node.hostname, self._node.port)
        await asyncio.gather(
            self._relay(reader, to_node, connected), self._relay(from_node, writer)
        )

    async def _relay(
        self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, connected: float = 0
    ) -> None:
        """Only the browser's side waits to be `connected`."""
        loop, due = asyncio.get_running_loop(), 0.0
        with suppress(OSError):
            while data := await source.read(2**16):
                if connected:
                    self.visit.requests += bool(re.match(rb"GET (?!/ws )", data))
                else:
                    self.visit.received += len(data)
                due = max(due + 1e-6, max(loop.time(), connected) + self._one_way)
                loop.call_at(due, lambda data: sink.is_closing() or sink.write(data), data)
        await asyncio.sleep(due - loop.time())
        sink.close()


async def _visit(context: BrowserContext, way: Way, node: str) -> tuple[Visit, Visit]:
    """A cold visit and a second one, each to a new invitation and over new connections."""
    visits = []
    await context.add_init_script(_NOTE_THE_BUTTON)
    async with way.opened() as far, connect(node) as host:
        for _ in range(2):
            game = await host.create(seats=2)
            page = await context.new_page()
            visit = way.visit = Visit()
            await page.goto(f"{far}/m/{game.code}", wait_until="commit")
            visit.ms = await asyncio.wait_for(page.evaluate("window.joinAt"), 60)
            # What the page asks for late, such as its icon, belongs to this visit too.
            await page.wait_for_load_state("networkidle")
            await page.close()
            way.cut()
            visits.append(visit)
    return visits[0], visits[1]


async def measure(round_trip_ms: int, repeats: int) -> None:
    if not (program := next(filter(None, map(shutil.which, CHROMIUMS)), None)):
        raise BenchError("This benchmark needs Chromium on PATH.")
    results: dict[str, list[tuple[Visit, Visit]]] = {build: [] for build in BUILDS}
    async with AsyncExitStack() as stack:
        nodes = {build: stack.enter_context(running(build)).node.url for build in BUILDS}
        playwright = await stack.enter_async_context(async_playwright())
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = await playwright.chromium.launch(executable_path=program, args=flags)
        for build in BUILDS * repeats:
            async with await browser.new_context() as context:
                way = Way(nodes[build], round_trip_ms)
                results[build].append(await _visit(context, way, nodes[build]))
    print("| | Visit | Seconds to Join | Requests | KB received |\n| --- | --- | --- | --- | --- |")
    for build, pairs in results.items():
        for name, visits in zip(("cold", "second"), zip(*pairs, strict=True), strict=True):
            seconds = [visit.ms / 1000 for visit in visits]
            spread = f"{median(seconds):.2f} ({min(seconds):.2f}–{max(seconds):.2f})"
            requests = median(visit.requests for visit in visits)
            received = median(visit.received for visit in visits) / 1000
            print(f"| {build} | {name} | {spread} | {requests:g} | {received:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.loading", description=__doc__)
    parser.add_argument("--round-trip", type=int, default=250, help="in ms; default: 250")
    parser.add_argument("--repeats", type=int, default=5, help="default: 5")
    asked = parser.parse_args()
    try:
        asyncio.run(measure(asked.round_trip, asked.repeats))
    except BenchError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
