"""`hotcold admin` on one of the fault test's stores."""

import json
import subprocess
from collections import defaultdict

from tests.support.processes import HOTCOLD


def admin(store, *words):
    command = [HOTCOLD, "admin", *map(str, words), *store.flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert len(done.stderr.splitlines()) <= 1, done.stderr
    return done


def was_refused(done):
    """Whether a reshard stopped it. Any other failure fails the test."""
    assert done.returncode == 0 or "The cluster is moving keys" in done.stderr, done.stderr
    return done.returncode != 0


def logs_in(dump):
    """Each match's events as JSON text, as `streams` gives them."""
    logs = defaultdict(list)
    for line in dump.splitlines()[1:-1]:
        if code := json.loads(line).get("match"):
            logs[code].append(line.encode())
    return dict(logs)
