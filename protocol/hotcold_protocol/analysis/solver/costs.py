"""What a way of playing costs: its guesses, added up over every number that could be the secret.

A secret that is not found in time adds `MISS`, which outweighs any count of guesses. So the
cheapest play finds as many secrets as can be found, and those in as few guesses as it can.
"""

from hotcold_protocol.wire.reports import Spread

MISS = 1 << 60


def halving_cost(size: int, left: int) -> int:
    """The cost of halving `size` numbers with `left` guesses: the best that direction allows."""
    depth = min(size.bit_length(), left)
    found = min(size, (1 << depth) - 1)
    return (found + 1) * depth - (1 << depth) + 1 + (size - found) * (left + MISS)


def halving_choices(size: int) -> range:
    """The places, from 0, at which a guess among `size` numbers costs as little as the middle."""
    # Either side may hold any count between two full trees of guesses.
    most = (1 << size.bit_length() - 1) - 1
    least = most // 2
    return range(max(least, size - 1 - most), min(most, size - 1 - least) + 1)


def halving_spread(size: int) -> Spread:
    """Halving finds one number with its first guess, two with its second, four with its third."""
    return tuple(
        (depth + 1, min(1 << depth, size + 1 - (1 << depth))) for depth in range(size.bit_length())
    )


def least_cost(size: int, ways: int, left: int) -> int:
    """No play is cheaper than this if a wrong guess can get at most `ways` different clues."""
    cost, hits = 0, 1
    while size > 0 and left > 0:
        cost += size
        size, hits, left = size - hits, hits * ways, left - 1
    return cost + max(size, 0) * MISS
