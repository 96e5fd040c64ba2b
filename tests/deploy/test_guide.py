"""The tables of docs/operating.md say what the program does."""

import re
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families
from typer.main import get_command

from hotcold_server.cli.main import app
from hotcold_server.metrics import Metrics
from hotcold_server.redis.safety.checks import LEAST_ACL
from hotcold_server.status import Status
from hotcold_server.web.gauges import StoreGauges
from tests.deploy.guide import GUIDE
from tests.docs.pages import DOCS, ROOT, fenced, table_headed


def rows(heading):
    return [[cell.strip("`") for cell in row] for row in table_headed(GUIDE, heading)[1:]]


def test_every_flag_of_serve_has_a_twin_and_is_listed_with_its_default():
    flags = []
    for option in get_command(app).commands["serve"].params:
        (flag,) = option.opts
        assert option.envvar == "HOTCOLD_" + flag.removeprefix("--").upper().replace("-", "_")
        unset = option.default is None or option.default is False
        flags.append([flag, "" if unset else str(option.default)])
    assert sorted(row[:2] for row in rows("Flag")) == sorted(flags)


def test_every_metric_is_listed():
    gauges = StoreGauges(None, None)
    gauges.status = Status(*[0] * 6, {}, "somewhere", 0, 0)
    served = {
        family.name + "_total" * (family.type == "counter")
        for family in text_string_to_metric_families(Metrics().text(gauges).decode())
        if not family.name.startswith("process_")
    }
    assert {name for names, _ in rows("Metric") for name in names.split("`, `")} == served


def test_every_log_event_is_listed():
    source = "".join(file.read_text("utf-8") for file in (ROOT / "server").rglob("*.py"))
    logged = set(re.findall(r'\blog\.(?:info|warning|error|exception)\(\s*"(\w+)"', source))
    listed = {event for names, _ in rows("Event") for event in names.split("`, `")}
    assert listed == logged


def test_every_code_block_is_run_by_a_test():
    tests = Path(__file__).with_name("test_backup.py").read_text("utf-8")
    wanted = re.findall(r'example\("(.+?)"\)', tests)
    # The store's tests play under this one.
    blocks = [block for block in fenced(GUIDE, r"\w+") if LEAST_ACL not in block]
    assert blocks and LEAST_ACL in GUIDE
    assert [block for block in blocks if not any(words in block for words in wanted)] == []


def test_the_deployment_files_are_where_the_links_say():
    links = re.findall(r"\]\((\.\./.+?)\)", GUIDE)
    assert links
    assert [link for link in links if not (DOCS / link).is_file()] == []
