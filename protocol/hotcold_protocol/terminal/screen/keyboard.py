"""Tells the key presses that were meant from those that were not. Times are in seconds."""

from math import inf

DOUBLE_PRESS = 0.3
"""Nobody reads a new screen and answers it faster than this."""

PAUSE_BETWEEN_NUMBERS = 0.6


class Repeats:
    """Notices a key that was pressed twice, or is being held."""

    def __init__(self) -> None:
        self._key, self._at = "", -inf

    def would_repeat(self, key: str, now: float) -> bool:
        return key == self._key and now < self._at + DOUBLE_PRESS

    def press(self, key: str, now: float) -> bool:
        """Notes a press, and says whether it is a repeat."""
        repeat = self.would_repeat(key, now)
        self._key, self._at = key, now
        return repeat


class LateNumber:
    """A number that was begun for a round that has ended. Its remaining digits can arrive after
    the next round has opened, so they are dropped until Enter or a pause."""

    def __init__(self) -> None:
        self._until = -inf

    def going_on(self, now: float) -> bool:
        return now < self._until

    def digit_dropped(self, now: float) -> None:
        self._until = now + PAUSE_BETWEEN_NUMBERS

    def finish(self) -> None:
        self._until = -inf
