"""`hotcold` as a person meets it: on an 80×24 pseudo-terminal, or through pipes."""

import os
import re
import subprocess
import threading
from contextlib import suppress

import pexpect
import pyte

from tests.support.processes import HOTCOLD, wait_for

ENTER, ESCAPE, CTRL_C, CTRL_D = "\r", "\x1b", "\x03", "\x04"
UP, DOWN, RIGHT, LEFT, HOME, END = (f"\x1b[{letter}" for letter in "ABCDHF")


class _Program:
    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def _await(self, pattern, text):
        try:
            return wait_for(lambda: re.search(pattern, text()))
        except AssertionError:
            raise AssertionError(f"never saw {pattern!r} in:\n{self.text}") from None

    def find_the_number(self, low=1, high=100):
        """Halves the range until a guess is right, and gives the guesses."""
        guesses = []
        while True:
            guesses.append(guess := (low + high) // 2)
            direction = self.guess(guess)
            if direction is None:
                return guesses
            low, high = (guess + 1, high) if direction == "low" else (low, guess - 1)


class Terminal(_Program):
    """`hotcold` with these arguments. `screen` is what a terminal would show."""

    def __init__(self, *arguments, env=None, columns=80, rows=24, program=HOTCOLD):
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        self.screen = pyte.Screen(columns, rows)
        self.raw = b""
        self._stream = pyte.ByteStream(self.screen)
        self._child = pexpect.spawn(
            program,
            [str(argument) for argument in arguments],
            env={**inherited, "TERM": "xterm-256color", **(env or {})},
            dimensions=(rows, columns),
            use_poll=True,
        )
        self._child.delaybeforesend = None

    @property
    def text(self):
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            while True:
                data = self._child.read_nonblocking(65536, timeout=0.01)
                self.raw += data
                self._stream.feed(data)
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        lines = ("".join(self.screen.buffer[y][x].data for x in columns) for y in rows)
        return "\n".join(line.rstrip() for line in lines)

    def see(self, pattern):
        """Waits until the screen matches, and gives the match."""
        return self._await(pattern, lambda: self.text)

    def type(self, keys):
        self._child.send(keys)

    def guess(self, value):
        """Gives "low" or "high"; None for the right number."""
        self.type(f"{value}{ENTER}")
        return self.see(rf"\b{value} is too (low|high)|\b{value} is correct|\b{value}✓")[1]

    def finish(self):
        """Waits for the program's end, and gives its exit status."""
        wait_for(lambda: self.text is not None and not self._child.isalive())
        assert "Traceback" not in self.text, self.text
        return self._child.exitstatus

    def kill(self):
        self._child.close(force=True)


class Piped(_Program):
    """`hotcold` with pipes for its input and output. `text` is all that it has written."""

    def __init__(self, *arguments, env=None, program=HOTCOLD):
        self.text = ""
        self._heard = 0
        self.process = subprocess.Popen(
            [program, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **(env or {})},
            encoding="utf-8",
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self.text += line

    def hear(self, pattern):
        """Waits for a match in what came after the last one, and gives it."""
        found = self._await(pattern, lambda: self.text[self._heard :])
        self._heard += found.end()
        return found

    def send(self, *lines):
        print(*lines, sep="\n", file=self.process.stdin, flush=True)

    def guess(self, value):
        """Gives "low" or "high"; None for the right number."""
        self.send(value)
        return self.hear(rf"(?m)^{value} is (?:too (low|high)|correct)")[1]

    def finish(self):
        """Ends its input, waits for the program's end, and gives its exit status."""
        self.process.stdin.close()
        status = self.process.wait(30)
        self._reader.join()
        assert "Traceback" not in self.text, self.text
        return status

    def kill(self):
        self.process.kill()
        self.process.wait()
        with suppress(BrokenPipeError):
            self.process.stdin.close()
