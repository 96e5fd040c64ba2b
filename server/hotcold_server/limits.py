"""The node's limits. Those of a match are among the rules; docs/limits.md lists them all."""

import time

MESSAGE_BYTES = 4096
BYTES_PER_TURN = 4096
"""Of one socket's input. The rest waits for the next turn of the event loop."""
HELLO_SECONDS = 10
PING_AFTER_SECONDS = 20
SILENCE_SECONDS = 60
CLOSING_SECONDS = 10
UNSENT_BYTES = 2**20
SUBSCRIPTIONS = 32
OPEN_MATCHES = 100
LISTED_MATCHES = 200
WAITING_JOBS = 128
REPORT_CACHE_BYTES = 96 * 2**20
REQUEST_BYTES = 2**16
URL_BYTES = 4096
HEADERS = 100
PIPELINED_REQUESTS = 32

COMMANDS_IN_FLIGHT = 512
"""Past this a socket is not read until some have been answered."""
SLOW_COMMANDS = 128
"""Fewer than the above, so that these alone never stop a socket's guesses from being read."""

UNKNOWN_CODES = 20
UNKNOWN_CODES_PER_SECOND = 1 / 3
NODE_UNKNOWN_CODES = 500
NODE_UNKNOWN_CODES_PER_SECOND = 50


class Allowance:
    """A token bucket: `burst` at once, refilled at `rate` a second."""

    __slots__ = ("_at", "_burst", "_left", "rate")

    def __init__(self, rate: float, burst: float) -> None:
        self.rate = rate
        self._burst = self._left = burst
        self._at = time.monotonic()

    def available(self) -> bool:
        now = time.monotonic()
        self._left = min(self._burst, self._left + (now - self._at) * self.rate)
        self._at = now
        return self._left >= 1

    def spend(self) -> None:
        self._left -= 1
