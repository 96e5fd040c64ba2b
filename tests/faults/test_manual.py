"""docs/faults.md names the faults, problems and commands that there are."""

import re
from pathlib import Path

from tests.docs.pages import fenced, page, table_headed
from tests.faults import checker, faults
from tests.faults.__main__ import read_options
from tests.faults.test_checker import SPOILED

MANUAL = page("faults.md")


def test_it_lists_every_fault():
    names = ", ".join(row[0] for row in table_headed(MANUAL, "Fault")[1:])
    listed = [name.replace(" ", "_") for name in names.split(", ")]
    assert listed == [fault.__name__ for fault in faults.kinds(clustered=True)]


def test_it_lists_every_problem_and_each_is_shown_to_be_found():
    kinds = set(re.findall(r'Problem\(\s*"(\w+)"', Path(checker.__file__).read_text()))
    assert {row[0].strip("`") for row in table_headed(MANUAL, "Problem")[1:]} == kinds
    assert {how.partition(":")[0] for how in SPOILED} == kinds


def test_its_long_runs_are_one_for_each_kind_of_store():
    commands = re.findall(r"python -m tests\.faults (.*)", "".join(fenced(MANUAL, "sh")))
    runs = [read_options(command.split()) for command in commands]
    assert [(run.faults, run.cluster) for run in runs] == [(200, False), (200, True)]
