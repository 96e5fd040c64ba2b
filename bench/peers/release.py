"""`release.py FOLDER ARGUMENTS`: the `hotcold` program, from the source files in that folder.

Its dependencies come from this Python's environment, where today's hotcold is installed too.
"""

import sys
from importlib import import_module
from pathlib import Path

_PARTS = ("protocol", "clients", "server")


def main() -> None:
    folder = Path(sys.argv.pop(1)).resolve()
    sys.path[:0] = [str(folder / part) for part in _PARTS]
    for part in _PARTS:
        # Today's code, run by mistake, would be compared with itself and meet every target.
        found = import_module(f"hotcold_{part}").__file__
        if not (found and Path(found).is_relative_to(folder)):
            sys.exit(f"hotcold_{part} came from {found}, not from the release in {folder}.")
    import_module("hotcold_server.cli.main").main()


if __name__ == "__main__":
    main()
