"""`probed.py FILE PROGRAM ARGUMENTS`: runs a Python program, and watches its event loop.

From a SIGUSR1 on, a timer fires every millisecond. The CPU time between two firings is how long the
loop was held, and FILE has the longest so far, in ms.
"""

import asyncio
import runpy
import signal
import sys
import time
from pathlib import Path


def main() -> None:
    file = Path(sys.argv[1])

    def fire(before: float, longest: float) -> None:
        if (held := time.thread_time() - before) > longest:
            # Replaced whole, so that a reader never finds it empty.
            file.with_suffix(".new").write_text(str((longest := held) * 1000))
            file.with_suffix(".new").replace(file)
        asyncio.get_running_loop().call_later(0.001, fire, time.thread_time(), longest)

    def begin(*_: object) -> None:
        asyncio.get_running_loop().call_soon_threadsafe(fire, time.thread_time(), 0)

    signal.signal(signal.SIGUSR1, begin)
    del sys.argv[:2]
    runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
