"""`python -m bench.skill`: how often skill wins, from seeded simulated players.

Every match goes through `decide`, so it is played under the real rules. No server is involved:
`bench.distance` plays some of the same pairs through one.
"""

import argparse
from dataclasses import dataclass
from random import Random
from statistics import median

from msgspec.structs import replace

from hotcold_clients.bots.levels import next_guess, think_ms
from hotcold_protocol.analysis.solver.position import Position
from hotcold_protocol.client.game import Turn, turn_of
from hotcold_protocol.rules.decide import NOBODY, MatchCommand, Open, Tick, decide
from hotcold_protocol.rules.evolve import evolve
from hotcold_protocol.rules.game import ranges
from hotcold_protocol.rules.game.clock import next_deadline
from hotcold_protocol.rules.room import openings
from hotcold_protocol.rules.state import Match, Player
from hotcold_protocol.wire.commands import Create, Guess
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.vocabulary import REVISION, BotLevel
from hotcold_server.sockets.round_trip import SAMPLES, RoundTrip

FORMATS = {"Duel": Create(seats=2, rounds=3), "Rush": Create(seats=2, format="sprint", first_to=5)}
MATCHES = 2000
JITTER = 0.2


def one_way_ms(round_trip_ms: int, chance: Random) -> int:
    """How long one message takes: log-normal, so that a few are much later than the rest."""
    return round(round_trip_ms / 2 * chance.lognormvariate(0, JITTER)) if round_trip_ms else 0


@dataclass(frozen=True)
class Person:
    """Guesses near the middle of the numbers that fit, which they work out from the temperature
    too if they `read` it. Their time for a guess is log-normal, with a median of `seconds`."""

    seconds: float = 2.5
    reads: bool = True
    round_trip_ms: int = 0

    def guess(self, turn: Turn, chance: Random) -> int:
        position = Position(turn.settings)
        for clue in turn.clues:
            position.learn(clue)
        numbers = position.numbers if self.reads else turn.possible
        return ranges.nth(numbers, int(ranges.count(numbers) * chance.uniform(1 / 3, 2 / 3)))

    def think_ms(self, turn: Turn, chance: Random) -> int:
        return round(self.seconds * 1000 * chance.lognormvariate(0, 0.3))


@dataclass(frozen=True)
class Bot:
    level: BotLevel
    round_trip_ms: int = 0

    def guess(self, turn: Turn, chance: Random) -> int:
        return next_guess(self.level, turn, str(chance.random()))

    def think_ms(self, turn: Turn, chance: Random) -> int:
        rush = turn.settings.goal is not None
        return think_ms(self.level, str(chance.random()), len(turn.clues), rush)


Contender = Person | Bot
READER, HALVER = Person(), Person(reads=False)
PAIRS: dict[str, tuple[Contender, Contender]] = {
    "A reader, against an equal": (READER, READER),
    "A reader who takes a quarter less time, against a reader": (Person(2.5 * 0.75), READER),
    "A reader, against a halver": (READER, HALVER),
    "A halver, against `easy`": (HALVER, Bot("easy")),
    "A reader, against `easy`": (READER, Bot("easy")),
    "A reader, against `steady`": (READER, Bot("steady")),
    "A reader, against `perfect`": (READER, Bot("perfect")),
}
NEAR, FAR = 20, 250
DISTANCES: dict[str, tuple[Person, Person]] = {
    "An equal, at 2.5 s a guess": (Person(2.5, True, FAR), Person(2.5, True, NEAR)),
    "An equal, at 1.2 s a guess": (Person(1.2, True, FAR), Person(1.2, True, NEAR)),
    "A quarter faster than 2.5 s": (Person(2.5 * 0.75, True, FAR), Person(2.5, True, NEAR)),
    "A quarter faster than 1.2 s": (Person(1.2 * 0.75, True, FAR), Person(1.2, True, NEAR)),
}
"""The first of each pair is far from the server, and the second near it."""


