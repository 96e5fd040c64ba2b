"""Nodes inside the test's own process, with a clock and secrets that the test chooses, and a
socket that shows exactly what crossed it."""

import asyncio
import json
import secrets
import urllib.error
import urllib.request
from contextlib import AsyncExitStack
from itertools import count

from websockets.asyncio.client import connect

from hotcold_protocol.rules.game.fairness import SALTS
from hotcold_server.clock import system_clock
from hotcold_server.config import Config
from hotcold_server.node import running_node
from hotcold_server.redis import keys
from hotcold_server.storage import StoreConfig, open_store
from tests.support.stores import StoreParts


async def eventually(condition, seconds=30):
    """Polls until the condition, plain or async, gives something true, and returns that."""
    async with asyncio.timeout(seconds):
        while True:
            result = condition()
            if result := await result if asyncio.iscoroutine(result) else result:
                return result
            await asyncio.sleep(0.01)


class Wire:
    """A socket spoken to in plain JSON. `heard` is all that it has read so far."""

    def __init__(self, socket):
        self.socket, self.heard, self._ids = socket, [], count(1)

    async def send(self, type, **fields):
        id = next(self._ids)
        await self.socket.send(json.dumps({"type": type, "id": id, **fields}))
        return id

    async def read(self):
        self.heard.append(json.loads(await asyncio.wait_for(self.socket.recv(), 30)))
        return self.heard[-1]

    async def wait_for(self, **fields):
        """The first message, past or to come, that has these fields."""
        for message in self.heard:
            if fields.items() <= message.items():
                return message
        while not fields.items() <= (await self.read()).items():
            pass
        return self.heard[-1]

    async def ask(self, type, **fields):
        return await self.wait_for(re=await self.send(type, **fields))

    async def do(self, type, **fields):
        reply = await self.ask(type, **fields)
        assert reply["type"] == "ok", reply
        return reply

    async def create(self, **settings):
        return (await self.do("create", **{"countdown_seconds": 0, **settings}))["match"]

    async def guess(self, code, *values, round=1):
        for value in values:
            await self.do("guess", match=code, round=round, value=value)

    def events(self, type=None):
        return [m for m in self.heard if "at" in m and type in (None, m["type"])]


class Rig:
    """Nodes on one store. The secret is the `secret_index`-th of its range: 37 of 1–100."""

    def __init__(self, store_config=None):
        self.store_config, self.stack = store_config or StoreConfig(memory=True), AsyncExitStack()
        self.secret_index, self.ahead_ms = 36, 0
        self.nodes = []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.stack.aclose()

    @property
    def node(self):
        return self.nodes[0]

    @property
    def store(self):
        return StoreParts(self.node.store)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.node.port}"

    def clock(self):
        return system_clock() + self.ahead_ms

    def draw(self, below):
        return secrets.randbelow(below) if below == SALTS else self.secret_index % below

    async def start(self, clock=None, **config):
        store = await self.stack.enter_async_context(open_store(self.store_config))
        # A busy test machine is no outage.
        store.shards.timeout = 20
        config = Config(**{"port": 0, "commands_per_second": 0, **config})
        running = running_node(store, config, clock or self.clock, self.draw)
        self.nodes.append(await self.stack.enter_async_context(running))
        return self.nodes[-1]

    async def socket(self, node=None, **options):
        url = f"ws://127.0.0.1:{(node or self.node).port}/ws"
        socket = await connect(url, max_queue=options.pop("max_queue", None), **options)
        self.stack.callback(socket.transport.abort)
        return Wire(socket)

    async def player(self, name=None, node=None, **hello):
        wire = await self.socket(node)
        welcome = await wire.ask("hello", **({"name": name} if name else {}), **hello)
        wire.id, wire.token = welcome["player"], welcome["token"]
        return wire

    async def get(self, path, method="GET", headers=None):
        """The status, the headers and the body."""

        def fetch():
            request = urllib.request.Request(self.url + path, None, headers or {}, method=method)
            try:
                response = urllib.request.urlopen(request, timeout=60)
            except urllib.error.HTTPError as error:
                response = error
            with response:
                return response.status, response.headers, response.read()

        return await asyncio.to_thread(fetch)

    async def json(self, path):
        status, _, body = await self.get(path)
        assert status == 200, body
        return json.loads(body)

    async def export(self, code):
        status, _, body = await self.get(f"/api/matches/{code}/events")
        assert status == 200, body
        return [json.loads(line) for line in body.splitlines()]

    async def redis(self, code, *command):
        """Runs a command on the shard of this match."""
        return await self.store.shards.ask(keys.partition(code), command)
