"""Times the review and verify from cold: python -m tests.protocol.analysis.solver.timings"""

import random
import time

from hotcold_protocol.analysis.review.review import review
from hotcold_protocol.analysis.solver import best_guess as solver
from hotcold_protocol.analysis.solver.position import Position
from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.game.ranges import nth
from hotcold_protocol.wire.events import Clue
from tests.support.games import table

WIDE = 10**12
# Careful players pick at random among the numbers that fit, wild ones among all.
CASES = [
    ("classic", 100, 1, "careful"),
    ("classic", 100, 100, "wild"),
    ("expert", 100, 100, "wild"),
    ("both", 100, 100, "wild"),
    ("warmcold", 100, 100, "wild"),
    ("hilo", WIDE, 100, "careful"),
    ("both", WIDE, 100, "careful"),
    ("warmcold", WIDE, 100, "careful"),
    ("hilo", WIDE, 1, "wild"),
    ("warmcold", WIDE, 1, "wild"),
    ("warmcold", WIDE, 100, "wild"),
]


def played(mode, high, players, style):
    chance, names = random.Random(1), [f"p{number}" for number in range(players)]
    game = table(*names, mode=mode, high=high, secret=high * 83 // 100, round_seconds=0)
    for name in names:
        position = Position(game.state.settings)
        while game.state.round.hunts[name].status == "playing":
            numbers, size = position.numbers, position.size
            if style == "wild":
                numbers, size = ((1, high),), high
            if (value := nth(numbers, chance.randrange(size))) not in position.tried:
                position.learn(game.guess(name, value))
    return game.seen_by(None)


def timed(work, *arguments):
    started = time.process_time()
    return work(*arguments), time.process_time() - started


if __name__ == "__main__":
    print("| Mode | Range | Players | Guesses | Exact | Review | Verify |\n" + "|---" * 7 + "|")
    for mode, high, players, style in CASES:
        events = played(mode, high, players, style)
        solver._opened.cache_clear()
        report, reviewing = timed(review, events, 1)
        result, verifying = timed(verify, events)
        assert result.ok, result.message
        guesses = sum(isinstance(event, Clue) for event in events)
        print(
            f"| `{mode}` | 1–{'10^12' if high == WIDE else high} | {players} {style} "
            f"| {guesses:,} | {'yes' if report.exact else 'no'} "
            f"| {reviewing * 1000:,.0f} ms | {verifying * 1000:,.1f} ms |"
        )