def _pinged(player: str, contender: Contender, chance: Random) -> Player:
    """The player, with the round trip that a node would make of a few pings."""
    estimate = RoundTrip()
    for _ in range(SAMPLES):
        estimate.add(sum(one_way_ms(contender.round_trip_ms, chance) for _ in range(2)))
    return Player(player, player, round_trip_ms=estimate.ms)


def play(
    create: Create, first: Contender, second: Contender, seed: int, revision: int = REVISION
) -> Match:
    """One whole match between the players `first` and `second`."""
    chance, contenders = Random(seed), {"first": first, "second": second}
    seats = tuple(_pinged(player, contender, chance) for player, contender in contenders.items())
    opening = openings.created(seats[0], "token", create, "key")
    opening = replace(opening, seats=seats, revision=revision)

    def after(state: Match | None, sender: Player, command: MatchCommand, now: int) -> Match:
        decision = decide(state, sender, command, now, chance.randrange)
        if isinstance(decision, Refusal):
            raise decision
        for event in decision if isinstance(decision, list) else ():
            state = evolve(state, event)
        assert state
        return state

    def guess_ms(contender: Contender, turn: Turn) -> int:
        """From a clue's leaving the server to the next guess's arriving there."""
        travel = sum(one_way_ms(contender.round_trip_ms, chance) for _ in range(2))
        return travel + contender.think_ms(turn, chance)

    state = after(None, NOBODY, Open("SKILL2", opening), 0)
    due: dict[tuple[str, int, int], int] = {}
    while not state.ended:
        moves = []
        for seat in seats:
            if turn := turn_of(state, seat.id):
                move = (seat.id, turn.round, len(turn.clues))
                if move not in due:
                    due[move] = state.at + guess_ms(contenders[seat.id], turn)
                moves.append((due[move], seat, turn))
        deadline = next_deadline(state)
        assert deadline is not None
        if moves and (soonest := min(moves, key=lambda move: move[0]))[0] < deadline:
            at, seat, turn = soonest
            value = contenders[seat.id].guess(turn, chance)
            state = after(state, seat, Guess(state.code, turn.round, value), at)
        else:
            state = after(state, NOBODY, Tick(), deadline)
    return state


def figures(
    create: Create, first: Contender, second: Contender, matches: int, revision: int = REVISION
) -> tuple[float, float]:
    """The share of matches that `first` wins, half for a draw, and their median seconds."""
    ends = [play(create, first, second, seed, revision).ended for seed in range(matches)]
    wins = sum(("first" in end.winners) / len(end.winners) for end in ends if end and end.winners)
    return wins / matches, median(end.at for end in ends if end) / 1000


def print_skill(matches: int) -> None:
    print("| Players | Wins a duel | Wins a Rush | A Rush lasts |\n| --- | --- | --- | --- |")
    for name, pair in PAIRS.items():
        (duel, _), (rush, seconds) = (figures(one, *pair, matches) for one in FORMATS.values())
        print(f"| {name} | {duel:.0%} | {rush:.0%} | {seconds:.0f} s |", flush=True)


def print_distance(matches: int) -> None:
    print("| The far player | Wins a Rush | Without credit |\n| --- | --- | --- |")
    for name, pair in DISTANCES.items():
        now, before = (
            figures(FORMATS["Rush"], *pair, matches, rules)[0] for rules in (REVISION, 2)
        )
        print(f"| {name} | {now:.0%} | {before:.0%} |", flush=True)


def main() -> None:
    tables = {"skill": print_skill, "distance": print_distance}
    parser = argparse.ArgumentParser("python -m bench.skill", description=__doc__)
    parser.add_argument("--matches", type=int, default=MATCHES, help=f"default: {MATCHES}")
    parser.add_argument("--only", choices=tables, help="print just this table")
    asked = parser.parse_args()
    for name in [asked.only] if asked.only else tables:
        tables[name](asked.matches)
        print()


if __name__ == "__main__":
    main()
