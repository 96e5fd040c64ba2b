"""Several `hotcold serve` on one store, and the ways to look at them."""

import asyncio
import json
import re
import signal
import time
from contextlib import contextmanager
from http.client import HTTPConnection

from tests.faults.clocks import WallClock
from tests.faults.stores import PATIENCE, side_by_side
from tests.support.processes import ServerProcess


async def until(condition, seconds=PATIENCE):
    """Polls until the condition gives something true, and returns that."""
    give_up = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up, f"still false after {seconds} s: {condition}"
        await asyncio.sleep(0.02)
    return result


@contextmanager
def frozen(*servers):
    for server in servers:
        server.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        for server in servers:
            server.process.send_signal(signal.SIGCONT)


@contextmanager
def killed(*servers):
    for server in servers:
        server.kill()
    try:
        yield
    finally:
        side_by_side(lambda server: server.start(), servers)


class Node(ServerProcess):
    process = None
    up = False
    clock = None

    def set_clock(self, seconds_ahead):
        """Starts it again if it has run on the true clock so far."""
        if self.clock:
            self.clock.set(seconds_ahead)
            return
        self.clock = WallClock(self.output.with_suffix(".clock"))
        self.clock.set(seconds_ahead)
        self.stop()
        self.env = self.clock.env
        self.start()

    def gauge(self, name):
        return float(re.search(rf"^{name} (.+)", self.get("/metrics")[1].decode(), re.M)[1])

    def start(self):
        """Starts on a fresh port, and like a supervisor tries again while the store is away."""
        give_up = time.monotonic() + PATIENCE
        while not self.up:
            self.port = 0
            try:
                super().start()
                self.up = True
            except AssertionError as failure:
                if "Cannot use Redis" not in str(failure) or time.monotonic() > give_up:
                    raise
        return self

    def kill(self):
        self.up = False
        if self.process:
            super().kill()

    def stop(self):
        self.up = False
        return super().stop()

    def get(self, path):
        """The status and the body."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def health(self):
        return self.get("/healthz")[0]

    def json(self, path):
        give_up = time.monotonic() + PATIENCE
        while (answer := self.get(path))[0] == 503 and time.monotonic() < give_up:
            time.sleep(0.1)
        assert answer[0] == 200, answer
        return json.loads(answer[1])

    def said(self):
        """Its log lines, over all its lives."""
        lines = self.output.read_text().splitlines()
        # A kill can come between a line and its end, and the next life then writes on from there.
        return [json.JSONDecoder().raw_decode(line)[0] for line in lines if line.startswith("{")]


@contextmanager
def nodes_on(store, folder, count, *flags, env=None):
    nodes = []
    try:
        for _ in range(count):
            nodes.append(Node(folder, *store.flags, *flags, env=env))
        side_by_side(Node.start, nodes)
        yield nodes
    finally:
        for node in nodes:
            node.kill()
