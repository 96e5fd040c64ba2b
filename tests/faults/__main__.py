"""The long run: python -m tests.faults --faults 200 --seed 1 [--cluster]"""

import argparse
import asyncio
import os
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median

from hotcold_protocol.client.session import connect
from tests.faults import measures
from tests.faults.checker import check, exchanges
from tests.faults.rig import frozen, killed
from tests.faults.run import nodes_for_faults, play_through_faults
from tests.faults.stores import Cluster, Single
from tests.support.processes import wait_for

TABLES = 6
LONGEST_FAULT_SECONDS = 3


def show(label, value):
    print(f"{label:<44}{value}", flush=True)


def show_times(label, milliseconds):
    middle, most = median(milliseconds), max(milliseconds)
    show(label, f"median {middle:,.0f} ms, most {most:,.0f} ms, of {len(milliseconds)}")


def show_play(evidence, done):
    for name, times in sorted(Counter(done).items()):
        show(f"  {name.replace('_', ' ')}", times)
    histories = evidence.histories.values()
    guesses = Counter(
        "unanswered"
        if reply is None
        else "repeat"
        if "repeat" in reply
        else reply.get("code", "ok")
        for history in histories
        for command, reply in exchanges(history)
        if command["type"] == "guess"
    )
    got = Counter(
        "event" if "at" in one.message else one.message["type"] for h in histories for one in h
    )
    show("faults", len(done))
    show("matches", f"{len(evidence.logs):,}")
    openings = [log[0] for log in evidence.logs.values()]
    show("  quick matches", sum(one.get("kind") == "quick" for one in openings))
    show("  rematches", sum("room" in one for one in openings))
    show("  tables of tournaments", sum("table" in one for one in openings))
    show("tournaments", len(evidence.tournaments))
    show("events stored", f"{sum(map(len, evidence.logs.values())):,}")
    show("events delivered", f"{got['event']:,}")
    show("guesses sent", ", ".join(f"{n:,} {outcome}" for outcome, n in guesses.most_common()))
    show("reconnections", f"{got['welcome'] - len(histories):,}")
    show("resets", got["reset"])


async def faults(store, nodes, options):
    def progress(done):
        seconds = time.monotonic() - began
        print(f"{len(done)}/{options.faults} {done[-1]}, at {seconds:.0f} s", file=sys.stderr)

    began = time.monotonic()
    evidence, done = await play_through_faults(
        store, nodes, options.faults, options.seed, TABLES, LONGEST_FAULT_SECONDS, progress
    )
    show_play(evidence, done)
    show("seconds", round(time.monotonic() - began))
    problems = check(evidence)
    show("problems", len(problems))
    for problem in problems:
        print(*problem, sep=": ")
    return problems


async def timings(store, nodes):
    late = []
    for maker in nodes:
        clocks = [3 + number * 0.037 for number in range(30)]
        late += map(measures.lateness_ms, await measures.orphaned_matches(store, maker, clocks))
        maker.start()
    show_times("a deadline's lateness, its node killed", late)
    for away in (killed, frozen):
        async with connect(nodes[0].url) as host:
            code = (await host.create()).code
        async with connect(nodes[0].url, token=host.token, patience=0) as client:
            with away(*store.servers):
                answers = await measures.answers(client, measures.commands_for(code) * 6, 0.13)
        assert {code for code, _ in answers} == {"unavailable"}, answers
        show_times(f"`unavailable`, Redis {away.__name__}", [took * 1000 for _, took in answers])
        store.settle()
        wait_for(lambda: all(node.health() == 200 for node in nodes))


def read_options(words):
    parser = argparse.ArgumentParser("python -m tests.faults", description="The long fault run.")
    parser.add_argument("--faults", type=int, default=200, help="how many; 0 only takes the times")
    parser.add_argument("--seed", type=int, default=1, help="for the faults and the bots")
    parser.add_argument("--cluster", action="store_true", help="three masters with replicas")
    return parser.parse_args(words)


def main(options):
    # As with Ctrl-C, the processes are then ended on the way out.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder = Path(tempfile.mkdtemp(prefix="hotcold-faults-"))
    print(f"Logs and data are in {folder}, and stay there if the run fails.", file=sys.stderr)
    with (
        (Cluster if options.cluster else Single)(folder) as store,
        nodes_for_faults(store, folder) as nodes,
    ):
        if options.faults > 0 and asyncio.run(faults(store, nodes, options)):
            return 1
        asyncio.run(timings(store, nodes))
    show("load average", f"{os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main(read_options(sys.argv[1:])))
