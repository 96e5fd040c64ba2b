"""The works, by name. Each starts its own servers, and gives the figures of one repeat."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, NamedTuple

from bench.rig import Rig, Run
from bench.works import (
    bystanders,
    guessing,
    large,
    reading,
    scaling,
    sockets,
    staging,
    starting,
    watching,
)


class Work(NamedTuple):
    title: str
    measure: Callable[[Rig], Coroutine[Any, Any, Run]]


WORKS = {
    "guess": Work("CPU per guess", guessing.flat_out),
    "steady": Work("CPU per guess at 2,000 a second", guessing.steady),
    "spectators": Work("CPU per delivery, one player", partial(watching.fan_out, seats=1)),
    "crowd": Work("CPU per delivery, 30 players at once", partial(watching.fan_out, seats=30)),
    "stage": Work("CPU per delivery in a Rush, with and without the stage", staging.stage_cost),
    "idle": Work("Memory per idle socket", sockets.idle),
    "calls": Work("What following calls adds to an idle socket", sockets.idle_calls),
    "latency": Work("Guess to the rival's clue, across two nodes", guessing.across_nodes),
    "scale": Work("CPU per guess at ten times the usual", scaling.ten_times),
    "bystanders": Work("A reader that never reads, and sockets that come and go", bystanders.bear),
    "logs": Work("Reading a long log", reading.long_log),
    "large": Work("Three matches of 149,000 events", large.large_matches),
    "startup": Work("Starting `hotcold play`", starting.start_up),
    "tail": Work("Guess to the rival's clue, with 10,000 sockets", sockets.tail),
    "soak": Work("10,000 sockets in 5,000 live matches", sockets.soak),
}
