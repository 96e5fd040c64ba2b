"""Duels of hilo, round after round, told in hotcold's events. game.js is the same game."""

import secrets
import time
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

Event = dict[str, Any]


@dataclass(slots=True)
class Hunt:
    low: int
    high: int
    values: list[int] = field(default_factory=list)
    found: bool = False


class Match:
    def __init__(self, code: str, seats: int, high: int) -> None:
        self.code, self.seats, self.high = code, seats, high
        self.seq = self.round = self.secret = 0
        self.salt = ""
        self.hunts: dict[str, Hunt] = {}

    def sit(self, player: str) -> list[Event]:
        self.hunts[player] = Hunt(1, self.high)
        return [self._start_round()] if len(self.hunts) == self.seats else []

    def guess(self, player: str, round: int, value: int) -> tuple[Event, Event, list[Event]]:
        """The guesser's clue, the others' view of it, and the events that follow."""
        hunt = self.hunts[player]
        if hunt.found or round != self.round or type(value) is not int or value in hunt.values:
            raise ValueError("refused")
        hunt.values.append(value)
        if value < self.secret:
            direction, hunt.low = "too_low", max(hunt.low, value + 1)
        elif value > self.secret:
            direction, hunt.high = "too_high", min(hunt.high, value - 1)
        else:
            direction, hunt.low, hunt.high, hunt.found = "correct", value, value, True
        status = "found" if hunt.found else "playing"
        progress = self._event("clue", player=player, guesses=len(hunt.values), status=status)
        own = {"value": value, "direction": direction, "possible": [[hunt.low, hunt.high]]}
        over = hunt.found and all(other.found for other in self.hunts.values())
        return progress | own, progress, [self._end_round(), self._start_round()] if over else []

    def _event(self, type: str, **fields: object) -> Event:
        self.seq += 1
        at = time.time_ns() // 10**6
        stamp = {"type": type, "match": self.code, "seq": self.seq, "at": at, "round": self.round}
        return stamp | fields

    def _start_round(self) -> Event:
        self.round += 1
        self.secret, self.salt = 1 + secrets.randbelow(self.high), secrets.token_hex(16)
        self.hunts = {player: Hunt(1, self.high) for player in self.hunts}
        commitment = sha256(f"{self.salt}:{self.secret}".encode()).hexdigest()
        return self._event("round_started", commitment=commitment)

    def _end_round(self) -> Event:
        ranked = sorted((len(hunt.values), player) for player, hunt in self.hunts.items())
        results = [
            {"player": player, "found": True, "guesses": guesses, "rank": rank}
            for rank, (guesses, player) in enumerate(ranked, 1)
        ]
        return self._event(
            "round_ended",
            secret=self.secret,
            salt=self.salt,
            results=results,
            winners=[ranked[0][1]],
        )
