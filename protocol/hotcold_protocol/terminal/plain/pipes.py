"""Standard input and output, a line at a time."""

import asyncio
import select
import sys
import threading
from contextlib import suppress


def write(*lines: str) -> None:
    if lines:
        print(*lines, sep="\n", flush=True)


def is_typed() -> bool:
    """Whether a person types the lines as the game goes, instead of having sent them ahead."""
    return sys.stdin is not None and sys.stdin.isatty()


class Lines:
    """Standard input, read one line ahead. A line stays the next one until it is dropped."""

    def __init__(self) -> None:
        self.typed = is_typed()
        self._next: asyncio.Future[str | None] | None = None

    async def peek(self) -> str | None:
        """The next line; None at the end of the input."""
        if self._next is None:
            self._next = asyncio.get_running_loop().create_future()
            # A thread, because no event loop can wait on a plain file. It is a daemon and reads
            # unbuffered, so that a read that never returns holds up no exit.
            threading.Thread(target=_read_into, args=[self._next], daemon=True).start()
        return await asyncio.shield(self._next)

    def drop(self) -> None:
        self._next = None

    @property
    def ready(self) -> str | None:
        """The next line, if it has been read."""
        return self._next.result() if self._next and self._next.done() else None

    def drop_unread(self) -> bool:
        """Empties the terminal of what a person has typed that was not read yet, such as half a
        line. It says whether that held a whole line."""
        if sys.platform == "win32":
            return False
        import termios

        whole, _, _ = select.select([sys.stdin], [], [], 0)
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        return bool(whole)


def _read_into(future: asyncio.Future[str | None]) -> None:
    line = b""
    with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as source:
        line = source.readline() if sys.stdin else b""
    text = line.decode("utf-8-sig", "replace") if line else None
    with suppress(RuntimeError):  # The loop has closed.
        future.get_loop().call_soon_threadsafe(future.set_result, text)
