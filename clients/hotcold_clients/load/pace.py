"""When guesses are sent: as fast as they are answered, or on a timetable."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from math import inf
from time import perf_counter

Send = Callable[[float], None]
"""Sends one player's next guess, given the time from which its latency counts."""

_TIMER_STEP = 0.001


class Pace:
    """Flat out: a player guesses as soon as they can, with at most `most_in_flight` unanswered."""

    def __init__(self, most_in_flight: float = inf) -> None:
        self._most_in_flight = most_in_flight
        self._in_flight = 0
        self._waiting: deque[Send] = deque()
        self._running = False

    def start(self) -> None:
        self._running = True
        self._release()

    def stop(self) -> None:
        self._running = False

    def ready(self, send: Send) -> None:
        """A player has a guess to make. Players take their turns in the order they came."""
        self._waiting.append(send)
        self._release()

    def answered(self) -> None:
        self._in_flight -= 1
        self._release()

    def behind(self) -> bool:
        """Whether a guess is due that no player has been free to send."""
        return False

    def give_up(self) -> Iterator[float]:
        """Sends no more, and gives the times of the guesses that were due."""
        self.stop()
        return iter(())

    def _release(self) -> None:
        while self._running and self._waiting and self._in_flight < self._most_in_flight:
            self._in_flight += 1
            self._waiting.popleft()(perf_counter())


class FixedRate(Pace):
    """Guesses fall due at even intervals, whatever the server does.

    One that finds every player waiting for an answer is sent late but timed from when it was due,
    so a stall is charged to every guess that it held up.
    """

    def __init__(self, per_second: float) -> None:
        super().__init__()
        self._interval = 1 / per_second
        self._due = self._end = inf

    def start(self) -> None:
        self._due, self._end = perf_counter(), inf
        self._tick()

    def stop(self) -> None:
        self._end = min(self._end, perf_counter())

    def behind(self) -> bool:
        return self._due <= min(self._end, perf_counter())

    def give_up(self) -> Iterator[float]:
        self.stop()
        first, self._due = self._due, inf
        missed = int((self._end - first) / self._interval) + 1 if first <= self._end else 0
        return (first + self._interval * number for number in range(missed))

    def _release(self) -> None:
        while self._waiting and self.behind():
            due, self._due = self._due, self._due + self._interval
            self._waiting.popleft()(due)

    def _tick(self) -> None:
        self._release()
        if self._end == inf:
            wait = max(self._due - perf_counter(), _TIMER_STEP)
            asyncio.get_running_loop().call_later(wait, self._tick)
