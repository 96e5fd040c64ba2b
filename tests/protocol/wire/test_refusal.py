import subprocess
import sys

from hotcold_protocol.wire.replies import Refusal, relayed_refusal
from tests.docs.pages import DOCS

PROGRAM = """\
from hotcold_protocol.wire.replies import Refusal, relayed_refusal
Refusal("not_allowed", "No.")
Refusal("not_alowed", "No.")
relayed_refusal("too_sunny", "No.")
"""


def test_the_type_checker_catches_a_misspelt_code(tmp_path):
    command = [sys.executable, "-m", "mypy", "--config-file=", "-c", PROGRAM]
    env = {"MYPYPATH": str(DOCS.parent / "protocol")}
    said = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in said.splitlines() if ": error:" in line] == ["3"], said


def test_any_code_is_carried_at_run_time():
    for refusal in (Refusal("anything", "No."), relayed_refusal("anything", "No.")):
        assert (refusal.code, str(refusal)) == ("anything", "No.")
