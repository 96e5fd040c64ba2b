"""Another version of hotcold: a copy of this one with more modes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.processes import HOTCOLD

ROOT = Path(__file__).parents[2]
PARTS = ("protocol", "clients", "server")


class Copy:
    """A source tree whose packages come before the installed ones."""

    def __init__(self, folder):
        self.folder = folder

    @property
    def env(self):
        return {**os.environ, "PYTHONPATH": os.pathsep.join(str(self.folder / p) for p in PARTS)}

    def edit_modes(self, old, new):
        table = self.folder / "protocol/hotcold_protocol/wire/modes.py"
        text = table.read_text("utf-8")
        assert old in text
        table.write_text(text.replace(old, new, 1), "utf-8")

    def python(self, *arguments):
        return self._run([sys.executable, *arguments])

    def hotcold(self, *arguments, input=""):
        return self._run([HOTCOLD, *arguments], input)

    def _run(self, command, input=""):
        done = subprocess.run(
            command, input=input, cwd=self.folder, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


def with_modes(folder, rows):
    """This hotcold with more rows in its table of modes, added as the manual says."""
    unwanted = shutil.ignore_patterns("node_modules", "__pycache__", "images")
    for part in (*PARTS, "docs"):
        shutil.copytree(ROOT / part, folder / part, ignore=unwanted)
    copy = Copy(folder)
    start = "MODES: dict[str, ModeRow] = {\n"
    copy.edit_modes(start, start + rows)
    copy.python("-m", "hotcold_protocol.reference", "docs")
    return copy
