"""A dump of three finished matches, each nearly as long as a log may be, made by the rules alone.

Playing them on a server would take minutes. They are made once and kept.
"""

import random
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from msgspec import json

from bench.install import CACHE, BenchError
from hotcold_protocol.rules.decide import MatchCommand, Open, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.identity.codes import match_code, player_id
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.codec import encode
from hotcold_protocol.wire.commands import Create, Guess, Join
from hotcold_protocol.wire.events import Event
from hotcold_protocol.wire.vocabulary import LOG_VERSION

SEATS, ROUNDS, HIGH = 100, 25, 10**12
_WASTED_GUESSES = (20, 21, 21)
"""What the seats waste in each round, by turns. Halving takes 39 more: 149,000 events in all."""
_BEGAN_MS, _MS_APART = 1_767_225_600_000, 10

_PLAYERS = [Player(player_id(f"token {number}"), f"Player {number}") for number in range(SEATS)]
_CREATE = Create(
    mode="hilo", high=HIGH, seats=SEATS, rounds=ROUNDS, countdown_seconds=0, round_seconds=0
)
_OPENINGS = [openings.created(_PLAYERS[0], "token 0", _CREATE, key) for key in "abc"]
CODES = [match_code(opening.hidden.origin, 0) for opening in _OPENINGS]


def large_dump() -> Path:
    """The file. Its name has a hash of this module and the codes, so a change makes a new one."""
    recipe = sha256(Path(__file__).read_bytes() + "".join(CODES).encode()).hexdigest()
    file = CACHE / f"large-{recipe[:12]}.jsonl"
    if file.exists():
        return file
    print("Making three large matches", flush=True)
    CACHE.mkdir(exist_ok=True)
    for stale in CACHE.glob("large-*"):
        stale.unlink()
    partial = file.with_suffix(".partial")
    with partial.open("wb") as output:
        output.write(json.encode({"type": "hotcold_dump", "version": LOG_VERSION}) + b"\n")
        for code, opening in zip(CODES, _OPENINGS, strict=True):
            output.writelines(encode(event) + b"\n" for event in _played(Open(code, opening)))
        output.write(json.encode({"type": "end_of_dump", "matches": len(CODES)}) + b"\n")
    return partial.rename(file)


def _played(first: Open) -> Iterator[Event]:
    chance, code = random.Random(first.code), first.code
    state: Match | None = None

    def send(player: Player, order: MatchCommand) -> list[Event]:
        nonlocal state
        now = state.at + _MS_APART if state else _BEGAN_MS
        events = decide(state, player, order, now, chance.randrange)
        if not isinstance(events, list):
            raise BenchError(f"The rules did not take {order} in a large match: {events!r}")
        for event in events:
            state = evolve(state, event)
        return events

    yield from send(_PLAYERS[0], first)
    for guest in _PLAYERS[1:]:
        yield from send(guest, Join(code))
    for number in range(1, ROUNDS + 1):
        for seat, player in enumerate(_PLAYERS):
            wasted = _WASTED_GUESSES[seat % len(_WASTED_GUESSES)]
            while state and (round := state.round_numbered(number)):
                hunt = round.hunts[player.id]
                if hunt.status != "playing":
                    break
                [(low, high)] = hunt.possible
                # A wasted guess is a random one near the bottom, so no two players guess alike.
                near_the_bottom = min(low + chance.randrange(10**6), high)
                value = near_the_bottom if len(hunt.clues) < wasted else (low + high) // 2
                yield from send(player, Guess(code, number, value))
    if not (state and state.ended):
        raise BenchError("A large match did not come to its end.")
