"""All that the checker is shown: what crossed the sockets, and what the store ended up with."""

import json
import math
from dataclasses import dataclass, field

from hotcold_protocol.wire.codec import encode
from tests.faults.tap import Crossing


@dataclass
class Evidence:
    histories: dict[str, list[Crossing]]
    """For each player's id, all that crossed their sockets."""
    logs: dict[str, list[dict]]
    """For each code, the stream's events."""
    held: dict[str, dict[str, list[dict]]] = field(default_factory=dict)
    """For each player and code, the events that the client library has."""
    listed: list[str] = field(default_factory=list)
    """The codes that /api/matches gives, or that the store still means to wake."""
    profiles: dict[str, dict] = field(default_factory=dict)
    """Each player's records, with all the pages of the history."""
    mishaps: list[str] = field(default_factory=list)
    """What bots died of, and the errors that nodes logged."""
    forgotten: set[str] = field(default_factory=set)
    """The players whose names were erased. Their matches are sent again, after a `reset`."""
    tournaments: dict = field(default_factory=dict)
    """For each code, its stored events and what its entrants were told at the end."""
    finished: dict[str, list[dict]] = field(default_factory=dict)
    """For some codes, the log as the store had it at an earlier time, when the match had ended."""
    between: tuple[float, float] = (0, math.inf)
    """The true times, in milliseconds, before the first event and after the last."""


def stored_logs(store):
    return {code: [json.loads(event) for event in log] for code, log in store.streams().items()}


def whole_profile(node, player):
    profile = page = node.json(f"/api/players/{player}")
    while "more" in page:
        page = node.json(f"/api/players/{player}?before={page['more']}")
        profile["history"] += page["history"]
    return profile


def the_bots_side(bots):
    """The bots' side. It is taken first, so the logs then hold whatever was acknowledged."""
    return Evidence(
        histories={bot.client.player: list(bot.tap.history) for bot in bots},
        logs={},
        held={
            bot.client.player: {game.code: json.loads(encode(game.events)) for game in bot.games}
            for bot in bots
        },
    )


def add_the_servers_side(evidence, store, nodes):
    evidence.logs = stored_logs(store)
    listed = [one["match"] for node in nodes for one in node.json("/api/matches")["matches"]]
    evidence.listed = sorted({*listed, *store.indexed("deadlines")})
    for player in [*evidence.histories, "bot-steady"]:
        evidence.profiles[player] = whole_profile(nodes[0], player)
    evidence.mishaps += [
        f"a node logged {line}"
        for node in nodes
        for line in node.said()
        if line["level"] == "error"
    ]
    return evidence
