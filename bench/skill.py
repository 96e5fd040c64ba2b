"""`python -m bench.skill`: how often skill wins, from seeded simulated players.

Every match goes through `decide`, so it is played under the real rules. No server is involved.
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
from hotcold_protocol.wire.vocabulary import BotLevel

FORMATS = {"Duel": Create(seats=2, rounds=3), "Rush": Create(seats=2, format="sprint", first_to=5)}
MATCHES = 2000


@dataclass(frozen=True)
class Person:
    """Guesses near the middle of the numbers that fit, which they work out from the temperature
    too if they `read` it. Their time for a guess is log-normal, with a median of `seconds`."""

    seconds: float = 2.5
    reads: bool = True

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


def play(create: Create, first: Contender, second: Contender, seed: int) -> Match:
    """One whole match between the players `first` and `second`."""
    chance, contenders = Random(seed), {"first": first, "second": second}
    seats = tuple(Player(player, player) for player in contenders)
    opening = replace(openings.created(seats[0], "token", create, "key"), seats=seats)

    def after(state: Match | None, sender: Player, command: MatchCommand, now: int) -> Match:
        decision = decide(state, sender, command, now, chance.randrange)
        if isinstance(decision, Refusal):
            raise decision
        for event in decision if isinstance(decision, list) else ():
            state = evolve(state, event)
        assert state
        return state

    state = after(None, NOBODY, Open("SKILL2", opening), 0)
    due: dict[tuple[str, int, int], int] = {}
    while not state.ended:
        moves = []
        for seat in seats:
            if turn := turn_of(state, seat.id):
                move = (seat.id, turn.round, len(turn.clues))
                if move not in due:
                    due[move] = state.at + contenders[seat.id].think_ms(turn, chance)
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
    create: Create, first: Contender, second: Contender, matches: int
) -> tuple[float, float]:
    """The share of matches that `first` wins, half for a draw, and their median seconds."""
    ends = [play(create, first, second, seed).ended for seed in range(matches)]
    wins = sum(("first" in end.winners) / len(end.winners) for end in ends if end and end.winners)
    return wins / matches, median(end.at for end in ends if end) / 1000


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.skill", description=__doc__)
    parser.add_argument("--matches", type=int, default=MATCHES, help=f"default: {MATCHES}")
    matches = parser.parse_args().matches
    print("| Players | Wins a duel | Wins a Rush | A Rush lasts |\n| --- | --- | --- | --- |")
    for name, pair in PAIRS.items():
        (duel, _), (rush, seconds) = (figures(one, *pair, matches) for one in FORMATS.values())
        print(f"| {name} | {duel:.0%} | {rush:.0%} | {seconds:.0f} s |", flush=True)


if __name__ == "__main__":
    main()
