"""What a player knows between two guesses, and how a guess would divide what still fits."""

from bisect import bisect_right

from hotcold_protocol.rules.game.clues import Hint, bands, fitting, hint
from hotcold_protocol.rules.game.modes import MOST_GUESSES, attempts, miss_cost
from hotcold_protocol.rules.game.ranges import count
from hotcold_protocol.wire.events import Clue
from hotcold_protocol.wire.vocabulary import Ranges, Settings, Temperature


def told_by(clue: Clue) -> Hint:
    return Hint(clue.direction, clue.temperature, clue.trend)


def bare(clue: Clue) -> Clue:
    """A clue without its match, player and time, so that answers can be cached across games."""
    told = clue.value, clue.direction, clue.temperature, clue.trend
    return Clue("", 0, 0, 0, "", 0, "playing", None, *told)


def attempt_cost(settings: Settings, temperature: Temperature | None) -> int:
    """What a miss takes from `Position.left`. With unlimited attempts, that counts guesses."""
    return miss_cost(settings, temperature) if attempts(settings) else 1


class Position:
    """The `numbers` that fit every clue so far, and the attempts `left` to find one of them.

    Where there is a trend, the `previous` guess shapes the next clue, so it belongs here too.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.numbers: Ranges = ((settings.low, settings.high),)
        self.size = settings.size
        self.left = attempts(settings) or MOST_GUESSES
        self.previous: int | None = None
        self.tried: set[int] = set()
        self._splits: dict[int, dict[Hint, int]] = {}
        # The offsets from a guess at which its clue changes. They are the same for every guess.
        reaches = [0, *(limit for _, limit in bands(settings))]
        self._edges = sorted(edge for reach in reaches for edge in (-reach, reach + 1))

    def learn(self, clue: Clue) -> None:
        """Moves on by one clue, which must be whole."""
        if clue.value is None:
            raise ValueError(f"event {clue.seq} does not show its guess")
        told = told_by(clue)
        self.numbers = fitting(self.settings, self.numbers, clue.value, self.previous, told)
        self.size = count(self.numbers)
        self.left = self.left_after(told)
        self.tried.add(clue.value)
        self._splits = {}
        if self.settings.rules.trend:
            self.previous = clue.value

    def left_after(self, told: Hint) -> int:
        return max(self.left - attempt_cost(self.settings, told.temperature), 0)

    def split(self, value: int) -> dict[Hint, int]:
        """For each clue that guessing `value` could get, how many numbers would give it.

        The clue changes only at a band's edge or halfway to the previous guess, so the rules are
        asked once for each stretch between those, however long it is.
        """
        if value in self._splits:
            return self._splits[value]
        edges, previous = self._edges, self.previous
        halfway = (
            () if previous is None else ((value + previous + 1) // 2, (value + previous) // 2 + 1)
        )
        groups = self._splits[value] = {}
        for low, high in self.numbers:
            while low <= high:
                edge = bisect_right(edges, low - value)
                end = min(value + edges[edge], high + 1) if edge < len(edges) else high + 1
                for cut in halfway:
                    if low < cut < end:
                        end = cut
                told = hint(self.settings, low, value, previous)
                groups[told] = groups.get(told, 0) + end - low
                low = end
        return groups
