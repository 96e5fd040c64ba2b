"""A strategy file in a process of its own, which is sent each turn and answers with a guess.

Whatever the file does there, such as crash, hang or patch a library, costs only its own games, and
the secret is never in its memory. This is no sandbox: it still has its user's rights.
"""

import multiprocessing
import random
import signal
from multiprocessing.connection import Connection
from pathlib import Path

from hotcold_clients.bots import strategy
from hotcold_clients.bots.printing import LabelledOutput
from hotcold_clients.bots.strategy import Forfeit, OutOfTime
from hotcold_protocol.client.game import Turn

LOAD_SECONDS = 10.0
"""The time that a file has for its imports and whatever else it does on loading."""
GRACE_SECONDS = 1.0
"""The process enforces the time limit itself. If it is silent for this much longer, it is ended."""


class Unloadable(Forfeit):
    """The file gives no strategy, so it forfeits every game."""


class Died(Forfeit):
    pass


class StrategyProcess:
    """It starts at the first turn, and again after it has had to be ended."""

    def __init__(self, path: Path, seed: str) -> None:
        self._path, self._seed = path, seed
        self._running: tuple[multiprocessing.process.BaseProcess, Connection] | None = None

    def ask(self, turn: Turn) -> int:
        """As `strategy.ask`: the next guess, or a `Forfeit`."""
        pipe = self._running[1] if self._running else self._start()
        late = OutOfTime(f"gave no guess within {strategy.MOST_SECONDS:g} s")
        return self._exchange(pipe, turn, strategy.MOST_SECONDS + GRACE_SECONDS, late)

    def close(self) -> None:
        if self._running:
            (process, pipe), self._running = self._running, None
            process.kill()
            process.join()
            pipe.close()

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_answer_turns, args=(theirs, self._path, self._seed))
        process.start()
        theirs.close()
        self._running = process, ours
        # Python's own start is not counted against the file.
        ours.poll(None)
        late = Unloadable(f"was still loading after {LOAD_SECONDS:g} s")
        try:
            self._exchange(ours, None, 0, late)
            self._exchange(ours, None, LOAD_SECONDS, late)
        except Died:
            raise Unloadable("ended its process as it loaded") from None
        return ours

    def _exchange(self, pipe: Connection, turn: Turn | None, seconds: float, late: Forfeit) -> int:
        try:
            if turn:
                pipe.send(turn)
            if not pipe.poll(seconds):
                self.close()
                raise late
            answer: int | Forfeit = pipe.recv()
        except (EOFError, OSError):
            self.close()
            raise Died("ended its process") from None
        if isinstance(answer, Forfeit):
            raise answer
        return answer


def _answer_turns(pipe: Connection, path: Path, seed: str) -> None:
    """Says when it has started and when it has loaded, and then answers until it is ended."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    output = LabelledOutput(f"{path}, loading")
    output.take_over()

    def answer(result: int | Forfeit) -> None:
        output.end_line()
        pipe.send(result)

    random.seed(seed)
    pipe.send(0)
    try:
        guess = strategy.load(path)
    except ValueError as error:
        answer(Unloadable(str(error).removeprefix(f"{path} ").removesuffix(".")))
        return
    answer(0)
    while True:
        try:
            turn: Turn = pipe.recv()
            output.relabel(f"{path}, guess {len(turn.clues) + 1}")
            answer(strategy.ask(guess, turn))
        except Forfeit as forfeit:
            answer(forfeit)
        except EOFError:
            return
