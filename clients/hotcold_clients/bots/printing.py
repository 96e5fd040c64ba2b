"""What a strategy prints in the arena. It goes to stderr, and each line says where it is from."""

import io
import os
import sys
from typing import Any


class LabelledOutput(io.RawIOBase):
    def __init__(self, label: str) -> None:
        self._label, self._in_line = label, False

    def take_over(self) -> None:
        """Becomes this process's stdout. What bypasses `sys.stdout` still goes to stderr."""
        os.dup2(2, 1)
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(self), sys.stderr.encoding, "backslashreplace", line_buffering=True
        )

    def relabel(self, label: str) -> None:
        self.end_line()
        self._label = label

    def end_line(self) -> None:
        """Ends a line that was left open, such as the prompt of an `input()`."""
        sys.stdout.flush()
        if self._in_line:
            self.write(b"\n")

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any, /) -> int:
        for line in bytes(data).splitlines(keepends=True):
            label = b"" if self._in_line else os.fsencode(f"[{self._label}] ")
            sys.stderr.buffer.write(label + line)
            self._in_line = not line.endswith(b"\n")
        sys.stderr.buffer.flush()
        return len(data)
