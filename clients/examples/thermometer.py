"""A strategy for classic, casual and expert that reads the temperature too."""

from hotcold_protocol.client import Turn

DISTANCES = {
    "boiling": range(1, 6),
    "hot": range(6, 13),
    "warm": range(13, 25),
    "cold": range(25, 40),
    "freezing": range(40, 100),
}


def guess(turn: Turn) -> int:
    numbers = [n for low, high in turn.possible for n in range(low, high + 1)]
    for clue in turn.clues:
        numbers = [n for n in numbers if abs(n - clue.value) in DISTANCES[clue.temperature]]
    return numbers[(len(numbers) - 1) // 2]
