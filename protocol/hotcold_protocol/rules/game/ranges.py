"""Sets of numbers as sorted inclusive ranges, so that 10^12 numbers cost no more than ten."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from hotcold_protocol.wire.vocabulary import Ranges


def count(ranges: Ranges) -> int:
    return sum(high - low + 1 for low, high in ranges)


def holds(ranges: Ranges, value: int) -> bool:
    return any(low <= value <= high for low, high in ranges)


def within(ranges: Ranges, least: int, most: int) -> Ranges:
    """The part of `ranges` from `least` to `most`."""
    if least > most:
        return ()
    kept = []
    for low, high in ranges:
        if high >= least and low <= most:
            kept.append((low if low > least else least, high if high < most else most))
    return tuple(kept)


def without(ranges: Ranges, values: Iterable[int]) -> Ranges:
    """`ranges` with these numbers taken out."""
    holes, kept = sorted(values), []
    for low, high in ranges:
        for hole in holes[bisect_left(holes, low) : bisect_right(holes, high)]:
            if low < hole:
                kept.append((low, hole - 1))
            low = hole + 1
        if low <= high:
            kept.append((low, high))
    return tuple(kept)


def at_most(ranges: Ranges, most: int) -> Ranges:
    """No more than `most` ranges: the last is widened to span all the rest, gaps included."""
    if len(ranges) <= most:
        return ranges
    return (*ranges[: most - 1], (ranges[most - 1][0], ranges[-1][1]))


def nth(ranges: Ranges, index: int) -> int:
    """The number at this position, counting from 0."""
    for low, high in ranges:
        if index <= high - low:
            return low + index
        index -= high - low + 1
    raise IndexError("the ranges hold fewer numbers")


def middle(ranges: Ranges) -> int:
    """The median; of one range, its midpoint rounded down."""
    return nth(ranges, (count(ranges) - 1) // 2)
