"""A strategy is one function from a `Turn` to a guess. Here it is loaded, asked and held to that.

A strategy file is Python that runs with its user's rights: there is no sandbox.
"""

import operator
import random
import runpy
import secrets
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hotcold_clients.bots.levels import next_guess, textbook_guess
from hotcold_protocol.client.game import Turn
from hotcold_protocol.rules.game.modes import counts
from hotcold_protocol.wire.vocabulary import BotLevel

Strategy = Callable[[Turn], int]

MOST_SECONDS = 5.0
"""The time that a strategy has to come up with a guess."""
MOST_TRIES = 100
"""Repeats and numbers out of range cost no attempt, so only this many in a row are allowed."""


class Forfeit(Exception):
    """A strategy gave no guess. The message says what it did instead."""


class OutOfTime(Forfeit):
    pass


class _Alarm(BaseException):
    """Not an `Exception`, so that a strategy's own error handling lets it through."""


def built_in(level: BotLevel) -> Strategy:
    """A level as it plays against people, who must not be able to predict it."""
    return lambda turn: next_guess(level, turn, seed=secrets.token_hex(16))


def textbook(level: BotLevel) -> Strategy:
    """A level as it plays in the arena, where a run can be repeated."""
    return lambda turn: textbook_guess(level, turn, seed=str(random.random()))


def load(path: Path) -> Strategy:
    """The function `guess` of a Python file. Raises ValueError with the reason if there is none."""
    # As `python FILE` does: the file can import its neighbours, and has no arguments of ours.
    sys.path.insert(0, str(path.resolve().parent))
    sys.argv = [str(path)]
    try:
        strategy: Strategy | None = runpy.run_path(str(path)).get("guess")
    except (Exception, SystemExit) as error:
        raise ValueError(f"{path} cannot be loaded: it raised {_located(error)}.") from error
    if not callable(strategy):
        raise ValueError(f"{path} has no function guess(turn).")
    return strategy


def ask(strategy: Strategy, turn: Turn) -> int:
    """The strategy's next number that will count as a guess. Raises `Forfeit` if none comes."""
    tried = {clue.value for clue in turn.clues}
    try:
        with _time_limit(MOST_SECONDS):
            for _ in range(MOST_TRIES):
                value = _integer(strategy(turn))
                if value not in tried and counts(turn.settings, value):
                    return value
    except Forfeit:
        raise
    except _Alarm:
        raise OutOfTime(f"gave no guess within {MOST_SECONDS:g} s") from None
    except (Exception, SystemExit) as error:
        raise Forfeit(f"raised {_located(error)}") from error
    fault = "already tried" if value in tried else "out of range"
    raise Forfeit(f"gave {MOST_TRIES} useless numbers in a row (the last, {value}, was {fault})")


def _integer(answer: int) -> int:
    """Takes any kind of integer, numpy's included, that the protocol can carry."""
    if isinstance(answer, bool) or not hasattr(answer, "__index__"):
        raise Forfeit(f"returned {answer!r:.40}, which is not an integer")
    if abs(answer) > 2**53:
        raise Forfeit("returned a number beyond ±2^53")
    return operator.index(answer)


def _located(error: BaseException) -> str:
    said = f"{type(error).__name__}: {error}".removesuffix(": ")
    if isinstance(error, SyntaxError):
        return said
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{said} ({Path(frame.filename).name}, line {frame.lineno})"


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Only a signal stops a loop that never ends, so this is for the main thread of a Unix."""
    if sys.platform == "win32":
        yield
        return

    def on_alarm(*_: object) -> None:
        raise _Alarm

    handler = signal.signal(signal.SIGALRM, on_alarm)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
