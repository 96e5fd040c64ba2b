"""`python -m bench`: runs the works, and writes the results, the tables and the chart."""

import argparse
import resource
import signal
import sys
import time

import uvloop

from bench import chart, page, results
from bench.install import BenchError
from bench.rig import Rig, one_line
from bench.servers import PEER_NAMES, ROOT
from bench.works import WORKS

RESULTS = ROOT / "bench" / "results.json"
PAGE = ROOT / "docs" / "performance.md"
FIGURES = ROOT / "bench" / "README.md"
_MOST_SOCKETS = 12_000
_SOAK_SECONDS = 600


def main() -> int:
    asked = arguments(sys.argv[1:])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= allowed < _MOST_SOCKETS:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(_MOST_SOCKETS, most), most))
    peers = [] if asked.hold else asked.peers
    rig = Rig(peers, asked.seconds, asked.warm_up, asked.soak_seconds, bool(asked.hold))
    # A shorter soak proves too little to stand beside its target.
    keep = not asked.print_only and asked.soak_seconds >= _SOAK_SECONDS
    fresh, failed = results.Results(1, {}), False
    for name in [asked.hold] if asked.hold else asked.works:
        try:
            fresh.works[name] = _measure(
                name, rig, 1 if name == "soak" or asked.hold else asked.repeats
            )
        except (BenchError, OSError) as error:
            print(f"bench: {name} failed: {error or type(error).__name__}", file=sys.stderr)
            failed = True
            continue
        if keep:
            _keep(fresh)
    for line in page.sections(fresh)["targets"].splitlines():
        if line.startswith("|") and "not measured" not in line:
            print(line)
    return int(failed)


def _measure(name: str, rig: Rig, repeats: int) -> results.Result:
    runs = []
    for repeat in range(1, repeats + 1):
        print(f"{name}, {repeat} of {repeats}", flush=True)
        began = time.monotonic()
        runs.append(uvloop.run(WORKS[name].measure(rig)))
        for subject, figures in runs[-1].items():
            print(f"  {subject}: {one_line(figures)}")
        print(f"  took {time.monotonic() - began:.0f} s", flush=True)
    return results.result(runs, rig.seconds)


def _keep(fresh: results.Results) -> None:
    stored = results.read(RESULTS)
    stored.works |= fresh.works
    results.write(RESULTS, stored)
    for file in (PAGE, FIGURES):
        file.write_text(page.filled(file.read_text(encoding="utf-8"), stored), encoding="utf-8")
    PAGE.with_suffix(".svg").write_text(chart.chart(stored), encoding="utf-8")


def arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    add = parser.add_argument
    usual = [name for name in WORKS if name != "soak"]
    add("--works", nargs="+", choices=WORKS, default=usual, help="default: all but soak")
    add("--peers", nargs="*", choices=PEER_NAMES, default=PEER_NAMES, help="default: all")
    add("--repeats", type=int, default=3, help="default: 3; soak runs once")
    add("--seconds", type=float, default=3, help="the length of one measurement; default: 3")
    add("--warm-up", type=float, default=1.5, help="seconds before each; default: 1.5")
    add("--soak-seconds", type=float, default=_SOAK_SECONDS, help="under 600, nothing is written")
    add("--print-only", action="store_true", help="write no results")
    add(
        "--hold",
        choices=("guess", "steady", "spectators", "crowd"),
        help="keep hotcold at this work until Ctrl-C, printing its pid and cost, for a profiler",
    )
    asked = parser.parse_args(words)
    if not (asked.repeats > 0 and asked.seconds > 0 and asked.soak_seconds > 0):
        parser.error("--repeats, --seconds and --soak-seconds must be above 0")
    return asked


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
