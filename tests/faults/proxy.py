"""A loopback proxy in front of one Redis, which can lose what Redis says."""

import socket
import threading
from contextlib import suppress

_A_GUESS = b'"type":"clue"'
_ACCEPTED = b"*1\r\n:1\r\n"


def _hang_up(*sockets):
    for one in sockets:
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)


class Proxy:
    """It runs on threads, so that it goes on whatever the test is waiting for."""

    def __init__(self, upstream):
        self.deaf = False
        """While true, no published message gets through. Everything else does."""
        self.upstream = upstream
        self._loss = None
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def lose_a_reply(self, lost, hang_up):
        """Until the event `lost` is set, looks for a reply that says a guess went in, to drop it.

        That connection is then closed, or without `hang_up` it stays open and silent.
        """
        self._loss = lost, hang_up

    def close(self):
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                node, _ = self._listener.accept()
                threading.Thread(target=self._relay, args=[node], daemon=True).start()

    def _relay(self, node):
        with suppress(OSError), node, socket.create_connection(self.upstream) as redis:
            for end in (node, redis):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            guessing = threading.Event()
            replies = threading.Thread(target=self._answer, args=[redis, node, guessing])
            replies.daemon = True
            replies.start()
            with suppress(OSError):
                while data := node.recv(2**16):
                    if _A_GUESS in data:
                        guessing.set()
                    redis.sendall(data)
            _hang_up(node, redis)
            replies.join()

    def _answer(self, redis, node, guessing):
        with suppress(OSError):
            while data := redis.recv(2**16):
                if guessing.is_set():
                    guessing.clear()
                    lost, hang_up = self._loss or (None, False)
                    if lost and not lost.is_set() and data.startswith(_ACCEPTED):
                        lost.set()
                        while not hang_up and redis.recv(2**16):
                            pass
                        break
                if not (self.deaf and b"smessage" in data):
                    node.sendall(data)
        _hang_up(node, redis)
