"""Wrong clocks for a process, by libfaketime."""

import os
from functools import cache
from pathlib import Path

from tests.support.processes import require


@cache
def _library():
    """The `faketime` program cannot be asked where it is: that fails whenever it gets the id of a
    process that was killed with the library loaded, and so left its semaphore behind."""
    prefix, name = Path(require("faketime")).resolve().parents[1], "faketime/libfaketimeMT.so.1"
    return str([*prefix.glob(f"lib*/{name}"), *prefix.glob(f"lib/*/{name}")][0])


class WallClock:
    """The wall clock of any process that is started with `env`. Its monotonic clock stays true."""

    def __init__(self, file):
        self._file = file
        self.set(0)

    def set(self, seconds_ahead):
        """A running process follows within two seconds."""
        self.seconds_ahead = seconds_ahead
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{seconds_ahead:+d}")
        draft.replace(self._file)

    @property
    def env(self):
        return {
            **os.environ,
            "LD_PRELOAD": _library(),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            # With that fix on, a Python thread never gets the GIL from another.
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
        }
