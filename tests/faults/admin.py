"""`hotcold admin` on one of the fault test's stores."""

import json
import subprocess
from collections import defaultdict

from tests.support.processes import HOTCOLD


def admin(store, *words):
    command = [HOTCOLD, "admin", *map(str, words), *store.flags]
    # A node that is frozen in mid-transaction keeps others out of an SQLite archive.
    for _ in range(3):
        done = subprocess.run(command, capture_output=True, text=True)
        if "Cannot go on with the archive" not in done.stderr:
            break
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
