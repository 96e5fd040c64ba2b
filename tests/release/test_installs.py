"""Were today's code to run in the release's place, the tests across versions could not fail."""

import re
from pathlib import Path

from tests.release.installs import output_of
from tests.support.terminal import Piped, Terminal

TELLS_ITS_IMPORTS = {"PYTHONVERBOSE": "1"}


def assert_all_from(release, text):
    folders = re.findall(r"code object from '?(/.*)/hotcold_(?:protocol|clients|server)/", text)
    home = Path(release.python).parents[1]
    assert {Path(folder).is_relative_to(home) for folder in folders} == {True}, set(folders)


def test_the_released_python_imports_the_released_packages(released):
    for package in ("hotcold_protocol", "hotcold_clients", "hotcold_server"):
        file = output_of(released.python, "-c", f"import {package}; print({package}.__file__)")
        assert Path(file).is_relative_to(Path(released.python).parents[1])


def test_the_released_terminal_runs_released_code(released):
    with Piped("--version", env=TELLS_ITS_IMPORTS, program=released.program) as piped:
        piped.hear(r"(?m)^hotcold \d")
        assert_all_from(released, piped.text)
    with Terminal("--version", env=TELLS_ITS_IMPORTS, program=released.program) as terminal:
        assert terminal.finish() == 0
        assert_all_from(released, terminal.raw.decode())
