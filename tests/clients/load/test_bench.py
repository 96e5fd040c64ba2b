"""From the benchmark's figures to its verdicts, its page and its chart."""

import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from bench import chart, page, results
from bench.__main__ import FIGURES, PAGE, RESULTS, arguments
from bench.results import Result, Results
from bench.rig import NODE, REDIS
from bench.servers import ROOT
from tests.support.processes import require


def guess_run(hotcold, colyseus):
    return {
        "hotcold": {NODE: hotcold, REDIS: 20},
        "colyseus": {NODE: colyseus},
        "boardgame.io": {NODE: 100},
    }


RUNS = [guess_run(50, 50), guess_run(60, 48), guess_run(90, 45)]
MEASURED = Results(1, {"guess": Result("2026-01-01", "2 cores", 3, RUNS)})


def test_a_verdict_is_the_median_of_the_ratios_within_each_repeat():
    table = page.sections(MEASURED)["targets"]
    assert "against Colyseus | 1.25× (1.00–2.00) | at most 1.30× | met |" in table
    assert "against boardgame.io | 0.80× (0.70–1.10) | at most 0.60× | **missed** |" in table
    assert "against python-socketio |  | at most 0.20× | not measured |" in table


@pytest.mark.parametrize(("file", "row"), [(PAGE, "| 1.25× ("), (FIGURES, "| 60 (50–90) | 20 |")])
def test_only_the_text_between_markers_is_rewritten(file, row):
    before = file.read_text(encoding="utf-8")
    after = page.filled(before, MEASURED)
    assert row in after
    assert page.filled(after, results.read(RESULTS)) == before


def test_the_chart_has_a_bar_for_each_measured_target():
    texts = [text.text for text in ElementTree.fromstring(chart.chart(MEASURED)) if text.text]
    verdicts = [text for text in texts if "× of" in text]
    assert verdicts == ["1.25× of 1.30×, met", "0.80× of 0.60×, missed"]


def test_the_manuals_commands_are_understood():
    examples = re.findall(r"`python -m bench([^`]*)`", PAGE.read_text(encoding="utf-8"))
    asked = [arguments(example.split()) for example in examples]
    assert ["soak"] in [one.works for one in asked]
    assert "guess" in [one.hold for one in asked]


def test_a_work_runs_from_end_to_end():
    require("redis-server", "valkey-server")
    flags = "--works guess --peers websockets --repeats 1 --seconds 1 --warm-up 0 --print-only"
    command = [sys.executable, "-m", "bench", *flags.split()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    measured = re.findall(r"^  (.+): [\d.,]+ node µs", done.stdout, re.MULTILINE)
    assert measured == ["hotcold", "websockets", "hotcold, fsync always"]


def test_the_ladders_benchmark_runs():
    require("redis-server", "valkey-server")
    flags = ["--bots", "0", "--entrants", "0", "--results", "300"]
    command = [sys.executable, "-m", "bench.tournaments", *flags]
    assert subprocess.check_output(command, cwd=ROOT, text=True).count(" ms") == 2
