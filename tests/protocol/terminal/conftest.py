import json
from contextlib import ExitStack
from itertools import count

import pytest
from websockets.sync.client import connect

from hotcold_protocol.client.address import socket_url
from tests.support.terminal import Piped, Terminal


class Rival:
    """Somebody else at the same server, who speaks the protocol directly."""

    def __init__(self, socket, name):
        self._socket, self._ids, self.events = socket, count(1), []
        self.player = self.send("hello", name=name)["player"]

    def send(self, type, **fields):
        id = next(self._ids)
        self._socket.send(json.dumps({"type": type, "id": id, **fields}))
        while (reply := json.loads(self._socket.recv(30))).get("re") != id:
            self.events.append(reply)
        assert reply["type"] != "error", reply
        return reply

    def create(self, **settings):
        return self.send("create", **{"countdown_seconds": 0, **settings})["match"]

    def find_the_number(self, match, round=1, low=1, high=100):
        while True:
            guess = (low + high) // 2
            self.send("guess", match=match, round=round, value=guess)
            clue = [event for event in self.events if event.get("value") == guess][-1]
            if clue["direction"] == "correct":
                return guess
            low, high = (guess + 1, high) if clue["direction"] == "too_low" else (low, guess - 1)


@pytest.fixture
def running():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def terminal(server, running):
    return lambda *words, **how: running(Terminal(*words, "--server", server, **how))


@pytest.fixture
def piped(server, running):
    return lambda *words, **how: running(Piped(*words, "--server", server, **how))


@pytest.fixture
def rival(server, running):
    return lambda name="Ben", at=server: Rival(
        running(connect(socket_url(at), max_queue=None)), name
    )
