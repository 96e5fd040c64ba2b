"""The targets, and how a work's figures stand against them."""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from bench.results import Results
from bench.rig import NODE, REDIS, Run, row

BOTH = (NODE, REDIS)
WITHIN_NOISE = 1.1
"""The most against the release. With 1, the very same code would miss in half of all runs."""


class Target(NamedTuple):
    """The sum of `subject`'s `measures` is at most `most`: as a multiple of the same sum for
    `against`, or else in their own unit."""

    work: str
    label: str
    measures: tuple[str, ...]
    subject: str
    against: str | None
    most: float

    def value(self, run: Run) -> float | None:
        if self.subject not in run or (self.against and self.against not in run):
            return None
        own = self._sum(run, self.subject)
        return own / self._sum(run, self.against) if self.against else own

    def _sum(self, run: Run, subject: str) -> float:
        return sum(run[subject].get(measure, 0) for measure in self.measures)

    def show(self, value: float) -> str:
        return f"{value:.2f}×" if self.against else f"{value:.1f} {self.measures[0].split()[-1]}"


def _peer(work: str, label: str, measures: tuple[str, ...], peer: str, most: float) -> Target:
    return Target(work, label, measures, "hotcold", peer, most)


def _no_worse(work: str, what: str, measures: tuple[str, ...], name: str | None = None) -> Target:
    """`name` picks a row, in a work that has several for each build."""
    subject, against = (name, row("release", name)) if name else ("hotcold", "release")
    return Target(work, f"{what}, against the release", measures, subject, against, WITHIN_NOISE)


def _tenfold(what: str, subject: str, against: str = "usual") -> Target:
    return Target("scale", f"Guess, ten times the {what}", BOTH, subject, against, 1.2)


def _borne(what: str, subject: str) -> tuple[Target, Target]:
    return (
        Target("bystanders", f"Memory grown, {what}", ("grown MiB",), subject, None, 5),
        Target("bystanders", f"Others' p99, {what}", ("p99 ms",), subject, "undisturbed", 1.5),
    )


def _peak(command: str) -> Target:
    return Target(
        "large", f"Memory to {command} three large matches", ("peak MB",), command, None, 400
    )


def _again(report: str) -> Target:
    label = f"A large match's {report}, second against first"
    return Target("large", label, ("CPU ms",), f"{report}, second", f"{report}, first", 0.1)


def _beside(read: str) -> Target:
    label = f"Others' p99, {read} of a large match"
    return Target("large", label, ("p99 ms",), f"beside {read}", None, 50)


TARGETS = (
    _peer("guess", "Guess, against the release", (NODE,), "release", 0.85),
    _peer("guess", "Guess, node against Colyseus", (NODE,), "colyseus", 1.3),
    _peer("steady", "Guess at 2,000 a second, against Colyseus", (NODE,), "colyseus", 1.6),
    _peer("tail", "p99 with 10,000 sockets, against the release", ("p99 ms",), "release", 0.33),
    Target("tail", "Longest hold of the event loop", ("longest hold ms",), "hotcold", None, 20),
    _peer("guess", "Guess, with Redis, against boardgame.io", BOTH, "boardgame.io", 0.6),
    _peer("guess", "Guess, with Redis, against python-socketio", BOTH, "python-socketio", 0.2),
    _peer("spectators", "Delivery, one player, against Colyseus", (NODE,), "colyseus", 0.8),
    _peer("crowd", "Delivery, 30 players, against Colyseus", (NODE,), "colyseus", 0.25),
    Target(
        "stage",
        "2,000 spectators, on the stage against off it",
        (NODE, "workers µs"),
        "on the stage",
        "without the stage",
        1.25,
    ),
    _peer("idle", "Idle socket's memory, against Colyseus", ("KiB",), "colyseus", 1.2),
    Target("calls", "Idle socket's memory, added by calls", ("added KiB",), "hotcold", None, 1),
    Target("calls", "Polling for 6,000 idle players", ("idle commands",), "hotcold", None, 0),
    Target("latency", "p99 across two nodes", ("p99 ms",), "at half of that rate", None, 10),
    _tenfold("seats", "20 seats", "2 seats, 18 spectators"),
    _tenfold("rounds", "rounds 22 to 24", "rounds 2 to 4"),
    _tenfold("guesses in a round", "90 guesses a round"),
    _tenfold("live matches", "1,000 live matches"),
    _tenfold("stored matches", "10,000 stored matches"),
    *_borne("a reader that never reads", "a reader that never reads"),
    *_borne("10,000 sockets come and go", "10,000 come and go"),
    *map(_peak, ("import", "import and archive", "dump", "rebuild")),
    *map(_again, ("review", "CSV")),
    *map(_beside, ("an export", "a review", "a CSV", "a watch")),
    Target("startup", "Start with nothing set up", ("ms",), "nothing set up", None, 2000),
    Target("soak", "Memory, 10,000 sockets playing", ("node MiB",), "quarter 4", "quarter 2", 1.05),
    _no_worse("steady", "Guess at 2,000 a second", BOTH),
    _no_worse("spectators", "Delivery, one player", BOTH),
    _no_worse("crowd", "Delivery, 30 players", BOTH),
    _no_worse("idle", "Idle socket's memory", ("KiB",)),
    _no_worse("latency", "p99 across two nodes", ("p99 ms",), "at half of that rate"),
    _no_worse("bystanders", "p99, a stalled reader", ("p99 ms",), "a reader that never reads"),
    _no_worse("bystanders", "p99, sockets come and go", ("p99 ms",), "10,000 come and go"),
    _no_worse("logs", "Cold catch-up", ("ms",), "cold catch-up"),
    _no_worse("logs", "Verifying a log", ("ms",), "`hotcold verify`"),
    _no_worse("startup", "Start on a server", ("ms",), "full screen"),
    _no_worse("startup", "Start with nothing set up", ("ms",), "nothing set up"),
)


class Standing(NamedTuple):
    """A target with its value in each repeat: a ratio never mixes two repeats."""

    target: Target
    values: list[float]

    @property
    def reached(self) -> float:
        return median(self.values)

    @property
    def met(self) -> bool:
        return self.reached <= self.target.most


def standings(results: Results) -> Iterator[Standing]:
    for target in TARGETS:
        result = results.works.get(target.work)
        values = [target.value(run) for run in result.runs] if result else []
        yield Standing(target, [value for value in values if value is not None])
