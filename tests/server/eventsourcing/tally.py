"""A toy decider: a tally that may be added to until it reaches ten, and is closed by a deadline."""

import msgspec
from msgspec import Struct

from hotcold_protocol.wire.refusal import Refusal
from hotcold_server.clock import Clock
from hotcold_server.eventsourcing.aggregate import Aggregate, Context, Owner
from hotcold_server.eventsourcing.decider import Decider
from hotcold_server.eventsourcing.store import RedisEventStore
from hotcold_server.eventsourcing.stream import Category
from hotcold_server.metrics import Metrics
from hotcold_server.redis.indexes import IndexEntry

FULL, LIFETIME_MS = 10, 1000


class Added(Struct, frozen=True):
    seq: int
    at: int
    amount: int
    code: str


class Tally(Struct, frozen=True):
    code: str
    seq: int
    at: int
    total: int

    @property
    def ended(self):
        return self.total == FULL


def decide(state, code, amount, now, draw):
    """The sender is the stream's code. At its deadline, a tally is filled up."""
    seq, total = (state.seq, state.total) if state else (0, 0)
    if amount == "tick":
        due = state and not state.ended and now >= state.at + LIFETIME_MS
        return [Added(seq + 1, now, FULL - total, state.code)] if due else []
    if total + amount > FULL:
        return Refusal("limit_reached", "That is too much.")
    return [Added(seq + 1, now, amount, code)]


def evolve(state, event):
    if event.amount < 0:
        raise ValueError
    return Tally(event.code, event.seq, event.at, (state.total if state else 0) + event.amount)


def decode(code, payload):
    return msgspec.json.decode(payload, type=Added)


TALLIES = Category("tally", Decider(decide, evolve, "tick"), decode)


def added(code, *amounts, at=100):
    return [Added(seq, at, amount, code) for seq, amount in enumerate(amounts, start=1)]


class Held(Owner):
    """A tally on a node. It notes what it is told."""

    def __init__(self, node, code="A", snapshots=None):
        self.aggregate = Aggregate(TALLIES, code, node.context, self, snapshots)
        self.code, self.told, self.wanted = code, [], False

    async def add(self, amount):
        return (await self.aggregate.execute(self.code, amount)).total

    def index_entry(self, state, steps):
        if state and state.ended:
            return IndexEntry(ended_at=state.at if steps else None)
        return IndexEntry(state.at + LIFETIME_MS if state else None)

    def on_applied(self, steps, own):
        self.told += [(event.amount, own) for event, _ in steps]

    def on_reloaded(self):
        self.told.append("reloaded")

    def check(self, quiet_seconds):
        return self.wanted

    def close(self):
        self.aggregate.close()


class Node:
    def __init__(self, store):
        self.now, self.metrics = 100, Metrics()
        self.events = RedisEventStore(store.shards, store.tasks)
        self.context = Context(self.events, Clock(lambda: self.now), lambda below: 0, self.metrics)
